import { expect, test } from "bun:test";
import { UserError } from "../../src/base/user-error.ts";
import { rewrite, wordsOf } from "../../src/syntax/rewrite.ts";

async function rewritten(path, text, pattern, replacement) {
  const splices = await rewrite(path, text, pattern, replacement);
  return splices.reduceRight(
    (code, splice) => code.slice(0, splice.start) + splice.text + code.slice(splice.end),
    text,
  );
}

test.each([
  ["a.ts", "const x: T = @;"],
  ["a.tsx", "const x = <p>{@}</p>;"],
  ["a.js", "@;"],
  ["a.py", "x = @\n"],
  ["a.go", "package a\nfunc f() {\n\tx := @\n\t@\n}\n"],
  ["a.rs", "fn f() { let x = @; @; }"],
  ["A.java", "class A { int f() { @; return @; } }"],
  ["a.c", "int f() { @; return @; }"],
  ["a.cpp", "int f() { @; return @; }"],
  ["a.cs", "class A { int F() { @; return @; } }"],
  ["a.rb", "x = @\n"],
  ["a.php", "<?php $x = @; @;"],
  ["a.kt", "fun f() {\n  val x = @\n}\n"],
])("calls are rewritten in %s", async (path, frame) => {
  const code = (call) => frame.replaceAll("@", call);
  expect(await rewritten(path, code('old("😀", 2, 3)'), "old($A, $$$REST)", "fresh($$$REST, $A)")).toBe(
    code('fresh(2, 3, "😀")'),
  );
  expect(await rewritten(path, code("old(old(1))"), "old($A)", "fresh($A)")).toBe(code("fresh(fresh(1))"));
  expect(await rewritten(path, code("old()"), "old($$$ARGS)", "fresh($$$ARGS, 1)")).toBe(code("fresh(1)"));
  expect(await rewritten(path, code("old(1, 2)"), "old($$$ARGS)", "fresh(0, $$$ARGS)")).toBe(code("fresh(0, 1, 2)"));
  expect(await rewritten(path, code("x.old(1)"), "$X.old($A)", "fresh($X, $A)")).toBe(code("fresh(x, 1)"));
});

test.each([
  ["a shell command", "a.sh", "egrep -i x f\n", "egrep $$$ARGS", "grep -E $$$ARGS", "grep -E -i x f\n"],
  [
    "a Go call that looks like a conversion",
    "a.go",
    "package a\nfunc f() { fmt.Println(x) }\n",
    "fmt.Println($A)",
    "log($A)",
    "package a\nfunc f() { log(x) }\n",
  ],
  [
    "a PHP variable, taken literally",
    "a.php",
    "<?php $_GET['a']; $b['a'];",
    "$_GET[$K]",
    "query($K)",
    "<?php query('a'); $b['a'];",
  ],
  [
    "a Java comparison",
    "A.java",
    "class A { boolean b = x == null; }",
    "$A == null",
    "isNull($A)",
    "class A { boolean b = isNull(x); }",
  ],
  [
    "a C block",
    "a.c",
    "void f() { while (x) { a(); b(); } }",
    "while ($C) { $$$B }",
    "for (; $C;) { $$$B }",
    "void f() { for (; x;) { a(); b(); } }",
  ],
  [
    "a Rust macro",
    "a.rs",
    'fn f() { println!("{}", a); }',
    "println!($$$A)",
    "info!($$$A)",
    'fn f() { info!("{}", a); }',
  ],
  ["a bare name", "a.py", "old = older + old\n", "old", "new", "new = older + new\n"],
  ["a statement written without its semicolon", "a.js", "var a = 1;", "var $A = $B", "let $A = $B", "let a = 1;"],
  ["code but not strings or comments", "a.js", '"f(1)"; // f(2)\nf(3)', "f($A)", "g($A)", '"f(1)"; // f(2)\ng(3)'],
  [
    "a repeated variable only where it repeats",
    "a.js",
    "a && a(); a && b();",
    "$A && $A()",
    "$A?.()",
    "a?.(); a && b();",
  ],
  ["a chain", "a.js", "a.f(1).f(2)", "$X.f($A)", "g($X, $A)", "g(g(a, 1), 2)"],
  ["dollar signs in captured code", "a.js", "f('$& $B', 1)", "f($A, $B)", "g($A)", "g('$& $B')"],
  ["after a byte order mark and emoji", "a.js", "\uFEFF'😀😀'; f('é😀')", "f($A)", "g($A)", "\uFEFF'😀😀'; g('é😀')"],
  [
    "a list that keeps its layout",
    "a.js",
    "  f(\n    a, // one\n    b,\n  );",
    "f($$$A)",
    "g($$$A)",
    "  g(\n    a, // one\n    b,\n  );",
  ],
  ["a list with a trailing comma", "a.js", "f(a, b,)", "f($$$A)", "g($$$A, c)", "g(a, b, c)"],
  ["a list that ends in a comment", "a.js", "f(a // one\n)", "f($$$A)", "g($$$A, c)", "g(a // one\n, c)"],
  [
    "with the file's line ending",
    "a.py",
    "if x:\r\n    f(1)\r\n",
    "f($A)",
    "a($A)\nb($A)",
    "if x:\r\n    a(1)\r\n    b(1)\r\n",
  ],
  [
    "a block that moves deeper, but not the text of its strings",
    "a.py",
    'def f():\n    for x in y:\n        a("""\n        s""")\n        if x:\n            b()\n',
    "for $X in $Y:\n    $$$BODY",
    "with lock:\n    for $X in $Y:\n        $$$BODY",
    'def f():\n    with lock:\n        for x in y:\n            a("""\n        s""")\n            if x:\n                b()\n',
  ],
])("rewrites %s", async (_, path, text, pattern, replacement, expected) => {
  expect(await rewritten(path, text, pattern, replacement)).toBe(expected);
});

test("code that holds more than the pattern is left alone", async () => {
  expect(
    await rewrite("a.js", "async function f() { a() }", "function $F() { $$$B }", "const $F = () => { $$$B }"),
  ).toEqual([]);
  expect(await rewrite("a.js", "if (a) { b() } else { c() }", "if ($A) { $$$B }", "when($A, () => { $$$B })")).toEqual(
    [],
  );
});

test.each(["f($A", "a(); b()", "$A", "", "f($A) +"])("the pattern %p is refused", async (pattern) => {
  await expect(rewrite("a.ts", "f(1)", pattern, "g()")).rejects.toBeInstanceOf(UserError);
});

test("a replacement with an unbound variable is refused", async () => {
  await expect(rewrite("a.ts", "f(1)", "f($A)", "g($B)")).rejects.toThrow(/\$B.*\$A/);
});

test("a pattern's words are those outside its variables", () => {
  expect(wordsOf("client.get($URL, $$$REST)")).toEqual(["client", "get"]);
});

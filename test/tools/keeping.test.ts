/** What an edit leaves as it was: attributes, blank lines, and what a loose match forgave. */
import { expect, test } from "bun:test";
import { calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { edits, finish, patch, shell } from "../support/replies.ts";
import { at, expectOutcomes, swap } from "./outcomes.ts";
import { read, results } from "./results.ts";

/** A file whose symbol is retyped as `sent`, so that only the digit changes. */
const kept = (path, text, symbol, sent) => [path, text, at(symbol, sent), text.replace("1", "2")];
const ROUTE = '@app.route(\n    "/a",\n)\n@login_required\ndef f():\n    return 1\n';
const BODY = "def f():\n    return 2";

test("replacing a symbol keeps the attributes that the model was not shown", () =>
  expectOutcomes(
    [
      kept("both.py", ROUTE, "f", BODY),
      kept("inner.py", ROUTE, "f", `@login_required\n${BODY}`),
      kept("outer.py", ROUTE, "f", `@app.route(\n    "/a",\n)\n${BODY}`),
      kept("remark.py", "@a  # Why.\n@b\ndef f():\n    return 1\n", "f", `@a  # Why.\n${BODY}`),
      ["bare.py", "@a  # Why.\ndef f(): pass\n", at("f", "@a\ndef f(): 2"), "@a\ndef f(): 2\n"],
      kept("crlf.py", ROUTE.replaceAll("\n", "\r\n"), "f", BODY),
      kept(
        "method.py",
        "class A:\n    @property\n    def f(self):\n        return 1\n",
        "A.f",
        "def f(self):\n    return 2",
      ),
      kept("class.py", "@dataclass\nclass A:\n    @property\n    def f(s): 1\n", "A", "class A:\n    def f(s): 2"),
      kept("a.rs", "#[inline]\n#[cfg(unix)]\nfn f() -> u8 { 1 }\n", "f", "fn f() -> u8 { 2 }"),
      kept("b.rs", "#[inline] // Why.\nfn f() -> u8 { 1 }\n", "f", "#[inline] // Why.\nfn f() -> u8 { 2 }"),
      kept("c.rs", "#[inline] // Why.\nfn f() -> u8 { 1 }\n", "f", "fn f() -> u8 { 2 }"),
      kept("a.ts", "@Injectable()\nexport class A { a = 1; }\n", "A", "export class A { a = 2; }"),
      kept("b.ts", "class A {\n  @Get('é')\n  f() { return 1; }\n}\n", "f", "  f() { return 2; }"),
      kept(
        "A.java",
        'class A {\n  @Override\n  @Role("a")\n  int f(@N int a) { return 1; }\n}\n',
        "f",
        "  int f(@N int a) { return 2; }",
      ),
      kept("A.cs", "class A {\n  [Authorize]\n  int F() { return 1; }\n}\n", "F", "  int F() { return 2; }"),
      kept("a.kt", "@Test\nfun f() { g(1) }\n", "f", "fun f() { g(2) }"),
      kept("a.php", "<?php\n#[Route('/a')]\nfunction f() { return 1; }\n", "f", "function f() { return 2; }"),
      kept("a.cpp", "[[nodiscard]]\nint f() { return 1; }\n", "f", "int f() { return 2; }"),
      [
        "B.java",
        "class B {\n  @Test void f() {}\n}\n",
        at("f", "  void f() { g(); }"),
        "class B {\n  @Test\n  void f() { g(); }\n}\n",
      ],
      ["renamed.py", "@a\ndef f(): pass\n", at("f", "def g(): pass"), "@a\ndef g(): pass\n"],
      ["helper.py", "@a\ndef f(): pass\n", at("f", "def g(): pass\ndef f(): g()"), "def g(): pass\n@a\ndef f(): g()\n"],
      ["deleted.py", "x = 1\n@a\ndef f(): pass\n", at("f", ""), "x = 1\n"],
      [
        "derive.rs",
        "#[derive(Debug, Clone)]\nstruct A;\n",
        at("A", "#[derive(Debug)]\nstruct A(u8);"),
        /1\|#\[derive\(Debug, Clone/,
      ],
      ["split.py", "@a\ndef f(): pass\n", at("f", "def g(): pass\ndef h(): pass"), /not shown/],
    ],
    { blind: true },
  ));

test("a decorator that was shown can be left out, and one that is kept is named", async () => {
  const text = "@a\ndef f():\n    return 1\n";
  using shop = makeProject({
    "read.py": text,
    "printed.py": "@b\ndef f():\n    return 1\n",
    "part.py": "@c\ndef f():\n    return 1\n",
  });
  const script = edits(...["read.py", "printed.py", "part.py"].flatMap((path) => [`@@ ${path} f`, BODY]));
  const said = await results(shop, calls(read("read.py part.py:2-3"), shell("cat printed.py")), script);
  expect(shop.tree()).toEqual({ "read.py": `${BODY}\n`, "printed.py": `${BODY}\n`, "part.py": `@c\n${BODY}\n` });
  expect(said.at(-1)).toEndWith("\nKept @c on f.");
});

test.each([
  ["a.py", ROUTE, `def f():\n    # The fix.\n    return 2`, ROUTE.replace("return 1", "# The fix.\n    return 2")],
  ["A.cs", "class A {\n  [Authorize]\n  int F() { return 1; }\n}\n", "int F() { return 2; }"],
])(
  "a function written in a code block keeps its attributes in %s",
  async (path, text, code, after = text.replace("1", "2")) => {
    using shop = makeProject({ [path]: text });
    using model = serveScript([read(path), say(`\`\`\`\n${code}\n\`\`\``), finish()]);
    await shop.run(model, "Return 2", "--check", `grep -q 'return 2' ${path}`);
    expect(shop.read(path)).toBe(after);
  },
);

test("the import of a written function goes below the imports as they are now", async () => {
  using shop = makeProject({ "a.py": "import a\ndef f():\n    return 1\n" });
  const written = say("```python\nimport c\ndef f():\n    return c.two\n```");
  using model = serveScript([
    read("a.py"),
    calls(patch("a.py", "import a", "import a\nimport b"), finish()),
    written,
    finish(),
  ]);
  await shop.run(model, "Return two", "--check", "grep -q two a.py");
  expect(shop.read("a.py")).toBe("import a\nimport b\nimport c\ndef f():\n    return c.two\n");
});

test("an empty code block changes nothing, with a file's name or without", async () => {
  using shop = makeProject({ "a.py": "x = 1\n" });
  using model = serveScript([read("a.py"), say("```python\n```\na.py\n```python\n\n```"), { status: 401 }]);
  await shop.run(model, "Write b.py", "--check", "test -f b.py");
  expect([model.requests.length, shop.tree()]).toEqual([3, { "a.py": "x = 1\n" }]);
});

const method = (name) => `    def ${name}(self):\n        pass\n`;
const classOf = (...names) => `class A:\n${names.map(method).join("\n")}`;

test("blank lines at an edit's end neither join two methods nor stay where a line was deleted", () =>
  expectOutcomes([
    ["sent.py", classOf("a", "c"), at("after 4", `${method("b")}\n`), classOf("a", "b", "c")],
    ["unsent.py", classOf("a", "c"), at("after 4", method("b")), classOf("a", "b", "c")],
    [
      "inside.py",
      "A = 1\n\n\nB = 2\n",
      at("after 2", "\ndef f():\n    pass\n"),
      "A = 1\n\n\ndef f():\n    pass\n\n\nB = 2\n",
    ],
    ["range.py", classOf("a", "c"), at("2-4", method("b")), classOf("b", "c")],
    ["parted.py", classOf("a", "c"), at("a", `${method("b")}\n@@ c\n${method("d")}\n`), classOf("b", "d")],
    ["two.py", classOf("a"), at("end", `\n${method("b")}\n@@ end\n${method("c")}\n`), classOf("a", "b", "c")],
    ["first.py", classOf("a", "b"), at("a", ""), classOf("b")],
    ["middle.py", classOf("a", "b", "c"), at("b", "\n"), classOf("a", "c")],
    ["last.py", classOf("a", "b", "c"), at("b", "@@ c"), classOf("a")],
    ["gaps.py", classOf("a", "b", "c"), at("4-7", ""), classOf("a", "c")],
    ["marked.py", classOf("a", "b"), at("after 4", "    @c"), classOf("a", "b").replace("    def b", "    @c\n$&")],
    ["deleted.txt", "a\nb\nc\nd\n", at(2, "\n@@ 4\n\n"), "a\nc\n"],
    ["blank.txt", "a\n\nb\n", at(2, "\n"), "a\nb\n"],
    ["narrowed.txt", "a\n\n\n\nb\n", at("2-4", "\n"), "a\n\nb\n"],
    ["added.txt", "a\nb\n", at("after 1", "\n"), "a\n\nb\n"],
    ["old.txt", "a\r\n  b\r\nc\r\n", swap("b", ""), "a\r\nc\r\n"],
    ["word.txt", "a b\nc\n", swap("b", ""), "a \nc\n"],
    ["ended.txt", "a\nb\nc\n", swap("b\n", "B"), "a\nB\nc\n"],
    ["joined.txt", "a,\nb\n", swap("a,\n", "a, "), "a, b\n"],
  ]));

test("what a loose match forgives stays as the file has it", () =>
  expectOutcomes([
    [
      "quotes.js",
      "t = `say “hi” 1`;\n",
      swap('t = `say "hi" 1`;', 't = `say "hi there" 2`;'),
      "t = `say “hi there” 2`;\n",
    ],
    ["mixed.js", 'f("it’s", 1);\n', swap(`f("it's", 1)`, `f("it's", "b")`), 'f("it’s", "b");\n'],
    ["break.md", "one  \ntwo  \nend\n", swap("one\ntwo\n", "One\nTwo\n"), "One  \nTwo  \nend\n"],
    ["moved.txt", "“a”\nb\nc\n", swap('"a"\nb\nc', 'b\nc\n"a"'), "b\nc\n“a”\n"],
    ["tabs.txt", "\t‘a’ 1\n", swap("    'a' 1", "    'a' 2\n    'b'"), "\t‘a’ 2\n\t'b'\n"],
    ["meant.txt", "“a”\n", swap("“a”", '"a"'), '"a"\n'],
  ]));

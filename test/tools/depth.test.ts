import { expect, test } from "bun:test";
import { placeBlock } from "../../src/tools/written/to-calls.ts";
import { at, expectOutcomes, swap, whole } from "./outcomes.ts";

const method = (name, value = 1) => `    def ${name}(self):\n        return ${value}\n`;
const cart = (...methods) => `class A:\n${methods.join("\n")}`;
const [F, G, H] = ["f", "g", "h"].map((name) => method(name));
const FLUSH = "def g(self):\n    return 2\n";
const quoted = (text) => `"""\n${text}\n"""`;
const deep = (depth, text) => quoted(text).replaceAll("\n", `\n${" ".repeat(depth)}`);
const TWO = "def f():\n    return 1\n\n\ndef g():\n    return 1\n";

test("new lines stay in the block of what they replace, unless they are meant to move", () =>
  expectOutcomes([
    ["middle.py", cart(F, G, H), at("A.g", FLUSH), cart(F, method("g", 2), H)],
    ["last.py", cart(F, G), at("A.g", FLUSH), cart(F, method("g", 2))],
    ["lines.py", cart(F, G, H), at("5-6", FLUSH), cart(F, method("g", 2), H)],
    ["first-line.py", cart(F, G), at("A.g", method("g", 2).trimStart()), cart(F, method("g", 2))],
    ["between.py", cart(F, H), at("after A.f", FLUSH), cart(F, method("g", 2), H)],
    ["beyond.py", cart(F), at("after A.f", FLUSH), `${cart(F)}\n${FLUSH}`],
    ["moved.py", cart(F, G), at("5-6", "def g(self):\n    return 1\n"), `${cart(F)}\ndef g(self):\n    return 1\n`],
    ["member.py", cart(F), at("after A", G), cart(F, G)],
    [
      "string.py",
      cart(method("g", quoted("a"))),
      at("A.g", FLUSH.replace("2", quoted("b"))),
      cart(method("g", quoted("b"))),
    ],
    ["deeper.py", TWO, at("g", "    def g():\n        return 2\n"), TWO.replace(/1\n$/, "2\n")],
    ["body.py", TWO, at("g", "    print(2)\n"), /body alone/],
    ["return.py", cart(F), swap("return 1", "go()\nreturn 1"), cart(F.replace("return", "go()\n        return"))],
    ["gap.py", "if a:\n    b()\n    \nc()\n", at("3", "d()\n"), "if a:\n    b()\nd()\nc()\n"],
    ["key.yaml", "a:\n  b: 1\n  c: 2\n", at("3", "c: 3\n"), "a:\n  b: 1\n  c: 3\n"],
    ["other.yaml", "a:\n  b: 1\n  c: 2\n", at("3", "d: 3\n"), "a:\n  b: 1\nd: 3\n"],
  ]));

const js = (comment, value = 1) => `${comment}function one() {\n  return ${value};\n}\n`;
const go = (comment, value = 1) => `${comment}func One() int {\n\treturn ${value}\n}\n`;
const REST = "\nfunction two() {}\n";

test("the comment above a symbol is not doubled, and its documentation does not outlive it", () =>
  expectOutcomes([
    ["new.js", js("/** Old. */\n"), at("one", js("/** New. */\n", 2)), js("/** New. */\n", 2)],
    ["same.js", js("// Part 1\n// Old.\n"), at("one", js("// Old.\n", 2)), js("// Part 1\n// Old.\n", 2)],
    ["none.js", js("/** Old. */\n"), at("one", js("", 2)), js("/** Old. */\n", 2)],
    ["gone.js", js("/** Licence. */\n/**\n * Old.\n */\n") + REST, at("one", ""), `/** Licence. */\n${REST}`],
    ["heading.js", js("// Part 1\n") + REST, at("one", ""), `// Part 1\n${REST}`],
    [
      "a.go",
      go("package a\n\n// One is 1.\n"),
      at("One", go("// One is 2.\n", 2)),
      go("package a\n\n// One is 2.\n", 2),
    ],
  ]));

test("a comment that the model was not shown stays", () =>
  expectOutcomes(
    [["a.js", js("/**\n * Old.\n * Mind this.\n */\n"), at("one", ""), "/**\n * Old.\n * Mind this.\n */\n"]],
    {
      blind: true,
    },
  ));

test("an escaped line break in a regular expression is written as sent", () => {
  const line = 'const lines = text.replace(/\\r\\n/g, "").split(/\\n/);';
  return expectOutcomes([
    ["whole.js", null, whole(line), line],
    ["lines.js", "a();\nb();\n", at("1-2", `${line}\n`), `${line}\n`],
  ]);
});

test.each([
  ["flush", quoted("a"), FLUSH.replace("2", quoted("b")), quoted("b")],
  ["indented", quoted("a"), method("g", quoted("b")), quoted("b")],
  ["shifted with its string", deep(8, "a"), FLUSH.replace("2", deep(4, "b")), deep(8, "b")],
])("a method in a code block that is %s keeps the value of its string", async (_, old, block, value) => {
  const text = cart(method("g", old));
  const { edits } = await placeBlock({ path: "a.py", text, lines: text.split("\n") }, block, "");
  expect(edits.map(({ lines }) => `${lines.join("\n")}\n`)).toEqual([method("g", value)]);
});

test("old text of several words does not match a part of a word", () =>
  expectOutcomes([
    ["start.py", "max = 1\n", swap("x = 1", "x = 2"), /part of a word, at line 1: max = 1/],
    ["end.py", "x = 10\n", swap("x = 1", "x = 2"), /part of a word/],
    ["typo.py", "recieved = 1\n", swap("recieve", "receive"), "received = 1\n"],
    ["escape.py", 'x = "a\\nb c"\n', swap("b c", "b d"), 'x = "a\\nb d"\n'],
  ]));

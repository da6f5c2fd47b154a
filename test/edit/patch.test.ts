import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { applySplices, elision, replaceLines, replaceText, replaceWhole } from "../../src/edit/patch.ts";
import { decode } from "../../src/files/text.ts";

const bytes = (text) => Buffer.from(text);
const latin1 = (text) => Buffer.from(text, "latin1");
const shown = (result, encoding = "utf8") => result.error ?? Buffer.from(result.bytes).toString(encoding);
const edit = (file, old, text, options) => shown(replaceText(bytes(file), old, text, options));

describe("replacing text", () => {
  test.each([
    ["follows CRLF", "a\r\nb\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\n"],
    ["accepts CRLF for an LF file", "a\nb\n", "a\r\nb", "a\r\nx", "a\nx\n"],
    ["keeps mixed endings", "a\r\nb\nc\rd", "a\nb\nc", "A\nB\nC", "A\r\nB\nC\rd"],
    ["takes a whole CRLF", "a\r\nb\r\n", "\nb", "", "a\r\n"],
    ["keeps one BOM", "\uFEFFa\n", "\uFEFFa", "\uFEFFb", "\uFEFFb\n"],
    ["writes dollars and backslashes as sent", "x", "x", `$& $$ $' "x\\n"`, `$& $$ $' "x\\n"`],
    ["overlooks and keeps trailing spaces", "a  \nb\n", "a\nb\n", "a\nc\n", "a  \nc\n"],
    ["uses the file's tabs", "all:\n\tcc a\n", "all:\n    cc a", "all:\n    cc a\n    cc b", "all:\n\tcc a\n\tcc b\n"],
    ["nests with tabs", "\t\tf()\n", "    f()", "    if x {\n        f()\n    }", "\t\tif x {\n\t\t\tf()\n\t\t}\n"],
    ["reads two spaces as a tab", "\tf()\n", "  f()", "  if x {\n    f()\n  }", "\tif x {\n\t\tf()\n\t}\n"],
    ["uses the file's spaces", "    f()\n", "\tf()", "\tif x:\n\t\tf()", "    if x:\n        f()\n"],
    ["shifts a block", "    if a:\n        b\n", "if a:\n    b", "if a:\n    c\nd", "    if a:\n        c\n    d\n"],
    ["shifts a line sent too shallow", "        a\n", "    a", "    a\n    b", "        a\n        b\n"],
    [
      "starts and ends within lines",
      "\tx = f(\n\t\ta, b)\n",
      "f(\n        a,",
      "g(\n        c,",
      "\tx = g(\n\t\tc, b)\n",
    ],
    ["straightens quotes for a file that has none", 'say("a")\n', "say(“a”)", "say(“b”)", 'say("b")\n'],
    ["keeps the file's curly quotes", "it’s\nold\n", "it's\nold", "it's\nnew", "it’s\nnew\n"],
    ["keeps numbers that are data", "1|a\n", "1|a", "1|b", "1|b\n"],
  ])("%s", (_, file, old, text, expected) => expect(edit(file, old, text)).toBe(expected));

  test.each([
    ["several matches", "return nil\nx\nreturn nil\n", "return nil", "2 times, at lines 1, 3"],
    ["overlapping matches", "a\na\na\n", "a\na", "lines 1, 2"],
    ["several loose matches", "\ta()\n\t\ta()\n", "  a()", "lines 1, 2"],
    ["an invented middle", "x\nfunc f() {\n\treal()\n}\n", "func f() {\n\tmade()\n}", "2|func f() {\n3|\treal()\n4|}"],
    ["a different word", "x\nlet total = sum(items)\n", "let total = sum(item)", "2|let total = sum(items)"],
    ["part of a word", "\tmax = 1\n", "  x = 1", "not in it"],
    ["uneven indentation", "a:\n\tb\n\tc\n", "a:\n  b\n      c", "line 2 has 1 tab, you sent 2 spaces"],
    ["nothing alike", "a\n", "zebra", "Read the file"],
    ["empty old text", "a\n", "", "empty"],
    ["a binary file", "a\0", "a", "not UTF-8 text"],
  ])("refuses %s", (_, file, old, message) => {
    expect(replaceText(bytes(file), old, "new").error).toContain(message);
  });

  test("replaces every match when asked", () => {
    const result = replaceText(bytes("a b a\r\na"), "a", "c", { all: true });
    expect([shown(result), result.count]).toEqual(["c b c\r\nc", 3]);
  });

  test("keeps bytes that are not UTF-8, and writes none beside them", () => {
    const file = latin1("a = 1 # caf\xe9\nb\n");
    expect(shown(replaceText(file, "1 # caf\uFFFD\nb", "2 # caf\uFFFD\nb"), "latin1")).toBe("a = 2 # caf\xe9\nb\n");
    expect(shown(replaceWhole(file, "x\na = 1 # caf\uFFFD\n"), "latin1")).toBe("x\na = 1 # caf\xe9\n");
    expect(replaceText(file, "b", "é").error).toContain("only ASCII");
    expect(replaceText(bytes("a"), "a", "\uD800").error).toContain("U+FFFD");
    expect(replaceWhole(null, "\uFFFD").error).toContain("U+FFFD");
  });
});

test("lines are replaced, deleted and inserted with the file's endings", () => {
  const file = bytes("\uFEFFa\r\nb\r\nc");
  const replaced = (start, end, ...lines) => shown(replaceLines(file, { start, end }, lines));
  expect(replaced(2, 2, "x", "y")).toBe("\uFEFFa\r\nx\r\ny\r\nc");
  expect(replaced(3, 3, "x")).toBe("\uFEFFa\r\nb\r\nx");
  expect(replaced(1, 2)).toBe("\uFEFFc");
  expect(replaced(1, 0, "x")).toBe("\uFEFFx\r\na\r\nb\r\nc");
  expect(replaced(4, 3, "x")).toBe("\uFEFFa\r\nb\r\nc\r\nx");
  expect(replaced(2, 4, "x")).toContain("3 lines");
  expect(replaced(5, 4, "x")).toContain("0 to 3");
});

test("a whole file keeps its BOM and endings, and gains neither", () => {
  expect(shown(replaceWhole(bytes("\uFEFFa\r\n"), "\uFEFFx\ny\n"))).toBe("\uFEFFx\r\ny\r\n");
  expect(shown(replaceWhole(bytes("a\n"), "\uFEFFx\r\n"))).toBe("x\n");
  expect(shown(replaceWhole(null, "x\r\n"))).toBe("x\r\n");
  expect(shown(replaceWhole(bytes("a\n"), ""))).toBe("");
});

test("splices count UTF-16 units, and may not overlap", () => {
  const splices = [
    { start: 4, end: 5, text: "B" },
    { start: 0, end: 2, text: "😁" },
  ];
  expect(shown(applySplices(bytes("\uFEFF😀é b"), splices))).toBe("\uFEFF😁é B");
  expect(applySplices(bytes("abcde"), [...splices, { start: 1, end: 3, text: "" }]).error).toContain("overlap");
});

describe("elision", () => {
  const code = Array.from({ length: 40 }, (_, i) => `step${i}();\n`).join("");
  test.each([
    "// ... rest unchanged",
    "# ... existing code ...",
    "/* rest of the file */",
    "<!-- other rows omitted -->",
    "...",
  ])("finds %s", (line) => expect(elision(code, `step0();\n  ${line}\n`)).toBe(line));
  test.each([
    ["emptying", code, ""],
    ["a comment that was there", `${code}// ... rest unchanged\n`, "// ... rest unchanged\n"],
    ["a comment that drops nothing", code, `${code}// ... more to come\n`],
    ["an ordinary comment", code, "// The existing callers pass null.\n...rest,\n"],
    ["an empty body", "def f():\n    pass\n", "def f():\n    ...\n"],
  ])("accepts %s", (_, before, after) => expect(elision(before, after)).toBeUndefined());
});

describe("on random input", () => {
  const seeded = { seed: 7, numRuns: 2000 };
  const pieces = ["a", "b", " ", "\t", "\n", "\r\n", "\r", "’", "'", "😀", "😁", "1|"];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  const junk = fc
    .array(fc.constantFrom(10, 13, 32, 97, 0x80, 0xbb, 0xbd, 0xbf, 0xc3, 0xe2, 0xed, 0xef, 0xf0, 0x9f))
    .map(bytes);

  test("bytes outside the match never change", () => {
    const property = fc.property(junk, junk, (head, tail) => {
      const around = (word) => Buffer.concat([head, bytes(word), tail]);
      expect(replaceText(around("OLD"), "OLD", "NEWER").bytes).toEqual(around("NEWER"));
    });
    fc.assert(property, seeded);
  });

  test("no edit throws or breaks a character", () => {
    const property = fc.property(text, text, text, fc.boolean(), (file, old, added, all) => {
      const result = replaceText(bytes(file), old.slice(0, 4).toWellFormed(), added, { all });
      expect(result.error ?? decode(result.bytes).includes("\uFFFD")).not.toBe(true);
    });
    fc.assert(property, seeded);
  });

  test("a whole file reads as what was sent", () => {
    const plain = text.map((value) => value.replace(/\r(?!\n)/g, ""));
    const property = fc.property(plain, plain, (file, content) => {
      expect(shown(replaceWhole(bytes(file), content)).replaceAll("\r", "")).toBe(content.replaceAll("\r", ""));
    });
    fc.assert(property, seeded);
  });
});

test.each([
  [" b()", " a()\n        b()", "def f():\n        a()\n        b()\n"],
  ["    b()", "    if a:\n        b()", "def f():\n        if a:\n            b()\n"],
])(
  "new lines after a match inside an indentation move only if they were written too shallow: %j",
  (old, text, expected) => {
    expect(Buffer.from(replaceText(Buffer.from("def f():\n        b()\n"), old, text).bytes).toString()).toBe(expected);
  },
);

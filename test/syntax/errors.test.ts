import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { jsonError } from "../../src/syntax/data.ts";
import { newSyntaxErrors } from "../../src/syntax/errors.ts";

const linesOf = async (path, before, after) => (await newSyntaxErrors(path, before, after)).map(({ line }) => line);

test("an error comes with its line and that line's code", async () => {
  const errors = await newSyntaxErrors("a.java", "class A {\n  int a = 1;\n}", "class A {\n  int a = 1\n}");
  expect(errors).toEqual([{ line: 2, text: "missing ;: int a = 1" }]);
});

test.each([
  ["a.ts", "const a = 1;\nf(a);\n", "const a = 1;\nf(a;\n"],
  ["a.py", "a = 1\ndef f():\n    pass\n", "a = 1\ndef f(:\n    pass\n"],
  ["a.go", "package a\nvar a = 1\n", "package a\nvar a = = 1\n"],
  ["a.rs", "fn a() {}\nfn b() {}\n", "fn a() {}\nfn b() {\n"],
  ["a.json", '{"a": 1,\n"b": 2}', '{"a": 1,\n"b": 2,}'],
])("a slip in %s is found, and mending it is no error", async (path, good, bad) => {
  expect(await linesOf(path, good, bad)).toEqual([2]);
  expect(await linesOf(path, bad, good)).toEqual([]);
});

test("an old error does not count when it moves or its line is edited, and does not hide a new one", async () => {
  const before = "int f(void) { int a = 1 @; }\nint g(void) { return 1; }\n";
  expect(await linesOf("a.c", before, `int x;\n${before}`)).toEqual([]);
  expect(await linesOf("a.c", before, before.replace("int f", "long f"))).toEqual([]);
  expect(await linesOf("a.c", before, before.replace("return 1", "return (1"))).toEqual([2]);
});

test.each([
  ["def f():\nreturn 1\n", 2, "expected an indented block"],
  ["if a:\n    # later\n", 2, "expected an indented block"],
  ["a = 1\n    b = 2\n", 2, "unexpected indent"],
  ["if a:\n    b\n  c\n", 3, "matches no outer block"],
  ["if a:\r\n    b\r\n\tc\r\n", 3, "matches no outer block"],
])("the Python indentation of %j is wrong", async (text, line, message) => {
  expect(await newSyntaxErrors("a.py", "", text)).toEqual([{ line, text: expect.stringContaining(message) }]);
});

test("Python may indent freely inside brackets, strings, comments and joined lines", async () => {
  const text =
    '\uFEFFa = {\n      1:\n  2}\nb = """x:\n   "y" (\n"""\n    # note:\nc = 1 + \\\n      2\nif a: b = "#"\n';
  expect(await linesOf("a.py", "", text)).toEqual([]);
  expect(await linesOf("a.py", "", text.replaceAll("\n", "\r\n"))).toEqual([]);
});

test("JSON may hold comments where its name or its past says so", async () => {
  const commented = '{\n// note\n"a": 1,\n}';
  expect(await linesOf("package.json", "{}", commented)).toEqual([2]);
  expect(await linesOf("tsconfig.json", "{}", commented)).toEqual([]);
  expect(await linesOf("a.json", "// old\n{}", commented)).toEqual([]);
  expect(await linesOf("a.json", "{{ template }}", "{{ other }}")).toEqual([]);
});

test("JSON is judged as JSON.parse judges it", () => {
  const parses = (text) => {
    try {
      return JSON.parse(text) !== undefined;
    } catch {
      return false;
    }
  };
  const property = fc.property(fc.json(), fc.nat(), fc.constantFrom("", ...'{}[],:"\\0-e '), (json, place, slip) => {
    const at = place % json.length;
    const text = json.slice(0, at) + slip + json.slice(at + 1);
    expect(jsonError(text, false) === undefined).toBe(parses(text));
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});

test("a file with no grammar has no errors", async () => {
  expect(await linesOf("notes.txt", "", "((")).toEqual([]);
});

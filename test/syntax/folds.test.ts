import { expect, test } from "bun:test";
import { foldsOf, withFolds } from "../../src/syntax/folds.ts";
import { outline } from "../../src/syntax/outline.ts";

const many = (count, line) => Array.from({ length: count }, (_, i) => line(i));
const prose = (lead) => many(5, (i) => `${lead}A sentence that says a good deal about this, number ${i}.`);
async function hidden(path, lines, options) {
  const folds = foldsOf(lines, await outline(path, lines.join("\n")), options);
  return folds.map(({ start, end, label }) => `${start}-${end} ${label}`);
}

test("a licence is folded whole, and a long comment after its first words", async () => {
  const lines = ["/* Copyright 2020", ...prose(" * "), " */", "/**", " * Adds.", ...prose(" * "), " */", "add();"];
  expect(await hidden("a.js", lines)).toEqual(["1-7 licence", "10-15 rest of comment"]);
});

test("a docstring is folded, but not a string's closing quotes, a short remark or an unclosed comment", async () => {
  const docstring = ["def f():", '    """Adds.', ...prose("    "), '    """'];
  const string = ['    text = """', "    x", '    """', ...prose("    # "), '    """'];
  expect(await hidden("a.py", [...docstring, ...string])).toEqual(["3-8 rest of comment"]);
  expect(await hidden("a.c", ["int a;", "/* open", ...prose("")])).toEqual([]);
});

test("a table keeps its first rows and its last, and code between constants ends it", async () => {
  const rows = many(30, (i) => `A_LONG_STATUS_NUMBER_${i} = ${i}`);
  expect(await hidden("a.py", ["import os", ...rows, "run()", "A = 1"])).toEqual(["4-30 more such rows"]);
});

test("the tests that end a source file are folded but for the last, unless the file is one of tests", async () => {
  const lines = [
    "def add(a, b):",
    "    return a + b",
    ...many(9, (i) => [`def test_${i}():`, "    assert add(1, 2)"]).flat(),
  ];
  expect(await hidden("a.py", lines)).toEqual(["3-18 tests"]);
  expect(await hidden("a.py", lines, { keepTests: true })).toEqual([]);
  expect(await hidden("a.py", ["PORT = 1", "class TestServer:", ...many(30, (i) => `    start(${i})`)])).toEqual([]);
});

test("only a long range is folded, and never one that asks for the fold itself", () => {
  const fold = { start: 20, end: 120, label: "tests" };
  expect(withFolds({ start: 1, end: 130 }, [fold])).toEqual([{ start: 1, end: 19 }, fold, { start: 121, end: 130 }]);
  expect(withFolds({ start: 1, end: 40 }, [fold])).toEqual([{ start: 1, end: 40 }]);
  expect(withFolds({ start: 19, end: 121 }, [fold])).toEqual([{ start: 19, end: 121 }]);
});

test("code that only looks like a comment or like tests is shown", async () => {
  const body = many(12, (i) => `    amount = amount * ${i} + fee(amount)`);
  const string = ['CODE = """', "class A: pass", '"""', "def charge(amount):", ...body, "def f():", '    """Doc."""'];
  expect(await hidden("a.py", string)).toEqual([]);
  expect(await hidden("a.js", ["class A {", ...many(12, (i) => `  #field${i} = makeTheThing(${i});`), "}"])).toEqual(
    [],
  );
  expect(await hidden("a.py", ["A = 1", "class TestResult:", ...body, "class TestLoader:", ...body])).toEqual([]);
});

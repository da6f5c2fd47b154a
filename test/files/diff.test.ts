import { expect, test } from "bun:test";
import { countLines, followLines, hunksOf, unifiedDiff } from "../../src/files/diff.ts";
import { capLine, decode, isBinary, splitLines } from "../../src/files/text.ts";

test("text is shown without its BOM, and split at LF and CRLF only", () => {
  expect(splitLines(decode(Buffer.from("\uFEFFa\r\nb\rc\n\n")))).toEqual(["a", "b\rc", ""]);
  expect(splitLines("")).toEqual([]);
  expect([isBinary(Buffer.from("a\0")), isBinary(Buffer.from([0xe9]))]).toEqual([true, false]);
});

test("a capped line keeps both ends and whole characters", () => {
  const capped = capLine(`start${"😀".repeat(500)}end`, 61);
  expect(capped).toMatch(/^start.*characters.*end$/);
  expect(capped.length <= 61 && capped.isWellFormed()).toBe(true);
});

test("hunks hold only marked lines, and the unified diff the real endings", () => {
  expect(hunksOf("a\r\nb", "a\r\nB")[0].lines).toEqual([" a", "-b", "+B"]);
  expect(countLines("a\nb\n", "a\nx\ny\n")).toEqual({ added: 2, removed: 1 });
  expect(unifiedDiff("f", null, "a\r\n")).toBe("--- /dev/null\n+++ b/f\n@@ -0,0 +1,1 @@\n+a\r\n");
  expect(unifiedDiff("f", "a", "a")).toBe("");
});

test.each([
  ["x\na\nb\nc\nd", { start: 3, end: 4 }],
  ["b\nc\nd", { start: 1, end: 2 }],
  ["a\nx\nb\nc\ny\nd\ne", { start: 3, end: 4 }],
  ["a\nb\nx\nc\nd", undefined],
  ["a\nb\nC\nd", undefined],
])("lines 2-3 are followed into %j", (after, expected) => {
  expect(followLines("a\nb\nc\nd", after, 2, 3)).toEqual(expected);
});

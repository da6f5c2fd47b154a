import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { diffParts } from "../../src/context/diff-parts.ts";

test("a diff has each path once, little context, and one line for a deleted or binary file", () => {
  const files = [
    { path: "a.ts", before: "1\n2\n3\n4\n", after: "1\n2\n3\nx\n" },
    { path: "b.ts", before: null, after: "y\n" },
    { path: "c.ts", before: "1\n2\n", after: null },
    { path: "d.png", before: "", after: "", binary: true },
  ];
  expect(diffParts(files, 1000)).toEqual([
    "## a.ts\n@@ 2\n 2\n 3\n-4\n+x\n## b.ts (new)\n+y\n## c.ts (deleted, 2 lines)\n## d.png (binary, changed)",
  ]);
});

test("the same change to many files is shown once", () => {
  const files = ["a", "b", "x/c"].map((name) => ({
    path: `src/${name}.py`,
    before: `${name}\nold\n`,
    after: `${name}\nnew\n`,
  }));
  expect(diffParts(files, 1000)).toEqual([
    "## src/a.py\n@@ 1\n a\n-old\n+new\nThe same -/+ lines in 2 more files:\nsrc/{b,x/c}.py",
  ]);
});

test("of a renaming that was asked for, one hunk stands for all, but not for one that does more or changes a key", () => {
  const swept = [0, 1, 2].map((i) => ({ path: `f${i}`, before: `a\nold_a(${i})\n`, after: `a\nnew_a(${i})\n` }));
  const others = [
    { path: "more", before: "old_a(x, y)\n", after: "new_a(y, x)\n" },
    { path: "key", before: 'd["old_a"]\n', after: 'd["new_a"]\n' },
  ];
  expect(diffParts([...swept, ...others], 1000, "Rename old_a to new_a")).toEqual([
    "## f0\n@@ 1\n a\n-old_a(0)\n+new_a(0)\nLikewise `old_a` becomes `new_a`, and no more, in 2 more files:\n{f1,f2}\n" +
      '## more\n@@ 1\n-old_a(x, y)\n+new_a(y, x)\n## key\n@@ 1\n-d["old_a"]\n+d["new_a"]',
  ]);
  expect(diffParts(swept, 1000, "Allow all but the last")[0]).toContain("+new_a(2)");
});

test("like hunks stand once even in files that differ otherwise", () => {
  const gap = "-\n".repeat(6);
  const files = [1, 2, 3].map((i) => ({ path: `f${i}`, before: `old\n${gap}`, after: `new\n${gap}own ${i}\n` }));
  const [part] = diffParts(files, 1000);
  expect(part.match(/^\+.*/gm)).toEqual(["+new", "+own 1", "+own 2", "+own 3"]);
  expect(part).toContain("The same -/+ lines in 2 more files:\n{f2,f3}");
});

test("a file that moved shows only what changed in it", () => {
  const files = [
    { path: "a.py", before: "1\n2\n", after: null },
    { path: "b.py", before: null, after: "1\n2\n" },
    { path: "c.py", before: "3\n4\n5\n6\n", after: null },
    { path: "lib/c.py", before: null, after: "3\n4\n5\n7\n" },
  ];
  expect(diffParts(files, 1000)).toEqual([
    "## b.py (moved from a.py, with the same text)\n## lib/c.py (moved from c.py)\n@@ 2\n 4\n 5\n-6\n+7",
  ]);
});

test("parts fit, and hold every changed line and every path", () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom("a", "b", " ", "😀"), maxLength: 120, size: "max" }));
  const property = fc.property(fc.array(fc.tuple(lines, lines)), fc.integer({ min: 30, max: 600 }), (sides, max) => {
    const text = (side) => side.map((line) => `${line}\n`).join("");
    const files = sides.map(([old, now], i) => ({ path: `f${i}`, before: text(old), after: text(now) }));
    const parts = diffParts(files, max);
    expect(parts.filter((part) => part.length > max || !part.isWellFormed())).toEqual([]);
    const shown = parts
      .join("\n")
      .replace(/\n(## .*\n)?\\/g, "")
      .split("\n");
    for (const [i, [old, now]] of sides.entries()) {
      if (text(old) !== text(now)) expect(shown.some((line) => new RegExp(`f${i}\\b`).test(line))).toBe(true);
      for (const line of old) if (!now.includes(line)) expect(shown).toContain(`-${line}`);
      for (const line of now) if (!old.includes(line)) expect(shown).toContain(`+${line}`);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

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

test("the hunks of a renaming that was asked for stand alone, each once, and all else keeps its context", () => {
  const text = (name, i) => `a\n${name}(${i})\n${"b\n".repeat(6)}${name}(${i})\nc\n`;
  const swept = [0, 1, 2, 3, 4, 5].map((i) => ({ path: `f${i}`, before: text("old_a", i), after: text("new_a", i) }));
  const [part] = diffParts(
    [{ path: "g", before: "\na\nb\n", after: "\na\nx\nb\n" }, ...swept],
    1000,
    "Rename old_a to new_a",
  );
  expect(diffParts(swept, 1000, "Allow all but the last")[0]).toStartWith("## f0\n@@ 1\n a\n-old_a(0)");
  expect(part).toStartWith("## g\n@@ 2\n a\n+x\n b\n## f0\n@@ 2, 9\n-old_a(0)\n+new_a(0)\n## f1\n");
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

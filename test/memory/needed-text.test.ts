import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { neededText } from "../../src/memory/search/needed-text.ts";

test.each([
  ["def (get|set)_\\w+|TODO", "def |TODO"],
  ["\\b(?:parse|render)\\(", "parse|render"],
  ["colou?r\\.name", "r\\.name"],
  ["(?<!unsafe_)load", "load"],
  ["\\w+\\s*[A-Z]{2}\\d+", "[A-Z][A-Z]\\d"],
  ["x{1000000}", "x".repeat(24)],
  ["a*|b", "|b"],
])("%s needs %s", (source, needed) => expect(neededText(source)).toBe(needed));

test("whatever a random regex matches holds a needed text", async () => {
  const pieces = String.raw`a b ab ba 😀 . | ( ) ) (?: (?! (?= (?<! (?<n> (?i: \k<n> \1 ? * + {0,1} {2} {1,} 1 , \d \W [^a] { } [ ] [a|)] \b \| \( \x61 \u0062 \c \w ^ $`;
  const joined = (parts) => fc.array(fc.constantFrom(...parts), { maxLength: 7 }).map((some) => some.join(""));
  const lines = await fc.sample(joined([..."aaabb1,A|({}]c\\😀"]), { seed: 1, numRuns: 150 });
  for (const source of await fc.sample(joined(pieces.split(" ")), { seed: 2, numRuns: 20_000 })) {
    for (const flags of ["", "u", "i"]) {
      let regex: RegExp;
      try {
        regex = new RegExp(source, flags);
      } catch {
        continue;
      }
      const needed = new RegExp(neededText(source), flags);
      const missed = lines.find((line) => regex.test(line) && !needed.test(line));
      expect({ source, missed }).toEqual({ source, missed: undefined });
    }
  }
});

import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { neededTexts } from "../../src/memory/search/needed-text.ts";

test.each([
  ["def (get|set)_\\w+|TODO", ["def ", "TODO"]],
  ["\\b(?:parse|render)\\(", ["parse", "render"]],
  ["colou?r\\.name", ["r.name"]],
  ["(?<!unsafe_)load", ["load"]],
  ["[A-Z]{4}\\d+", [""]],
])("%s needs one of %j", (source, texts) => expect(neededTexts(source)).toEqual(texts));

test("whatever a random regex matches holds a needed text", async () => {
  const pieces = String.raw`a b ab ba 😀 . | ( ) ) (?: (?! (?= (?<! (?<n> (?i: \k<n> \1 ? * + {0,1} {2} { } [ ] [a|)] \b \| \( \x61 \u0062 \c \w ^ $`;
  const joined = (parts) => fc.array(fc.constantFrom(...parts), { maxLength: 7 }).map((some) => some.join(""));
  const lines = await fc.sample(joined([..."aaabbA|({}]c\\😀"]), { seed: 1, numRuns: 150 });
  for (const source of await fc.sample(joined(pieces.split(" ")), { seed: 2, numRuns: 20_000 })) {
    for (const flags of ["", "u"]) {
      let regex: RegExp;
      try {
        regex = new RegExp(source, flags);
      } catch {
        continue;
      }
      const needed = neededTexts(source);
      const missed = lines.find((line) => regex.test(line) && !needed.some((text) => line.includes(text)));
      expect({ source, missed }).toEqual({ source, missed: undefined });
    }
  }
});

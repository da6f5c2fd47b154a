import { expect, test } from "bun:test";
import { pathsIn } from "../../src/base/paths-in-text.ts";

const KNOWN = ["docs/read me.md", "my app/main.py", "app.py", "routes/+page.svelte", "configure"];

test.each([
  ["Fix @src/a.ts, ./b.ts and the Makefile.", ["src/a.ts", "b.ts", "Makefile"]],
  ["See lib\\größe.py", ["lib/größe.py"]],
  ["app/[id]/page.tsx and pages/[[...slug]].tsx", ["app/[id]/page.tsx", "pages/[[...slug]].tsx"]],
  ["(see app/(shop)/[year]-[month]/page.tsx)", ["app/(shop)/[year]-[month]/page.tsx"]],
  ["[a.py], [the guide](docs/b.md) and c.py[1]", ["a.py", "docs/b.md", "c.py"]],
  ["Edit `docs/read me.md`, or 'read me.md'", ["docs/read me.md", "read me.md"]],
  ['File "/srv/my app/main.py", line 3', ["srv/my app/main.py"]],
  ["Read @docs/read me.md, @`my app/main.py` and @configure.", ["docs/read me.md", "my app/main.py", "configure"]],
  ["Ask @sam about @routes/+page.svelte or `routes/+page.svelte`", ["routes/+page.svelte", "routes/+page.svelte"]],
  ["Run `python app.py`, as it's in b.py that's slow", ["app.py", "b.py"]],
])("the paths in %j", (text, paths) => expect(pathsIn(text, KNOWN).map(({ path }) => path)).toEqual(paths));

test.each([
  ["a.py:10-40,50-60", 10, ["10-40", "50-60"]],
  ["`my app/main.py:3-9`", 3, ["3-9"]],
  ['"my app/main.py" lines 3 to 9', undefined, ["3-9"]],
  ["line 120 of `a.py`", undefined, ["120"]],
  ["a.py:9-3", 9, ["9"]],
  ['"a.py", line 7', 7, []],
  ["a.cs(7,2)", 7, []],
])("the lines in %j", (text, line, ranges) => {
  const [mention] = pathsIn(text, KNOWN);
  expect(mention.line).toBe(line);
  expect(mention.ranges.map(({ start, end }) => (end ? `${start}-${end}` : `${start}`))).toEqual(ranges);
});

import { expect, test } from "bun:test";
import { headingsOf } from "../../src/syntax/headings.ts";

const sections = (path, text) =>
  headingsOf(path, text.split("\n")).map((one) => `${one.start}-${one.end} ${one.depth} ${one.name}`);

test("a section runs to the next heading that is as high, and code holds none", () => {
  const page = "# Shop\n### Deep\n```sh\n# a comment\n```\n## Use\ntext\n# 附录";
  expect(sections("README.md", page)).toEqual(["1-7 0 Shop", "2-5 1 Deep", "6-7 1 Use", "8-8 0 附录"]);
  expect(sections("a.py", page)).toEqual([]);
});

test("underlined headings nest in the order that their marks first appear", () => {
  expect(sections("a.rst", "Shop\n====\nUse\n---\n\nLimits\n------\nNews\n====")).toEqual([
    "1-7 0 Shop",
    "3-5 1 Use",
    "6-7 1 Limits",
    "8-9 0 News",
  ]);
});

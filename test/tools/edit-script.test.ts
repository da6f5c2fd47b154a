import { expect, test } from "bun:test";
import { numbered } from "../git/repository.ts";
import { call, calls } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { edits, finish, shell } from "../support/replies.ts";
import { read, results } from "./results.ts";

test("one call edits many places of many files, in any order, by the numbers that were shown", async () => {
  using shop = makeProject({ "a.txt": "1\n2\n3\n4", "my dir/b.txt": "x\n\ny\n" });
  const script = edits(
    ...["@@ a.txt after end", "5", "@@ 2-3", "two", "@@ after 3", "A", "", "@@ after 3 @@", "B", "@@ after 0", "0"],
    ...["@@ my dir/b.txt:2", "@@ ./a.txt 1", "@decorated"],
  );
  const said = await results(shop, calls(read("a.txt"), read("my dir/b.txt")), script);
  expect([shop.read("a.txt"), shop.read("my dir/b.txt")]).toEqual(["0\n@decorated\ntwo\nA\n\nB\n4\n5", "x\ny\n"]);
  expect(said.at(-1)).toStartWith("edited a.txt, my dir/b.txt +");
});

test("the edits that can land do, the others are named, and a finish beside them does not count", async () => {
  using shop = makeProject({ "a.py": "a = 1\nb = 2\nc = 3\n" });
  const script = edits(
    ...["@@ a.py 1-2", "a = 9", "@@ after 1", "inside = 1", "@@ 3", "-c = 3", "+c = 4"],
    ...["@@ gone.py 1", "x", "@@ .env after end", "x", "@@ a.py 9", "x"],
  );
  const [, report, ending] = await results(shop, read("a.py"), calls(script, finish()));
  expect(shop.read("a.py")).toBe("a = 9\nc = 3\n");
  expect(report.split("\n")).toEqual(
    [
      /^edited a.py/,
      /send only them/,
      /after 1: it overlaps/,
      /3: this is a diff/,
      /not exist/,
      /secrets/,
      /not shown line 9/,
    ].map(expect.stringMatching),
  );
  expect(ending).toStartWith("Not finished");
});

test("edits in another form change nothing, and the form is explained", async () => {
  using shop = makeProject({ "a.txt": "1\n" });
  const wrong = [
    edits("--- a/a.txt", "+++ b/a.txt"),
    edits("@@ -1 +1 @@", "-1", "+2"),
    edits("@@ 1", "2"),
    edits("@@ a.txt after end", "2", "@@"),
  ];
  const said = await results(shop, calls(...wrong));
  expect(said).toEqual(wrong.map(() => expect.stringContaining('such as "@@ src/a.py 12-14"')));
  expect(shop.read("a.txt")).toBe("1\n");
});

test("no edit lands in the file before, whether the next is named alone, with no space, or wrongly", async () => {
  using shop = makeProject({ "a.py": "a\na\na\n", "b.py": "b\nb\nb\n" });
  const script = edits(
    "@@a.py 1",
    "A",
    "@@ b.py",
    "@@ 1",
    "B",
    "@@a.py 2",
    "@@var = 1",
    "@@ c.py",
    "@@ 3",
    "C",
    "@@ b.py 3",
    "B",
  );
  const said = await results(shop, read("a.py b.py"), script);
  expect([shop.read("a.py"), shop.read("b.py")]).toEqual(["A\n@@var = 1\na\n", "B\nb\nB\n"]);
  expect(said[1]).toContain("its file is in doubt");
});

test("a diff is refused in any kind of file, a list is not, and pasted line numbers are dropped", async () => {
  using shop = makeProject({ "a.yaml": "a: 1\n- b\n", "b.txt": "x\n" });
  const script = edits("@@ a.yaml 1", "-a: 1", "+a: 2", "@@ 2", "- b", "- c", "@@ b.txt after 1", "2|y");
  await results(shop, read("a.yaml b.txt"), script);
  expect([shop.read("a.yaml"), shop.read("b.txt")]).toEqual(["a: 1\n- b\n- c\n", "x\ny\n"]);
});

test("a symbol that shares its line with another is not replaced", async () => {
  using shop = makeProject({ "a.js": "function c() {} function d() {}\nclass A {\n  m() {}\n}\n" });
  const [said] = await results(shop, edits("@@ a.js c", "function c() {}", "@@ a.js A.m", "  n() {}"));
  expect([said, shop.read("a.js")]).toEqual([
    expect.stringContaining("shares a line with d"),
    "function c() {} function d() {}\nclass A {\n  n() {}\n}\n",
  ]);
});

test("a line that has gained a twin is not guessed at", async () => {
  using shop = makeProject({ "a.py": "@guarded\ndef old(): pass\n" });
  const said = await results(
    shop,
    read("a.py"),
    edits("@@ a.py after 0", "@guarded", "def new(): pass"),
    edits("@@ a.py 1", "@public"),
  );
  expect([said[2], shop.read("a.py").includes("@public")]).toEqual([
    expect.stringContaining("Read there again"),
    false,
  ]);
});

test("numbers are of the version last shown, also once the file is back as it was", async () => {
  using shop = makeProject({ "a.txt": numbered(30) });
  const roundTrip = [read("a.txt"), edits("@@ a.txt after 0", "x", "y"), read("a.txt"), edits("@@ a.txt 1-2")];
  await results(shop, ...roundTrip, edits("@@ a.txt 7", "five"), read("a.txt"), edits("@@ a.txt 20", "twenty"));
  expect(shop.read("a.txt")).toBe(numbered(30).replace("line 5\n", "five\n").replace("line 20", "twenty"));
});

test("the lines around one that is too long to show can be edited", async () => {
  using shop = makeProject({ "a.md": `short\n${"word ".repeat(300)}\nend\n` });
  const said = await results(shop, read("a.md"), edits("@@ a.md 1", "x", "@@ 2", "y"));
  expect([shop.read("a.md").slice(0, 6), said[1]]).toEqual(["x\nword", expect.stringContaining("not shown line 2")]);
});

test("a line that a command printed after an edit can be edited by that number", async () => {
  using shop = makeProject({ "a.txt": "one\ntwo\n" });
  await results(shop, edits("@@ a.txt after 0", "zero"), shell("grep -Hn two a.txt"), edits("@@ a.txt 3", "2"));
  expect(shop.read("a.txt")).toBe("zero\none\n2\n");
});

test("of old text and edits in one call, the old text is replaced and the model is told; a wrong folder is put right", async () => {
  using shop = makeProject({ "a.txt": "one\ntwo\n" });
  const both = (path) => call("patch_file", { path, old: "one", new: "1", edits: "@@ after end\nthree" });
  const said = await results(shop, both("src/a.txt"), both("a.txt"));
  expect([shop.read("a.txt"), ...said]).toEqual([
    "1\ntwo\n",
    ...[/Did you mean a.txt/, /cannot stand beside old/].map(expect.stringMatching),
  ]);
});

import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { edits, finish, lastOf, patch, shell } from "../support/replies.ts";
import { read, results } from "./results.ts";

const EIGHT = [..."abcdefgh"].map((name, index) => `${name} = ${index + 1}\n`).join("");
const GROWN = EIGHT.replace("b =", "x = 0\ny = 0\nb =");
const grow = edits("@@ a.py after 1", "x = 0", "y = 0");
const seventh = edits("@@ a.py 7", "e = 50");

test.each([
  ["nearest lines", [patch("a.py", "e = 5;", "e = 50")]],
  ["grep -n", [shell("grep -n 'e = ' a.py")]],
  ["cat -n", [shell("cat -n a.py")]],
  ["awk", [shell(`awk '/e = / { print NR, $0 }' a.py`)]],
  ["a trace", [shell(`echo '  File "/src/a.py", line' $((3 + 4))`)]],
  ["a compiler's note on the next line", [shell("echo a.py\\($((4 + 4)),1\\): error")]],
  ["a saved output", [shell("seq 9000; grep -Hn 'e = ' a.py; seq 9000"), call("read_output", { id: 1, find: "e = " })]],
])("a number that %s gave anew is refused with the lines, and then lands", async (_, replies) => {
  using shop = makeProject({ "a.py": EIGHT });
  const said = await results(shop, read("a.py"), grow, ...replies, seventh, seventh);
  expect(said.at(-2)).toMatch(/line 7 could now be 7 or 9.*\n7\|e = 5\n.*\n9\|g = 7/s);
  expect(shop.read("a.py")).toBe(GROWN.replace("e = 5", "e = 50"));
});

test("a failing check's trace counts too, and the lines are shown as the call's other edits leave them", async () => {
  using shop = makeProject({ "a.py": EIGHT });
  const both = edits("@@ a.py 7", "e = 50", "@@ after 0", "top = 0");
  using model = serveScript([read("a.py"), calls(grow, finish()), both, edits("@@ a.py 8", "e = 50"), finish()]);
  await shop.run(model, "Zzz", "--check", "! grep -Hnx 'e = 5' a.py");
  expect(lastOf(model.requests[3])).toContain("\n8|e = 5\n");
  expect(shop.read("a.py")).toBe(`top = 0\n${GROWN.replace("e = 5", "e = 50")}`);
});

test("the line of a syntax note can be mended at once, unless its number meant another line before", async () => {
  using shop = makeProject({ "a.py": EIGHT, "b.py": EIGHT });
  const said = await results(
    shop,
    read("a.py b.py"),
    edits("@@ a.py 2", "b = = 2", "@@ b.py 2", "b = 2", "x = 0", "y = = 0"),
    edits("@@ a.py 2", "b = 20", "@@ b.py 4", "y = 0"),
  );
  expect(said[2]).toContain("line 4 could now be 4 or 6");
  expect([shop.read("a.py"), shop.read("b.py")]).toEqual([
    EIGHT.replace("2", "20"),
    EIGHT.replace("c =", "x = 0\ny = = 0\nc ="),
  ]);
});

test("numbers that nothing contradicts still follow their lines, also those that only grep gave", async () => {
  using shop = makeProject({ "a.py": EIGHT, "b.py": EIGHT });
  await results(
    shop,
    calls(read("a.py"), shell("grep -n 'g = ' b.py")),
    calls(grow, patch("b.py", "a = 1\n", "")),
    shell("grep -n 'x = ' a.py; echo data.py:7: Ran 7 tests"),
    edits("@@ a.py 7", "g = 70", "@@ b.py 7", "g = 70"),
  );
  expect([shop.read("a.py"), shop.read("b.py")]).toEqual(
    [GROWN, EIGHT.slice(6)].map((text) => text.replace("7", "70")),
  );
});

test("the numbers in a search's headings and in a list of matches are of the file as it is now", async () => {
  // The function is too long for a search to show whole.
  const code = `${EIGHT}def f():\n    ${"one, ".repeat(250)}\n    two\n    three\n    four\n    needle\n    five\n    six\n    seven\n    eight\n${EIGHT}`;
  using shop = makeProject({ "a.py": code });
  const said = await results(
    shop,
    read("a.py"),
    grow,
    calls(call("search", { query: "needle" }), patch("a.py", "e = 5", "e = 50")),
    calls(edits("@@ a.py after 20", "def g(): pass"), seventh),
  );
  expect(said.slice(2)).toEqual([/\(11-20\)/, /lines 7, 25/, /20 or 22/, /7 or 9/].map(expect.stringMatching));
});

test("a line that a trace quotes can be edited, but not by numbers that a person's change has outdated", async () => {
  using shop = makeProject({ "a.py": "a = 1\nb = c\n", "b.py": EIGHT });
  const meanwhile = () => {
    shop.write("b.py", GROWN);
    return edits("@@ a.py 2", "b = a", "@@ b.py 7", "g = 70");
  };
  await results(shop, calls(shell("python3 -B a.py"), shell("cat -n b.py")), meanwhile);
  expect(shop.tree()).toEqual({ "a.py": "a = 1\nb = a\n", "b.py": GROWN });
});

test("a command that also changes the file gives the numbers of the version that it printed", async () => {
  using shop = makeProject({ "a.py": EIGHT, "b.py": EIGHT });
  const commands = calls(shell("grep -n 'e = ' a.py; sed -i 1d a.py"), shell("sed -i 1d b.py; grep -n 'e = ' b.py"));
  await results(shop, commands, edits("@@ a.py 5", "e = 50", "@@ b.py 4", "e = 50"));
  expect(Object.values(shop.tree())).toEqual(Array(2).fill(EIGHT.slice(6).replace("5", "50")));
});

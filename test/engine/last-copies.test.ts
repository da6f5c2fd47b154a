/** Undo and rollback leave whatever may be the last copy of something. */
import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { work } from "../git/repository.ts";
import { calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met, patch, shell } from "../support/replies.ts";
import { read } from "../tools/results.ts";

const FILES = { ".gitignore": "/data/\n*.db\n", "a.txt": "a\n", "data/deep/n.md": "mine\n", "app.db": "rows\n" };

/** Runs a script, whose text Loa does not see. */
function script(shop, text) {
  const file = `${shop.home}/${Bun.hash(text)}.sh`;
  shop.sh(`cat > ${file} <<'END'\n${text}\nEND`);
  return shell(`sh ${file}`);
}

/** A scratch file beside the project's temporary folder, which a command may move unasked. */
function outside(shop) {
  const file = `${dirname(shop.root)}.download`;
  writeFileSync(file, "download\n");
  return file;
}

test("undo keeps the archive of a file that is too large to restore, and takes back the rest", async () => {
  using shop = makeProject({ ...FILES, "big.csv": "1,2,3\n".repeat(2 ** 21) });
  const { events } = await work(shop, [create("new.txt", "x\n"), shell("gzip big.csv"), patch("a.txt", "a", "b")]);
  expect(events.at(-1).changed).toContain("big.csv.gz");
  const { exit, stdout } = await shop.loa(["undo"]);
  expect([exit, shop.read("a.txt"), shop.has("new.txt")]).toEqual([0, "a\n", false]);
  expect(stdout).toMatch(/last copy:\n {2}big.csv.gz \(of big.csv\)/);
  expect(shop.sh("zcat big.csv.gz | wc -l")).toBe(`${2 ** 21}\n`);
});

test.each([
  ["one script", (shop) => [script(shop, "cp data/deep/n.md copy; rm data/deep/n.md")], "copy", "mine\n"],
  ["two", (shop) => [script(shop, "cp data/deep/n.md copy"), script(shop, "rm -r data")], "copy", "mine\n"],
  ["a move over a file", () => [shell("mv data/deep/n.md a.txt")], "a.txt", "mine\n"],
  ["moving a copy", (shop) => [script(shop, "cp app.db b; rm app.db"), shell("mv b c")], "c", "rows\n"],
  ["a move from outside", (shop) => [shell(`mv ${outside(shop)} a.txt`)], "a.txt", "download\n"],
  ["an addition", (shop) => [shell("cat app.db >> a.txt"), script(shop, "rm app.db")], "a.txt", "a\nrows\n"],
  ["a backup", (shop) => [script(shop, "cp app.db backup; echo more >> app.db")], "backup", "rows\n"],
  ["an edit", (shop) => [read("app.db"), create("b", "rows\n"), script(shop, "rm app.db")], "b", "rows\n"],
])("undo keeps a last copy that was made by %s", async (_, callsIn, path, content) => {
  using shop = makeProject(FILES);
  await work(shop, callsIn(shop));
  expect((await shop.loa(["undo"])).stdout).toMatch(new RegExp(`last copy:\\n {2}${path} `));
  expect(shop.read(path)).toBe(content);
});

test("undo keeps a copy whose original a person has removed since, and removes one whose original is there", async () => {
  using shop = makeProject(FILES);
  await work(shop, [shell("cp a.txt b.txt"), shell("cp app.db rows.txt"), shell("cp -r data/deep notes")]);
  shop.sh("rm a.txt app.db");
  await shop.loa(["undo"]);
  expect(["b.txt", "rows.txt", "notes"].map(shop.has)).toEqual([true, true, false]);
});

test("a command that only uses a database, or moves ignored files, is undone whole", async () => {
  using shop = makeProject(FILES);
  await work(shop, [script(shop, "echo more >> app.db; echo x > made; mv data/deep data/moved.d; mv data other.db")]);
  await shop.loa(["undo"]);
  expect(shop.has("made")).toBe(false);
});

test("a rollback keeps a last copy, and brings back a file that a script turned into another", async () => {
  using shop = makeProject({ ...FILES, "convert.sh": "tr a A < a.txt > $1; rm a.txt" });
  const replies = [shell("sh convert.sh upper.txt"), shell("cp app.db rows.txt"), script(shop, "rm app.db")];
  using model = serveScript(() => replies.shift() ?? finish());
  const { events } = await shop.run(model, "Convert", "--mode", "fast", "--check", "test -f nope");
  expect([shop.read("a.txt"), shop.read("rows.txt")]).toEqual(["a\n", "rows\n"]);
  expect(events.find(({ type }) => type === "warned").text).toContain("last copy of app.db");
});

test("--yes denies destroying a person's data or a last copy, and allows it for what the task made", async () => {
  using shop = makeProject({ ...FILES, "big.csv": "1,2,3\n".repeat(2 ** 21) });
  const commands = ["rm -rf data", "echo x > own.db", "rm own.db", "gzip big.csv", "rm big.csv.gz"];
  commands.push("cp a.txt b.txt; rm a.txt", "rm b.txt");
  using model = serveScript([...commands.map(shell), calls(finish()), met()]);
  const { events } = await shop.run(model, "Tidy up");
  const allowed = events.filter(({ type }) => type === "answered").map(({ answer }) => answer.allow);
  expect(allowed).toEqual([false, true, true, true, false, true, true]);
  expect(["data/deep/n.md", "own.db", "big.csv.gz"].map(shop.has)).toEqual([true, false, true]);
});

import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { Journal } from "../../src/journal/journal.ts";
import { makeRepository, work } from "../git/repository.ts";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject, until } from "../support/project.ts";
import { create, finish, lastOf, patch, shell } from "../support/replies.ts";
import { bytesIn } from "./tree.ts";

const MIB = 2 ** 20;
const renew = (path: string) => calls(patch(path, "old", "new"), finish());
const renewed = (path: string) => ["Renew", "--check", `grep -q new ${path}`];
const idsOf = async (shop) => (await shop.loa(["tasks", "--json"])).result.tasks.map(({ id }) => id);

test("deleting a task frees all that it stored, and leaves other tasks, memory and the numbering alone", async () => {
  using shop = makeProject({ "a.txt": "old\n", "b.txt": "one\nold\n", "data.bin": randomBytes(2 * MIB) });
  shop.sh("mkdir node_modules; echo unseen > spare.txt");
  const noise = randomBytes(MIB).toString("hex");
  using model = serveScript([
    renew("a.txt"),
    calls(call("read_file", { path: "b.txt" })),
    { status: 401 },
    calls(
      call("remember", { fact: "Prices are in cents." }),
      shell("od -An data.bin; rm data.bin"),
      { ...create("artifact:noise.txt", noise), chunkSize: 50_000, usage: { completion: 1 } },
      finish(),
    ),
    calls(call("patch_file", { edits: "@@ b.txt 2\nnew" }), finish()),
    calls(shell("rm spare.txt"), finish()),
  ]);
  await shop.run(model, ...renewed("a.txt"));
  await shop.run(model, ...renewed("b.txt"));
  shop.write("b.txt", "mine\none\nold\n");
  const dropped = await shop.run(model, "Drop the data", "--check", "test ! -e data.bin");
  expect(dropped.events.filter(({ result }) => result?.ok === false)).toEqual([]);
  const store = join(shop.root, ".loa");
  expect(bytesIn(store)).toBeGreaterThan(7 * MIB);

  expect((await shop.loa(["delete", "3", "--dry-run"])).stdout).toContain("Drop the data");
  expect([(await shop.loa(["delete", "3", "9"])).exit, await idsOf(shop)]).toEqual([2, ["3", "2", "1"]]);
  expect((await shop.loa(["delete", "3"])).stdout).toMatch(/Deleted 1 task, and freed \d+\.\d MiB/);
  expect(bytesIn(store)).toBeLessThan(MIB);
  expect((await shop.loa(["undo", "3"])).stderr).toContain("Task 3 was deleted");

  const { exit, stderr } = await shop.loa(["resume", "2", "--yes", "--json"], { model });
  expect([exit, stderr]).toEqual([0, ""]);
  for (const id of ["1", "2"]) expect((await shop.loa(["replay", id])).exit).toBe(0);
  await shop.loa(["undo", "1"]);
  expect(shop.tree()).toEqual({ "a.txt": "old\n", "b.txt": "mine\none\nnew\n", "spare.txt": "unseen\n" });
  expect((await shop.loa(["memory"])).stdout).toContain("Prices are in cents.");
  await shop.run(model, "Tidy", "--check", "test ! -e spare.txt");
  await shop.loa(["delete", "--keep", "2"]);
  await shop.loa(["delete", "--older-than", "1"]);
  await shop.loa(["undo"]);
  expect([await idsOf(shop), shop.read("spare.txt")]).toEqual([["4", "2"], "unseen\n"]);
});

test("nothing is deleted under a running task, which writes next to nothing while it waits", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([{ breaks: "hang" }]);
  const { child } = shop.spawn(["run", ...renewed("a.txt")], { model });
  await until(() => model.requests.length > 0);
  expect(await shop.loa(["delete", "1"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("in use by task 1"),
  });
  const stamps = () => shop.sh("stat -c '%n %s %y' .loa/*.db .loa/*-wal");
  await Bun.sleep(200);
  const before = stamps();
  await Bun.sleep(700);
  expect([stamps(), child.exitCode]).toEqual([before, null]);
});

test("past its cap the store drops old undo data, but no record and no last copy, and says so", async () => {
  using shop = makeProject({ "data.bin": randomBytes(2 * MIB), "notes.md": "mine\n" });
  const commands = ["rm notes.md", "echo small > data.bin", "seq 400000"];
  using model = serveScript((_, index) => calls(shell(`${commands[index] ?? "true"}; touch ${index}`), finish()));
  const touch = (index: number, ...flags: string[]) =>
    shop.run(model, "Touch", "--check", `test -e ${index}`, ...flags);
  for (const index of [0, 1]) await touch(index);
  {
    using journal = new Journal(join(shop.root, ".loa/journal.db"));
    for (let id = 3; id < 22; id++) {
      journal.append(String(id), { type: "task_started", request: "Filler" });
      journal.append(String(id), { type: "run_ended", status: "done" });
    }
  }
  const { events } = await touch(2, "--max-store-mb", "1");
  expect(events.find(({ type }) => type === "warned").text).toMatch(/kept their records: 2\. .*`loa delete --keep N`/);
  expect(await idsOf(shop)).toHaveLength(22);
  expect(fs.statSync(join(shop.root, ".loa/checkpoints.db")).size).toBeLessThan(MIB);
  for (const args of [["replay"], ["resume"], ["export", "--format", "html"], ["export", "--format", "markdown"]])
    expect((await shop.loa([...args, "2"])).exit).toBe(0);
  for (const name of ["undo", "diff"])
    expect(await shop.loa([name, "2"])).toMatchObject({ exit: 2, stderr: expect.stringContaining("was dropped") });
  await shop.loa(["undo", "1"]);
  expect(shop.read("notes.md")).toBe("mine\n");
});

test("deleting a task warns of each file that only it holds", async () => {
  using shop = makeRepository({ "committed.txt": "in git\n", "a.txt": "one\nold\n" });
  for (const name of ["gone", "moved", "replaced"]) shop.write(`${name}.txt`, `${name}\n`);
  const tidy = shell("rm committed.txt gone.txt; mv moved.txt new.txt; echo other > replaced.txt");
  await work(shop, [tidy, patch("a.txt", "old", "new"), create("made.txt", "made\n")]);
  const warnings = async (...flags) => (await shop.loa(["delete", "1", ...flags])).stderr;
  expect(await warnings("--dry-run")).toMatch(/only copy of: gone.txt, replaced.txt\. .*`loa undo 1`/);
  await shop.loa(["undo"]);
  expect(await warnings()).toMatch(/^loa: Task 1 holds the only copy of: made.txt\. .*`loa redo 1`.*\n$/);
});

test.each(["journal.db", "checkpoints.db"])("a %s from a newer Loa is refused, and left as it is", async (name) => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([renew("a.txt")]);
  await shop.run(model, ...renewed("a.txt"));
  const file = join(shop.root, ".loa", name);
  {
    using db = new Database(file);
    db.run("pragma journal_mode = delete; pragma user_version = 99");
  }
  const before = fs.readFileSync(file);
  for (const args of [["undo"], ["delete", "1"]]) {
    expect(await shop.loa(args)).toMatchObject({ exit: 2, stderr: expect.stringContaining("newer Loa") });
  }
  expect([fs.readFileSync(file).equals(before), shop.read("a.txt")]).toEqual([true, "new\n"]);
});

test.each([
  ["task_started", "'null'"],
  ["reply", `'{"type":"reply"}'`],
  ["editing", "replace(body, 'a.txt', 'b.txt')"],
])("with a damaged %s record every task is listed and shown, and the record is kept", async (type, damage) => {
  using shop = makeProject({ "a.txt": "old\n", "b.txt": "old\n" });
  using model = serveScript([renew("a.txt"), renew("b.txt")]);
  for (const path of ["a.txt", "b.txt"]) await shop.run(model, ...renewed(path));
  using db = new Database(join(shop.root, ".loa/journal.db"));
  const { count } = db.query("select count(*) as count from events").get();
  db.run(`update events set body = ${damage} where type = '${type}' and stream = '1'`);
  expect(await idsOf(shop)).toEqual(["2", "1"]);
  const exits = [];
  for (const name of ["log", "export", "replay", "undo"]) exits.push((await shop.loa([name, "1"])).exit);
  expect([exits, shop.tree()]).toEqual([[0, 0, 1, 2], { "a.txt": "new\n", "b.txt": "new\n" }]);
  expect(db.query("select count(*) as count from events").get()).toEqual({ count });
  expect((await shop.loa(["undo", "2"])).exit).toBe(0);
});

test("history, memory, checkpoints and an unfinished task follow a renamed project", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([
    calls(call("remember", { fact: "Prices are in cents." }), shell("rm a.txt; seq 5000")),
    { status: 401 },
    call("read_output", { id: "2", find: "4321" }),
    calls(create("b.txt", "new\n"), finish()),
  ]);
  await shop.run(model, ...renewed("b.txt"));
  const moved = `${shop.root} 2`;
  fs.renameSync(shop.root, moved);
  fs.mkdirSync(shop.root);
  expect((await shop.loa(["-C", moved, "resume", "--yes"], { model })).exit).toBe(0);
  expect(lastOf(model.requests[3])).toContain("4321|4321");
  expect((await shop.loa(["-C", moved, "memory"])).stdout).toContain("cents");
  await shop.loa(["-C", moved, "undo"]);
  expect([fs.readdirSync(moved).sort(), fs.readdirSync(shop.root)]).toEqual([[".loa", "a.txt"], []]);
});

import { expect, test } from "bun:test";
import fs from "node:fs";
import { eventually, makeProject, snapshot, source, startScript } from "./project.ts";

const applyScript = (p, changes) => `
  const { Checkpoints } = await import(${source("files/checkpoints.ts")});
  const checkpoints = new Checkpoints(${JSON.stringify(p.root)}, ${JSON.stringify(p.store)});
  try { checkpoints.apply(${JSON.stringify(changes)}) } catch (error) { console.log(error.message) }`;

const changeTo = (p, path, content) => ({
  path,
  before: p.checkpoints.stateOf(path),
  after: { hash: p.checkpoints.put(Buffer.from(content)), mode: 0o100644 },
});

test("an edit keeps the mode, the group and hard links, and leaves no other file", () => {
  using p = makeProject({ "run.sh": "old", one: "old and long" });
  p.sh("chmod 755 run.sh; ln one two");
  const group = process.getuid() === 0 ? 1234 : (process.getgroups().at(-1) ?? process.getgid());
  fs.chownSync(p.at("run.sh"), process.getuid(), group);
  p.edit("run.sh", "new");
  p.edit("one", "new");
  expect(fs.statSync(p.at("run.sh"))).toMatchObject({ mode: 0o100755, gid: group });
  expect(p.read("two")).toBe("new");
  expect(Object.keys(snapshot(p.root)).sort()).toEqual(["one", "run.sh", "two"]);
});

test("applying twice is fine, and a file at neither state is left alone", () => {
  using p = makeProject({ a: "old", b: "old" });
  const changes = [changeTo(p, "a", "new"), changeTo(p, "b", "new")];
  p.write("b", "by hand");
  for (let i = 0; i < 2; i++) expect(p.checkpoints.apply(changes)).toEqual({ skipped: ["b"] });
  expect([p.read("a"), p.read("b")]).toEqual(["new", "by hand"]);
});

test("undo removes the folders that it empties, but not those that were there empty", async () => {
  using p = makeProject();
  p.sh("mkdir by-edit by-command");
  const history = [p.edit("by-edit/new/a", "x"), p.edit("fresh/deep/a", "x")];
  await p.command("mkdir made");
  history.push(...(await p.command("touch by-command/a made/a")).changes);
  p.undo(history);
  expect(p.sh("find . -mindepth 1 -not -path './.loa*' | sort")).toBe("./by-command\n./by-edit\n");
});

test("a file that became a folder goes back, and the reverse", async () => {
  using p = makeProject({ file: "1", "folder/deep/a": "2" });
  const before = snapshot(p.root);
  p.undo((await p.command("rm -r file folder; mkdir -p file/empty; echo > file/a; echo > folder")).changes);
  expect(snapshot(p.root)).toEqual(before);
});

test("undoing a hard link that a command made leaves the other file alone", async () => {
  using p = makeProject({ a: "first", b: "second" });
  const before = snapshot(p.root);
  p.undo((await p.command("ln -f a b")).changes);
  expect(snapshot(p.root)).toEqual(before);
});

test("no change reaches outside the project or into .git", () => {
  using p = makeProject({ "../other/a": "theirs", ".git/config": "" });
  p.sh("ln -s ../other link");
  const before = snapshot(p.outside);
  const state = { hash: p.checkpoints.put(Buffer.from("theirs")), mode: fs.statSync(p.at("link/a")).mode };
  const paths = ["link/new", "link/deep/new", "../other/new", `${p.outside}/new`, ".git/hooks/x", ".loa/x", ""];
  const { skipped } = p.checkpoints.apply([
    ...paths.map((path) => ({ path, before: null, after: state })),
    { path: "link/a", before: state, after: null },
  ]);
  expect(skipped.sort()).toEqual(paths.sort());
  expect(snapshot(p.outside)).toEqual(before);
});

test("missing content stops an apply before it changes anything", () => {
  using p = makeProject({ a: "old" });
  const lost = { path: "b", before: null, after: { hash: "0".repeat(64), mode: 0o100644 } };
  expect(() => p.checkpoints.apply([changeTo(p, "a", "new"), lost])).toThrow("missing or damaged");
  expect(p.read("a")).toBe("old");
});

test.each(["plain", "linked", "new/file"])("with no room to write %s, the project stays as it was", (path) => {
  using p = makeProject({ plain: "old", linked: "old" });
  p.sh("ln linked twin");
  const before = snapshot(p.root);
  const script = applyScript(p, [changeTo(p, path, "x".repeat(4_000_000))]);
  const limited = ["bash", "-c", `trap '' XFSZ; ulimit -f 1000; exec "$0" -e "$1"`, process.execPath, script];
  expect(Bun.spawnSync(limited).stdout.toString()).toMatch(/is unchanged.*Make room/);
  expect(snapshot(p.root)).toEqual(before);
  expect(p.has("new")).toBe(false);
});

test("an apply that is killed halfway can be made again", async () => {
  const names = Array.from({ length: 80 }, (_, i) => `src/${i}`);
  using p = makeProject(Object.fromEntries(names.map((name) => [name, "old"])));
  for (const name of names.filter((_, i) => i % 2)) fs.linkSync(p.at(name), p.at(`../${name.slice(4)}`));
  const content = "new".repeat(100_000);
  const changes = names.map((name) => changeTo(p, name, content));
  const child = startScript(applyScript(p, changes));
  await eventually(() => p.read("src/0") !== "old");
  child.kill("SIGKILL");
  await child.exited;
  expect(p.checkpoints.apply(changes)).toEqual({ skipped: [] });
  expect(fs.readdirSync(p.at("src"))).toHaveLength(names.length);
  expect(names.every((name) => p.read(name) === content)).toBe(true);
}, 20_000);

test("a hard-linked file that a kill left half written is finished by the next apply", async () => {
  using p = makeProject({ one: "old".repeat(10) });
  p.sh("ln one two");
  const content = "new".repeat(10_000_000);
  const changes = [changeTo(p, "one", content)];
  const child = startScript(applyScript(p, changes));
  for (const until = Date.now() + 10_000; fs.statSync(p.at("one")).size === 30 && Date.now() < until; );
  child.kill("SIGKILL");
  await child.exited;
  expect(p.checkpoints.apply(changes)).toEqual({ skipped: [] });
  expect(p.read("two") === content).toBe(true);
  expect(fs.readdirSync(p.root).sort()).toEqual([".loa", "one", "two"]);
}, 20_000);

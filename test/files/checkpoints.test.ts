import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { Checkpoints } from "../../src/files/checkpoints.ts";
import { makeProject, snapshot } from "./project.ts";

const summary = ({ changes }) => changes.map((c) => `${c.before ? (c.after ? "~" : "-") : "+"}${c.path}`);

test("a command's deletions, edits and new files are found, and a person's earlier ones are not", async () => {
  using p = makeProject({ "go.mod": "module x", "main.go": "old", ".env": "KEY=1", same: "same" });
  await p.checkpoints.scan();
  p.write("mine", "by hand");
  const found = await p.command("rm go.mod .env; sed -i s/old/new/ main.go; mkdir gen; echo > gen/a.go; touch same");
  expect(summary(found)).toEqual(["-.env", "+gen/a.go", "-go.mod", "~main.go"]);
  expect(found.uncovered).toEqual([]);
  expect(await p.command("true")).toEqual({ changes: [], uncovered: [] });
});

test("rewrites of the same size are found, however quickly they follow and whatever their mtime", async () => {
  using p = makeProject({ a: "000" });
  await p.checkpoints.scan();
  let found = 0;
  for (let i = 100; i < 200; i++) {
    p.write("a", String(i));
    fs.utimesSync(p.at("a"), 1, 1);
    await p.checkpoints.scan(({ changes }) => {
      found += changes.length;
    });
  }
  expect(found).toBe(100);
});

test("changes that could not be recorded are found again, by another process too", async () => {
  using p = makeProject({ a: "old" });
  await p.checkpoints.scan();
  p.write("a", "new");
  const failing = p.checkpoints.scan(() => {
    throw new Error("journal is full");
  });
  await expect(failing).rejects.toThrow("journal is full");
  using reopened = new Checkpoints(p.root, p.store);
  const seen = [];
  await reopened.scan((found) => seen.push(summary(found)));
  await reopened.scan((found) => seen.push(summary(found)));
  expect(seen).toEqual([["~a"], []]);
});

test("files that become ignored, or stop being so, are neither deleted nor created", async () => {
  using p = makeProject({ "data/deep/rows.csv": "1", "local.cfg": "x", ".gitignore": "" });
  await Bun.sleep(15);
  const hide = await p.command("printf 'data/\\nlocal.cfg\\n' > .gitignore");
  const show = await p.command("rm .gitignore");
  expect([summary(hide), summary(show)]).toEqual([["~.gitignore"], ["-.gitignore"]]);
  expect([...hide.uncovered, ...show.uncovered]).toEqual([]);
});

test("a file that is changed and ignored by the same command can still be restored", async () => {
  using p = makeProject({ a: "old", "d/b": "old" });
  const before = snapshot(p.root);
  p.undo((await p.command("printf 'a\\nd\\n' > .gitignore; echo new > a; rm d/b")).changes);
  expect(snapshot(p.root)).toEqual(before);
});

test("undo keeps what was moved in from an ignored place or from outside", async () => {
  using p = makeProject({ ".gitignore": "data/", "data/rows.csv": "only copy", "../thesis": "only copy", a: "a" });
  await Bun.sleep(15);
  const found = await p.command("mv data public; mv ../thesis .; mv a b; echo more >> b");
  expect(found.uncovered).toEqual(["data/", "public/rows.csv", "thesis"]);
  p.undo(found.changes);
  expect(Object.keys(snapshot(p.root)).sort()).toEqual([".gitignore", "a", "public/rows.csv", "thesis"]);
});

test("what changed and cannot be restored is named, but caches are not", async () => {
  const huge = "x".repeat(8 * 2 ** 20 + 1);
  const files = { ".gitignore": "*.cfg\nbuild/", "a.cfg": "", "b.cfg": "", huge, grows: "x" };
  using p = makeProject({ ...files, "still-huge": huge });
  p.sh("touch \"$(printf 'caf\\351')\"");
  const found = await p.command("echo > a.cfg; mkdir build __pycache__; cat huge > grows; rm huge caf*");
  expect(found).toEqual({ changes: [], uncovered: ["a.cfg", "build/", "caf\ufffd", "grows", "huge"] });
});

test("a data set stops at the total cap and leaves room for code; unchanged files cost no space", async () => {
  const data = Array.from({ length: 40 }, (_, i) => [`data/${i}`, randomBytes(100_000)]);
  using p = makeProject({ ...Object.fromEntries(data), "src/a.ts": "code" }, { totalBytes: 1_000_000 });
  const size = () => {
    using db = new Database(`${p.store}/checkpoints.db`, { readonly: true });
    return db.query("pragma page_count").get().page_count * 4096;
  };
  await p.command("true");
  const first = size();
  for (let i = 0; i < 50; i++) await p.checkpoints.scan();
  expect(size()).toBe(first);
  expect(first).toBeLessThan(1_000_000);
  const found = await p.command("rm -r data src");
  expect(summary(found)).toContain("-src/a.ts");
  expect(found.changes.length + found.uncovered.length).toBe(41);
  expect(found.uncovered.length).toBeGreaterThan(30);
});

test("the first scan lets other work run, and that work can use the store", async () => {
  using p = makeProject(Object.fromEntries(Array.from({ length: 3000 }, (_, i) => [`many/${i}`, String(i)])));
  const scan = p.checkpoints.scan().then(() => "scan");
  const other = Bun.sleep(1).then(() => p.checkpoints.put(Buffer.from("x")) && "other");
  expect(await Promise.race([scan, other])).toBe("other");
  await scan;
});

test("the user's repository and nested ones stay untouched, and their files are covered", async () => {
  using p = makeProject({ a: "old", "nested/b": "old" });
  p.sh("git init -q; git init -q nested; git add a");
  const before = snapshot(p.root);
  p.undo((await p.command("echo new | tee a nested/b")).changes);
  expect(snapshot(p.root)).toEqual(before);
});

test("a pipe is refused at once", () => {
  using p = makeProject();
  p.sh("mkfifo pipe");
  expect(() => p.checkpoints.stateOf("pipe")).toThrow("not a regular file");
});

test("a damaged store, and one from a newer Loa, say so", () => {
  using p = makeProject({ "../broken/checkpoints.db": "not a database".repeat(100) });
  expect(() => new Checkpoints(p.root, `${p.outside}/broken`)).toThrow("move it aside");
  const hash = p.checkpoints.put(Buffer.from("content"));
  using db = new Database(`${p.store}/checkpoints.db`);
  db.run("update blobs set zstd = x'00'; pragma user_version = 99");
  expect(() => p.checkpoints.get(hash)).toThrow("damaged");
  expect(() => new Checkpoints(p.root, p.store)).toThrow("newer Loa");
});

test("read-only checkpoints read and remember, but save nothing", () => {
  using p = makeProject({ a: "unsaved" });
  const saved = p.checkpoints.put(Buffer.from("saved"));
  using reader = new Checkpoints(p.root, p.store, { readonly: true });
  const { hash } = reader.stateOf("a");
  expect([saved, hash].map((h) => Buffer.from(reader.get(h)).toString())).toEqual(["saved", "unsaved"]);
  expect(() => p.checkpoints.get(hash)).toThrow("missing");
  using none = new Checkpoints(p.root, p.at("absent"), { readonly: true });
  expect(none.stateOf("a").hash).toBe(hash);
  expect(p.has("absent")).toBe(false);
});

test.skipIf(process.getuid() === 0)("what cannot be read is named, and never taken for deleted or new", async () => {
  using p = makeProject({ file: "x", "closed/a": "x", "unenterable/a": "x" });
  const close = await p.command("chmod 0 file closed; chmod 444 unenterable");
  const open = await p.command("chmod 644 file; chmod 755 closed unenterable");
  expect([close.changes, open.changes]).toEqual([[], []]);
  expect(close.uncovered).toEqual(expect.arrayContaining(["closed/", "file", "unenterable/"]));
});

test("a scan that is cut short by disposal leaves its changes to the next", async () => {
  using p = makeProject();
  await p.checkpoints.scan();
  for (let i = 0; i < 3000; i++) p.write(`${i % 30}/${i}`, String(i));
  const early = new Checkpoints(p.root, p.store);
  const counts = [];
  const scan = early.scan(({ changes }) => counts.push(changes.length));
  await new Promise(setImmediate);
  early[Symbol.dispose]();
  await scan;
  await p.checkpoints.scan(({ changes }) => counts.push(changes.length));
  expect(counts).toEqual([3000]);
});

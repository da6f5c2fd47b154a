import { expect, test } from "bun:test";
import { calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met, patch, shell, stepIn } from "../support/replies.ts";

const FILES = {
  "a.txt": "one\ntwo\nthree\nfour\nfive\n",
  "go.mod": "module x\n",
  ".gitignore": "*.cfg\ndata/\n",
  "local.cfg": "x\n",
};

async function work(shop, ...replies) {
  using model = serveScript([calls(...replies, finish()), met()]);
  expect((await shop.run(model, "Work")).exit).toBe(0);
}

test("undo takes back edits and shell effects without git, after a preview, and redo takes the undo back", async () => {
  using shop = makeProject(FILES);
  await work(
    shop,
    shell("rm go.mod; sed -i s/one/ONE/ a.txt; mkdir gen; echo x > gen/new"),
    patch("local.cfg", "x", "y"),
  );
  const done = shop.tree();
  expect((await shop.loa(["undo", "--dry-run"])).stdout).toContain("would change 4 files");
  expect(shop.tree()).toEqual(done);
  await shop.loa(["undo"]);
  expect([shop.tree(), (await shop.loa(["tasks"])).stdout]).toEqual([FILES, expect.stringContaining("undone")]);
  await shop.loa(["redo"]);
  expect([shop.tree(), (await shop.loa(["tasks"])).stdout]).toEqual([done, expect.stringMatching(/1 {2}done/)]);
  expect((await shop.loa(["redo"])).exit).toBe(2);
});

test("undo merges around a person's later edits, and leaves git alone", async () => {
  using shop = makeProject(FILES);
  await work(shop, patch("a.txt", "one", "ONE"));
  shop.sh("sed -i s/five/FIVE/ a.txt; echo mine > notes.txt; git init -q .; git add notes.txt");
  const git = shop.sh("cat .git/index | md5sum");
  expect((await shop.loa(["undo"])).stdout).toContain("later edits kept");
  expect(shop.tree()).toEqual({ ...FILES, "a.txt": "one\ntwo\nthree\nfour\nFIVE\n", "notes.txt": "mine\n" });
  expect(shop.sh("cat .git/index | md5sum")).toBe(git);
});

test("a real conflict refuses the whole undo", async () => {
  using shop = makeProject(FILES);
  await work(shop, patch("a.txt", "one", "ONE"), create("b.txt", "b\n"));
  shop.sh("sed -i s/ONE/UNO/ a.txt");
  const before = shop.tree();
  expect(await shop.loa(["undo"])).toMatchObject({ exit: 1, stdout: expect.stringContaining("a.txt") });
  expect(shop.tree()).toEqual(before);
});

test("undo says what it cannot restore", async () => {
  using shop = makeProject(FILES);
  await work(shop, shell("echo changed >> local.cfg; echo x >> a.txt"));
  expect((await shop.loa(["undo"])).stdout).toMatch(/Not restored.*\n {2}local.cfg/);
});

test("undo keeps a file that a person saved while a check ran", async () => {
  using shop = makeProject(FILES);
  await Bun.write(`${shop.home}/check.sh`, "grep -q ONE a.txt && echo mine >> go.mod");
  using model = serveScript([calls(patch("a.txt", "one", "ONE"), finish())]);
  await shop.run(model, "Work", "--check", "sh ~/check.sh");
  expect((await shop.loa(["undo"])).stdout).toMatch(/Left as they are.*\n {2}go.mod/);
  expect(shop.tree()).toEqual({ ...FILES, "go.mod": "module x\nmine\n" });
});

test("one step is undone alone, and resume does it again", async () => {
  const steps = ["a", "b"].map((id) => ({ id, goal: "Make it", check: `test -f ${id}` }));
  using shop = makeProject({ "plan.yaml": JSON.stringify({ goal: "Make", steps }) });
  using model = serveScript((body) => calls(create(stepIn(body), "x"), finish()));
  await shop.run(model, "--plan", "plan.yaml");
  await shop.loa(["undo", "--step", "a"]);
  expect([shop.has("a"), shop.has("b")]).toEqual([false, true]);
  expect([(await shop.loa(["resume"], { model })).exit, model.requests.map(stepIn)]).toEqual([0, ["a", "b", "a"]]);
});

test("undo keeps a file that a person made while a check ran, and removes one that each check writes", async () => {
  using shop = makeProject(FILES);
  await Bun.write(
    `${shop.home}/check.sh`,
    "echo same > report.txt; sleep 0.05; grep -q ONE a.txt && echo mine > notes.txt",
  );
  using model = serveScript([calls(patch("a.txt", "one", "ONE"), finish())]);
  await shop.run(model, "Work", "--check", "sh ~/check.sh");
  expect((await shop.loa(["undo"])).stdout).toMatch(/Left as they are.*\n {2}notes.txt/);
  expect(shop.tree()).toEqual({ ...FILES, "notes.txt": "mine\n" });
});

test("a by-product that has changed again does not refuse the undo", async () => {
  using shop = makeProject(FILES);
  using model = serveScript([calls(patch("a.txt", "one", "ONE"), finish())]);
  await shop.run(model, "Work", "--check", "date +%N > report.txt; grep -q ONE a.txt");
  shop.write("report.txt", "from a later run\n");
  expect([(await shop.loa(["undo"])).exit, shop.read("a.txt")]).toEqual([0, FILES["a.txt"]]);
});

test("undo names what changed while a background job ran", async () => {
  using shop = makeProject(FILES);
  using model = serveScript([
    shell("(sleep 0.4; echo gone > go.mod) &"),
    { ...calls(patch("a.txt", "one", "ONE"), finish()), delayMs: 900 },
    met(),
  ]);
  await shop.run(model, "Work");
  expect((await shop.loa(["undo"])).stdout).toMatch(/Not restored.*\n {2}go.mod\n$/);
});

test("what a rollback changed is not laid to a background job", async () => {
  const plan = { goal: "Work", steps: [{ id: "a", goal: "Make a", check: "sh -c 'test -f a'" }] };
  using shop = makeProject({ ...FILES, "plan.yaml": JSON.stringify(plan) });
  using model = serveScript([
    shell("sleep 30 &"),
    calls(create("junk", "x"), patch("a.txt", "one", "ONE"), finish()),
    finish(),
    calls(create("a", "x"), finish()),
    met(),
  ]);
  const { events } = await shop.run(model, "--plan", "plan.yaml");
  expect(events.map(({ type }) => type)).toContain("attempt_dropped");
  expect((await shop.loa(["undo"])).stdout).not.toContain("Not restored");
});

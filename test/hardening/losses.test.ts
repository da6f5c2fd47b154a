/** Quiet ways to lose a person's work, to claim a proof or to show a secret. */
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject, until } from "../support/project.ts";
import { create, finish, met, patch, promptOf, shell } from "../support/replies.ts";
import { read } from "../tools/results.ts";

/** A model that sends these replies and then finishes, with an evaluator that accepts anything. */
const serve = (...replies) =>
  serveScript((body) => {
    const reply = body.response_format ? met() : (replies.shift() ?? finish());
    return typeof reply === "function" ? reply() : reply;
  });

test("a symbol that a person changed since it was read is not replaced, and any other is", async () => {
  const code = (first: string, second: string) => `def f():\n    ${first}\n\ndef g():\n    ${second}\n`;
  const replace = (at: string, body: string) =>
    call("patch_file", { edits: `@@ a.py ${at}\ndef ${at}():\n    ${body}` });
  using shop = makeProject({ "a.py": code("one()", "two()") });
  using model = serve(read("a.py"), shell("sed -i s/two/too/ a.py"), () => {
    shop.write("a.py", code("one(mine)", "too()"));
    return calls(replace("g", "four()"), replace("f", "three()"));
  });
  await shop.run(model, "Edit them");
  expect(shop.read("a.py")).toBe(code("one(mine)", "four()"));
  expect(promptOf(model.requests[3])).toContain("f changed after you saw that");
});

test("undo brings back an ignored file that a command moved over another", async () => {
  using shop = makeProject({ ".gitignore": "*.cfg\n", "local.cfg": "the only copy\n", "a.txt": "a\n" });
  const start = shop.tree();
  using model = serve(shell("mv local.cfg a.txt"));
  await shop.run(model, "Move it");
  expect(shop.has("local.cfg")).toBe(false);
  await shop.loa(["undo"]);
  expect(shop.tree()).toEqual(start);
});

test("undo names a repository that a command moved, and not one that it only used", async () => {
  using shop = makeProject({
    "lib/.git/HEAD": "x\n",
    "lib/a": "a\n",
    "app/.git/HEAD": "x\n",
    "tidy.sh": "mv lib old; touch app/.git/index app/b",
  });
  using model = serve(shell("sh tidy.sh"));
  await shop.run(model, "Tidy up");
  const { stdout } = await shop.loa(["undo"]);
  expect(stdout).toMatch(/Not restored.*\n {2}lib\/\.git\/\n {2}old\/\.git\/\n/);
  expect(stdout).not.toContain("app/.git");
});

test("a check proves nothing about work that changed while it ran", async () => {
  using shop = makeProject({ "a.txt": "1\n" });
  using model = serve(patch("a.txt", "1", "2"));
  const { result } = await shop.run(
    model,
    "Make it 2",
    "--mode",
    "fast",
    "--check",
    "grep -q 2 a.txt && echo 1 > a.txt",
  );
  expect(result.criteria).toMatchObject([{ status: "unmet" }]);
});

test("nor about work that changed while the evaluator read it", async () => {
  const plan =
    "goal: Two\ncriteria: [{ text: Two, check: grep -q 2 a.txt }, { text: Neat }]\nsteps: [{ id: two, goal: Two, check: grep -q 2 a.txt }]";
  using shop = makeProject({ "a.txt": "1\n", "plan.yaml": plan });
  using model = serveScript((body, index) => {
    if (!body.response_format) return index === 0 ? patch("a.txt", "1", "2") : finish();
    shop.write("a.txt", "1\n");
    return met();
  });
  const { result } = await shop.run(model, "--plan", "plan.yaml");
  expect([result.status, result.criteria[0].status]).toEqual(["not_done", "unmet"]);
});

test("a file that a person saved long after a crash is theirs, though the command named it", async () => {
  using shop = makeProject({ "a.txt": "a\n", "b.txt": "b\n" });
  using model = serve(shell("echo x | tee a.txt b.txt; touch ../ran; sleep 1"));
  const { child, ended } = shop.spawn(["run", "--yes", "Fill them"], { model });
  await until(() => shop.has("../ran"));
  child.kill("SIGKILL");
  await ended;
  await Bun.sleep(2100);
  shop.write("a.txt", "mine\n");
  const { stdout } = await shop.loa(["undo"], { env: { LOA_COMMAND_TIMEOUT_SECONDS: "2" } });
  expect(shop.tree()).toEqual({ "a.txt": "mine\n", "b.txt": "b\n" });
  expect(stdout).toMatch(/Not restored.*\n {2}a\.txt/);
});

test.each([
  ["test -f saved.snap || { touch saved.snap; false; }", "judged"],
  ["touch saved.snap; test -f b.txt", "proved"],
])("what a check's first run leaves behind is no proof: %s", async (check, status) => {
  using shop = makeProject();
  using model = serve(create("b.txt", "b\n"));
  const { result } = await shop.run(model, "Mend it", "--check", check);
  expect(result.criteria).toMatchObject([{ status }]);
});

test("no secret is read through a link, from a nested repository or in a line that is cut", async () => {
  const key = "Zq8fK2mPx91LwVt73HcRbN45yDs6";
  using shop = makeProject({
    "envs/local": `API_TOKEN=${key}\nPIN=7391\n`,
    "lib/.git/config": "url = https://me:hunter2@example.test\n",
    "a.py": `x = "${". ".repeat(68)}${key}"\n`,
    "b.txt": `${". ".repeat(490)}${key}\nb\n`,
  });
  shop.sh("ln -s envs/local .env");
  const rewrite = call("rewrite_code", { pattern: "^x", replacement: "y", regex: true, paths: ["a.py"] });
  using model = serve(calls(read(".env"), read("lib/.git/config"), read("b.txt"), rewrite));
  await shop.run(model, "Zzz");
  expect(promptOf(model.requests[1])).toContain("rewrote 1");
  expect(promptOf(model.requests[1])).not.toMatch(/PIN=|hunter2|Zq8f/);
});

test("a new task whose first record is damaged is not deleted as old", async () => {
  using shop = makeProject();
  using model = serve(say("Nothing is here."));
  await shop.run(model, "What is here?");
  using journal = new Database(`${shop.root}/.loa/journal.db`);
  journal.run("update events set body = '{' where type = 'task_started'");
  expect((await shop.loa(["delete", "--older-than", "30"])).stdout).toContain("Deleted 0 tasks");
});

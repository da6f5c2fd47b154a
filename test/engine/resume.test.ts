import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { loadSettings } from "../../src/config/settings.ts";
import { Project } from "../../src/engine/project.ts";
import { verify } from "../../src/engine/record/replay.ts";
import { runTask } from "../../src/engine/run-task.ts";
import { createTask, openTask } from "../../src/engine/tasks.ts";
import { Endpoint } from "../../src/model/endpoint.ts";
import { freshUser } from "../config/fresh-user.ts";
import { calls, serveScript } from "../support/model-server.ts";
import { makeProject, until } from "../support/project.ts";
import { create, finish, lastOf, met, patch, promptOf, shell, stepIn } from "../support/replies.ts";

freshUser();

const CHECK = ["--check", "grep -q new a.txt"];
const FIX = calls(patch("a.txt", "old", "new"), finish());

test("after kill -9 inside a command, it is not run again, the model is told, and undo still knows its effect", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([shell("echo ran >> log.txt; sleep 100"), FIX]);
  const { child, ended } = shop.spawn(["run", "--yes", "Renew", ...CHECK], { model });
  await until(() => shop.has("log.txt"));
  child.kill("SIGKILL");
  await ended;
  shop.write("mine.txt", "mine\n");
  expect((await shop.loa(["tasks"])).stdout).toContain("interrupted");

  expect((await shop.loa(["resume", "--yes"], { model })).exit).toBe(0);
  expect([shop.read("log.txt"), lastOf(model.requests[1])]).toEqual([
    "ran\n",
    expect.stringContaining("outcome unknown"),
  ]);
  await shop.loa(["undo"]);
  expect(shop.tree()).toEqual({ "a.txt": "old\n", "mine.txt": "mine\n" });
});

test("a task whose server fails keeps its work, and resumes on another", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using broken = serveScript([shell("echo ran >> log.txt"), { status: 401, error: "Bad key" }]);
  expect(await shop.run(broken, "Renew", ...CHECK)).toMatchObject({ exit: 2, result: { status: "error" } });
  using model = serveScript([FIX]);
  expect([(await shop.loa(["resume"], { model })).exit, shop.read("log.txt")]).toEqual([0, "ran\n"]);
});

const PLAN = {
  goal: "Grow the files",
  criteria: [{ text: "Grown", check: "test -f last" }, { text: "Tidy" }],
  steps: [
    { id: "first", goal: "Append", needs: [], check: "grep -q more a.txt" },
    { id: "each", goal: "Renew {file}", needs: ["first"], for_each: "src/*", check: "grep -q new {file}" },
    { id: "last", goal: "Make last", needs: ["each"], check: "test -f last" },
  ],
};

/** Answers from the request alone. None of its effects is harmless to repeat, and its last step is rolled back once. */
function player(body) {
  const [step, prompt] = [stepIn(body), promptOf(body)];
  if (body.response_format) return met();
  if (step === "first") {
    if (body.messages.length === 2)
      return calls(patch("a.txt", "start", "start more"), shell("echo once >> a.txt"), finish());
    return calls(shell("grep -q once a.txt || echo once >> a.txt"), finish());
  }
  if (step !== "last") return calls(patch(step.slice("each:".length), "old", "old new"), finish());
  if (prompt.includes("rolled back")) return calls(create("last", "x"), finish());
  return body.messages.length === 2 ? calls(patch("a.txt", "start", "wrong start"), finish()) : finish();
}

/** Runs the plan in this process. After `dieAfter` events every write to the journal fails, as if it had been killed. */
async function play(model, dieAfter) {
  using shop = makeProject({ "a.txt": "start\n", "src/x": "old\n", "src/y": "old\n" });
  const { settings } = loadSettings(shop.root, { base_url: model.url, embedding_model: "none" });
  const run = (project, log) => runTask(project, log, new Endpoint(settings), { person: "yes" });
  {
    using project = Project.open(shop.root, settings);
    const log = createTask(project, { request: PLAN.goal, plan: PLAN });
    const { journal } = project;
    const append = journal.append.bind(journal);
    journal.append = (stream, event) => {
      if (journal.head(stream).seq >= dieAfter) throw new Error("killed");
      append(stream, event);
    };
    await run(project, log).catch((error) => expect(error.message).toBe("killed"));
  }
  using project = Project.open(shop.root, settings);
  const log = openTask(project);
  if (log.task.status !== "done") await run(project, log);
  return {
    files: shop.tree(),
    status: log.task.status,
    faults: verify(project.journal, "1").faults,
    events: log.task.seq,
  };
}

test("a crash after any journal event resumes to the same files", async () => {
  using model = serveScript(player, { keepRequests: false });
  const { events, ...whole } = await play(model, Infinity);
  const files = { "a.txt": "start more\nonce\n", last: "x", "src/x": "old new\n", "src/y": "old new\n" };
  expect(whole).toEqual({ files, status: "done", faults: [] });
  const every = Array.from({ length: events - 2 }, (_, index) => [index + 2]);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 2, max: events }), async (dieAfter) =>
      expect(await play(model, dieAfter)).toMatchObject(whole),
    ),
    { seed: 1, examples: every, numRuns: every.length, endOnFailure: true },
  );
}, 120_000);

test("a task with a damaged record is shown and not resumed, and new tasks run", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([shell("echo ran >> log.txt"), { status: 401 }, FIX]);
  await shop.run(model, "Renew", ...CHECK);
  using db = new Database(`${shop.root}/.loa/journal.db`);
  db.run("update events set body = '{' where type in ('command_ended', 'call_finished')");
  expect(await shop.loa(["resume", "--yes"], { model })).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(/Event \d+ of task 1 is damaged/),
  });
  expect([
    shop.read("log.txt"),
    (await shop.loa(["log"])).exit,
    (await shop.run(model, "Renew", ...CHECK)).exit,
  ]).toEqual(["ran\n", 0, 0]);
});

test("a pause does not outlive the process that it was meant for", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([{ breaks: "hang" }, FIX]);
  const { child, ended } = shop.spawn(["run", "Renew", ...CHECK], { model });
  await until(() => model.requests.length > 0);
  await shop.loa(["pause"]);
  child.kill("SIGKILL");
  await ended;
  expect((await shop.loa(["resume"], { model })).exit).toBe(0);
});

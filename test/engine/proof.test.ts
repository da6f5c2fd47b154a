/** Ways in which a task could come to look proved, or done, without being so. */
import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { LOA, makeProject } from "../support/project.ts";
import { create, finish, met, patch, promptOf, shell, stepIn, unmet } from "../support/replies.ts";

const CHECK = ["--check", "grep -q new a.txt"];
const FIX = calls(patch("a.txt", "old", "new"), finish());
const judging = (reply) => (body, index) => (body.response_format ? met() : reply(body, index));

test.each([
  ["runs itself", calls(shell("echo true > check.sh"), finish())],
  ["has Loa run", finish()],
])("a change to the check that the model names as its tests, and %s, proves nothing", async (_, next) => {
  using shop = makeProject({ "check.sh": "test -f x" });
  const named = call("finish", { summary: "Done.", tests: "echo true > check.sh" });
  const first = next.calls.length > 1 ? named : calls(create("x", "x"), named);
  using model = serveScript(judging((_, index) => (index === 0 ? first : next)));
  const { result } = await shop.run(model, "Work", "--check", "sh check.sh");
  expect([result.criteria[0].status, promptOf(model.requests.at(-1))]).toEqual([
    "judged",
    expect.stringContaining("Look closely at check.sh"),
  ]);
});

test("a check is run again when the project's tests have changed what it passed on", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript(() => FIX);
  const { exit } = await shop.run(model, "Renew", ...CHECK, "--checks", "echo old > a.txt", "--mode", "fast");
  expect(exit).toBe(1);
});

test("an audit does not outlast its run", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([FIX, { status: 401 }]);
  const pausing = `grep -q new a.txt && ${LOA} pause`;
  expect((await shop.run(model, "Renew", "--check", pausing)).result.status).toBe("paused");
  shop.write("a.txt", "old again\n");
  expect((await shop.loa(["resume", "--json"], { model })).result.criteria[0].status).toBe("unmet");
});

test("after the undo of work that a plan took over, the task is not done until it is audited again", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const plan = call("update_plan", { steps: [{ id: "b", goal: "Make b", check: "test -f b" }] });
  using model = serveScript([calls(patch("a.txt", "old", "new"), plan), calls(create("b", "x"), finish()), FIX]);
  await shop.run(model, "Renew", ...CHECK);
  await shop.loa(["undo", "--step", "main"]);
  expect((await shop.loa(["tasks"])).stdout).toContain("not done");
  expect([(await shop.loa(["resume"], { model })).exit, shop.read("a.txt")]).toEqual([0, "new\n"]);
});

test("a step cannot drop its own check without approval", async () => {
  const steps = ["a", "b"].map((id) => ({ id, goal: "Make it", check: `test -f ${id}` }));
  using shop = makeProject({ "plan.yaml": JSON.stringify({ goal: "Make", criteria: ["Made"], steps }) });
  using model = serveScript([call("update_plan", { remove: ["a"] })]);
  expect(await shop.loa(["run", "--plan", "plan.yaml"], { model })).toMatchObject({
    exit: 3,
    stdout: expect.stringContaining("proposes a plan"),
  });
});

test("what a copy of the project lacks is no failure to prove by", async () => {
  using shop = makeProject({ "a.txt": "old\n", ".git/HEAD": "" });
  const plan = call("update_plan", {
    criteria: [{ text: "In git", check: "test -d .git" }],
    steps: [{ id: "b", goal: "Make b", check: "test -f b" }],
  });
  using model = serveScript([calls(patch("a.txt", "old", "new"), plan), calls(create("b", "x"), finish()), met()]);
  const { result } = await shop.run(model, "Renew", ...CHECK);
  expect(result.criteria.map(({ status }) => status)).toEqual(["proved", "judged"]);
});

test("a for_each with a new check does its finished files again", async () => {
  const steps = [{ id: "e", for_each: "src/*", goal: "Renew {file}", check: "grep -q new {file}" }];
  using shop = makeProject({
    "src/x": "old\n",
    "src/y": "old\n",
    "plan.yaml": JSON.stringify({ goal: "Renew", steps }),
  });
  using model = serveScript((body) =>
    stepIn(body) === "e:src/x" ? calls(patch("src/x", "old", "new"), finish()) : finish(),
  );
  await shop.run(model, "--plan", "plan.yaml");
  await shop.loa(["plan", "change", "e", "--check", "grep -q best {file}"]);
  using better = serveScript(judging((body) => calls(shell(`echo best >> ${stepIn(body).slice(2)}`), finish())));
  await shop.loa(["resume", "--yes"], { model: better });
  expect(better.requests.map(stepIn).filter(Boolean)).toEqual(["e:src/x", "e:src/y"]);
});

test("tests that still fail are in the report of a task that is done", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([FIX, met()]);
  const { exit, stdout } = await shop.loa(["run", "Renew", ...CHECK, "--checks", "echo long broken; false"], { model });
  expect([exit, stdout]).toEqual([0, expect.stringContaining("it still fails, and names no test")]);
});

test("a mistyped check does not cost the work", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([FIX, finish()]);
  const { exit, result } = await shop.run(model, "Renew", "--check", "nmp test");
  expect([exit, result.changed, result.reason]).toEqual([
    1,
    ["a.txt"],
    expect.stringContaining("nmp: command not found"),
  ]);
});

test("an answer beside an artifact is judged too, and no secret reaches the evaluator through a flag", async () => {
  using shop = makeProject({
    ".env": "TOKEN=s3cr3t-m4rk3r-77\n",
    "test_a.py": 'def test_a():\n    assert key() == "s3cr3t-m4rk3r-77"\n',
  });
  using model = serveScript([
    calls(create("artifact:n.md", "notes"), finish("THE ANSWER")),
    met(),
    calls(patch("test_a.py", "key() ==", "key() !="), finish()),
    met(),
  ]);
  await shop.run(model, "Where?", "--check", "true");
  await shop.run(model, "Change it", "--check", "true");
  expect([promptOf(model.requests[1]), promptOf(model.requests[3])]).toEqual(
    [/\+notes[\s\S]*THE ANSWER/, /Look closely/].map(expect.stringMatching),
  );
  expect(JSON.stringify(model.requests)).not.toContain("m4rk");
});

test.each([
  [
    "rewords its own goal",
    (body, index) => call("update_plan", { steps: [{ id: stepIn(body) ?? "a", goal: `Goal ${index}` }] }),
  ],
  [
    "plans anew after every audit",
    (body, index) =>
      stepIn(body)
        ? calls(create(`f${index}`, "x"), finish())
        : call("update_plan", { steps: [{ id: `s${index}`, goal: "More", check: "ls f*" }] }),
  ],
  ["is refused by the evaluator in ever new words", () => calls(shell("date +%N > x"), finish())],
])("a model that %s comes to an end", async (_, reply) => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript(
    (body, index) =>
      body.response_format ? (stepIn(body) || index % 2 ? met() : unmet(`No ${index}`)) : reply(body, index),
    { keepRequests: false },
  );
  const { result } = await shop.run(model, "Renew", ...CHECK, "--max-calls", "150");
  expect(result.status).toBe("not_done");
});

test("the findings of many failing criteria fit a small window", async () => {
  const criteria = Array.from({ length: 10 }, (_, i) => ({
    text: `C${i}`,
    check: `test -f z || { seq -f 'failure ${i} %g' 400; false; }`,
  }));
  using shop = makeProject({
    "plan.yaml": JSON.stringify({ goal: "Make", criteria, steps: [{ id: "a", goal: "Make a", check: "test -f a" }] }),
  });
  using model = serveScript([calls(create("a", "x"), finish()), calls(create("z", "x"), finish())], { window: 8192 });
  expect((await shop.run(model, "--plan", "plan.yaml")).exit).toBe(0);
});

test("a check that failed only for want of a new test proves nothing, however much else it printed", async () => {
  const verify = "seq 3000; test -f tests/test_new.py || { echo test_new is absent; seq 3000; exit 1; }";
  using shop = makeProject({ "verify.sh": verify });
  using model = serveScript([calls(create("tests/test_new.py", "\n"), finish()), met()]);
  const { result } = await shop.run(model, "Test it", "--check", "sh verify.sh");
  expect(result.criteria[0].status).toBe("judged");
});

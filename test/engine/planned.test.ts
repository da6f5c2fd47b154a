import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met, patch, promptOf, shell, stepIn } from "../support/replies.ts";

const step = (id, needs = [], more = {}) => ({ id, goal: `Make ${id}`, needs, check: `test -f ${id}`, ...more });
const DIAMOND = [step("a"), step("b", ["a"]), step("c", ["a"]), step("d", ["b", "c"])];
const planFile = (steps, criteria = [{ text: "All exist", check: `ls ${steps.map(({ id }) => id).join(" ")}` }]) => ({
  "plan.yaml": Bun.YAML.stringify({ goal: "Make the files", criteria, steps }, null, 2),
});
const maker = (body) => calls(create(stepIn(body), "made\n"), finish(`RESULT-${stepIn(body)}`));

test("four steps from a file cost four calls, and each gets the results that it needs and no others", async () => {
  using shop = makeProject(planFile(DIAMOND));
  using model = serveScript(maker);
  const { exit, result } = await shop.run(model, "--plan", "plan.yaml");
  expect([exit, result.criteria[0].status, result.changed]).toEqual([0, "proved", ["a", "b", "c", "d"]]);
  expect(model.requests.map((body) => promptOf(body).match(/RESULT-\w/g))).toEqual([
    null,
    ["RESULT-a"],
    ["RESULT-a"],
    ["RESULT-b", "RESULT-c"],
  ]);
});

test("planning changes nothing, and its plan can be written out and run again", async () => {
  using shop = makeProject({ "keep.txt": "kept\n" });
  const plan = call("update_plan", { criteria: [{ text: "d exists", check: "test -f d" }], steps: DIAMOND });
  const tries = calls(create("early", "x"), shell("echo x > keep.txt"), shell("cat keep.txt"));
  using model = serveScript((body, index) => [tries, plan][index] ?? maker(body));
  const { exit, result } = await shop.run(model, "Make four files", "--mode", "planned");
  expect([exit, result.usage.calls, result.changed, lastOf(model.requests[1])]).toEqual([
    0,
    6,
    ["a", "b", "c", "d"],
    "kept\n[exit 0]",
  ]);

  using again = makeProject({ "plan.yaml": (await shop.loa(["plan"])).stdout });
  using second = serveScript(maker);
  expect((await again.run(second, "--plan", "plan.yaml")).result).toMatchObject({
    status: "done",
    usage: { calls: 4 },
  });
});

test("a person sends a plan back, then edits the next one in their editor", async () => {
  using shop = makeProject();
  const plan = call("update_plan", { criteria: [{ text: "a exists", check: "test -f a" }], steps: [step("a")] });
  using model = serveScript((body, index) => (index < 2 ? plan : maker(body)));
  const first = await shop.loa(["run", "Make files", "--mode", "planned"], { model });
  expect([first.exit, first.stdout]).toEqual([3, expect.stringContaining("$ test -f a")]);
  await shop.loa(["answer", "Think of b too"]);
  expect((await shop.loa(["resume"], { model })).exit).toBe(3);
  expect(promptOf(model.requests[1]).match(/Think of b too/g)).toHaveLength(1);

  const EDITOR = "printf '  - id: b\\n    goal: Make b\\n    check: test -f b\\n' >>";
  expect((await shop.loa(["plan", "edit"], { env: { EDITOR } })).exit).toBe(0);
  expect((await shop.loa(["resume"], { model })).exit).toBe(0);
  expect(Object.keys(shop.tree())).toEqual(["a", "b"]);
});

test("Auto grows into a plan when the model makes one, and keeps the work so far", async () => {
  using shop = makeProject();
  const grow = calls(create("first", "x"), call("update_plan", { steps: [step("a", ["main"]), step("b", ["a"])] }));
  using model = serveScript((body, index) => (index === 0 ? grow : maker(body)));
  const { result } = await shop.run(model, "Make files", "--check", "ls first a b");
  expect([result.status, result.criteria[0].status, result.changed]).toEqual(["done", "proved", ["a", "b", "first"]]);
  expect(promptOf(model.requests[1])).toContain("is kept has changed: first");
});

test("Auto grows into a plan when its step outgrows its turns", async () => {
  using shop = makeProject();
  const script = [create("one", "x"), create("two", "x"), call("update_plan", { steps: [step("a")] }), maker];
  using model = serveScript(script);
  const { result } = await shop.run(model, "Make files", "--check", "ls one two a", "--max-execution-loops", "2");
  model.assertFinished();
  expect(result.status).toBe("done");
});

test("the model edits the running graph, and a faulty edit comes back as a result", async () => {
  using shop = makeProject(
    planFile([step("a"), step("b", ["a"]), step("c", ["b"])], [{ text: "c exists", check: "test -f c" }]),
  );
  const faulty = [
    { steps: [{ id: "b", needs: ["c"] }] },
    { steps: [step("x", ["nowhere"])] },
    { steps: [step("x"), step("x")] },
    { steps: [{ id: "x", goal: "Each", for_each: "none/*.ts" }] },
    { steps: [{ id: "a", check: "true" }] },
    { criteria: [{ text: "Anything" }] },
  ];
  const split = { steps: [step("b1", [], { replaces: ["b"] }), step("b2", ["b1"], { replaces: ["b"] })] };
  using model = serveScript((body, index) =>
    index === 0 ? calls(...[...faulty, split].map((edit) => call("update_plan", edit))) : maker(body),
  );
  const { exit } = await shop.run(model, "--plan", "plan.yaml");
  const results = model.requests[1].messages.slice(-7).map(({ content }) => content);
  expect(results).toEqual(
    [/cycle/, /unknown/, /duplicate/, /matches no file/, /is fixed/, /are fixed/, /is approved/].map(
      expect.stringMatching,
    ),
  );
  expect([exit, model.requests.map(stepIn)]).toEqual([0, ["a", "a", "b1", "b2", "c"]]);
});

test("a person edits the graph from another terminal while it runs", async () => {
  using shop = makeProject(
    planFile(
      ["a", "b", "c", "d", "e", "f"].map((id) => step(id)),
      [{ text: "a exists", check: "test -f a" }],
    ),
  );
  const said = [];
  using model = serveScript(async (body, index) => {
    const edits =
      index === 0
        ? ["remove b", "merge c d", "split e One Two", "add g Last --needs a", "reorder g f", "rewire f g"]
        : index === 1
          ? ["remove a", "rewire g f"]
          : [];
    for (const edit of edits) said.push(await shop.loa(["plan", ...edit.split(" ")]));
    if (body.response_format) return met();
    return calls(
      shell(`touch ${stepIn(body).replace("-", " ")} ${stepIn(body)}`.replace("e 1", "").replace("e 2", "e")),
      finish(),
    );
  });
  const { exit } = await shop.run(model, "--plan", "plan.yaml");
  expect(said.map(({ exit }) => exit)).toEqual([0, 0, 0, 0, 0, 0, 2, 2]);
  expect(said.slice(-2).map(({ stderr }) => stderr)).toEqual([/is finished/, /cycle/].map(expect.stringMatching));
  expect([exit, model.requests.map(stepIn).filter(Boolean)]).toEqual([0, ["a", "c-d", "e-1", "e-2", "g", "f"]]);
});

test("the same failure twice rolls the step back, and it starts afresh with the lesson", async () => {
  using shop = makeProject({ ...planFile([step("a"), step("b", ["a"])]), "code.txt": "good\n" });
  const script = [maker, calls(patch("code.txt", "good", "bad"), shell("touch junk"), finish()), finish(), maker];
  using model = serveScript(script);
  const { result } = await shop.run(model, "--plan", "plan.yaml");
  const fresh = model.requests[3];
  expect([result.status, result.changed, shop.read("code.txt")]).toEqual(["done", ["a", "b"], "good\n"]);
  expect([fresh.messages.length, promptOf(fresh)]).toEqual([
    2,
    expect.stringMatching(/rolled back[\s\S]*`test -f b` fails[\s\S]*new hypothesis/),
  ]);

  await shop.loa(["redo", "--step", "b"]);
  expect([shop.read("code.txt"), shop.has("junk")]).toEqual(["bad\n", true]);
});

test("a rollback keeps and names what a person saved while a command ran", async () => {
  using shop = makeProject({ ...planFile([step("a")]), "mine.txt": "old\n" });
  await Bun.write(`${shop.home}/person.sh`, "echo new > mine.txt");
  using model = serveScript([calls(shell("ls; sh ~/person.sh; touch junk"), finish()), finish(), maker]);
  const { events } = await shop.run(model, "--plan", "plan.yaml");
  expect([shop.read("mine.txt"), shop.has("junk")]).toEqual(["new\n", false]);
  expect(events.find(({ type }) => type === "warned").text).toContain("mine.txt");
});

test("a step that keeps failing is replanned", async () => {
  using shop = makeProject(planFile([step("a"), step("b", ["a"])], [{ text: "b exists", check: "test -f b" }]));
  const replan = call("update_plan", { steps: [step("other")] });
  const failures = Array.from({ length: 5 }, () => finish());
  using model = serveScript([...failures, replan, maker, maker]);
  const { result } = await shop.run(model, "--plan", "plan.yaml");
  model.assertFinished();
  expect([result.status, result.changed]).toEqual(["done", ["b", "other"]]);
});

test("a failed step blocks only what depends on it, and resume tries it again", async () => {
  using shop = makeProject(planFile(DIAMOND));
  using model = serveScript((body) =>
    ["a", "c"].includes(stepIn(body)) ? maker(body) : calls(create("junk", "x"), finish()),
  );
  const { exit, stdout } = await shop.loa(["run", "--yes", "--plan", "plan.yaml"], { model });
  expect([exit, Object.keys(shop.tree())]).toEqual([1, ["a", "c", "plan.yaml"]]);
  expect(stdout).toMatch(/Steps failed: b\nSteps blocked: d/);

  using better = serveScript(maker);
  expect((await shop.loa(["resume"], { model: better })).exit).toBe(0);
  expect(better.requests.map(stepIn)).toEqual(["b", "d"]);
});

test("a final audit that fails sends the work back", async () => {
  using shop = makeProject(planFile([step("a")], [{ text: "z exists", check: "test -f z" }]));
  using model = serveScript([maker, calls(create("z", "x"), finish())]);
  const { result } = await shop.run(model, "--plan", "plan.yaml");
  expect([result.status, result.criteria[0].status]).toEqual(["done", "proved"]);
  expect(promptOf(model.requests[1])).toContain("`test -f z` fails");
});

test("a step cannot edit outside its scope, and hands an artifact on", async () => {
  using shop = makeProject(planFile([step("a", [], { scope: ["a"] }), step("b", ["a"])]));
  const script = [
    calls(create("b", "x"), create("artifact:notes.md", "NOTED\n")),
    maker,
    call("read_file", { path: "artifact:notes.md" }),
    maker,
  ];
  using model = serveScript(script);
  const { result } = await shop.run(model, "--plan", "plan.yaml");
  expect(promptOf(model.requests[1])).toContain("outside this step's scope");
  expect(promptOf(model.requests[2])).toContain("Artifacts: artifact:notes.md");
  expect([lastOf(model.requests[3]), shop.read(".loa/artifacts/1/notes.md"), result.changed]).toEqual([
    "1|NOTED",
    "NOTED\n",
    ["a", "b"],
  ]);
});

const NAMES = [
  "src/a.txt",
  "src/with space.txt",
  "src/$(touch owned).txt",
  'src/it\'s "x".txt',
  "src/订单.txt",
  "src/z.txt",
];
const batch = () => ({
  ...Object.fromEntries(NAMES.map((name) => [name, "old\n"])),
  ...planFile(
    [{ id: "each", for_each: "src/*.txt", goal: "Renew {file}", check: "! grep old {file}" }],
    [{ text: "None is old", check: "! grep -r old src" }],
  ),
});
const renew = (body) => calls(patch(stepIn(body).slice("each:".length), "old", "new"), finish());

test("for_each runs files side by side, whatever their names", async () => {
  using shop = makeProject(batch());
  using model = serveScript((body) => ({ ...renew(body), delayMs: 400 }));
  const { result } = await shop.run(model, "--plan", "plan.yaml", "--concurrency", "3");
  expect([result.status, result.changed, result.usage.calls, model.totals.mostOpen]).toEqual([
    "done",
    NAMES.toSorted(),
    6,
    3,
  ]);
});

test("one failed file does not sink the others, and is tried again alone", async () => {
  using shop = makeProject(batch());
  using model = serveScript((body) => (stepIn(body) === "each:src/a.txt" ? finish() : renew(body)));
  const { exit, result } = await shop.run(model, "--plan", "plan.yaml");
  expect([exit, result.changed.length, result.reason]).toEqual([1, 5, expect.stringContaining("Failed: src/a.txt")]);
  using better = serveScript([renew]);
  expect((await shop.loa(["resume", "--step", "each:src/a.txt"], { model: better })).exit).toBe(0);
});

test("steps think in parallel only where their scopes are apart", async () => {
  for (const [scope, most] of [
    [(id) => [id], 2],
    [() => ["*"], 1],
  ]) {
    using shop = makeProject(planFile(["a", "b"].map((id) => step(id, [], { scope: scope(id) }))));
    using model = serveScript((body) => ({ ...maker(body), delayMs: 400 }));
    const { exit } = await shop.run(model, "--plan", "plan.yaml", "--concurrency", "2");
    expect([exit, model.totals.mostOpen]).toEqual([0, most]);
  }
});

test.each([
  [
    "goal: g\nsteps:\n  - id: a\n    goal: x\n    needs: [b]\n  - id: b\n    goal: y\n    needs: [a]\n",
    /line 5: .*cycle: a → b → a/,
  ],
  ["goal: g\nsteps:\n  - id: a\n    goal: x\n    needs: [b]\n", /line 5: .*needs "b", which is unknown/],
  ["goal: g\nsteps:\n  - id: a\n    goal: x\n  - id: a\n    goal: y\n", /line 5: duplicate id/],
  ["goal: g\nsteps:\n  - id: a\n    goal: x\n    for_each: none/*.ts\n", /line 5: .*matches no file/],
  ["goal: g\nsteps:\n  - id: a\n    goal: x\n    for_each: ['*', none/*]\n", /line 5: for_each "none\/\*" .*no file/],
  ["goal: g\nsteps:\n  - id: a\n    goal: x\n    for_each: '!*.md'\n", /line 5: .*only leaves files out/],
  ["goal: g\nsteps:\n  - id: a\n   goal: x\n", /line 4: broken YAML/],
  ["goal: g\nsteps:\n  - id: a\n    goal: x\n    check: ! grep x a\n", /line 5: .*quotes/],
  ["goal: g\nsteps:\n  - id: a\n    goal: x\n    need: [a]\n", /line 5: .*unknown key "need"/],
  ["goal: Fix bug #12 now\nsteps:\n  - id: a\n    goal: x\n", /line 1: .*cut this text/],
  ["goal: g\nsteps:\n  - id: a\n    goal: x\n    for_each: *.js\n", /line 5: .*quotes/],
  ["goal: g\nsteps:\n  - id: a\n    goal: x\n    for_each:\n      - plan.yaml\n      - !a.js\n", /line 7: .*quotes/],
  ["```yaml\ngoal: g\nsteps: [{ id: a, goal: x }]\n```\n", /line 1: .*Remove the lines of ```/],
  ["goal:\u00a0g\nsteps: [{ id: a, goal: x }]\n", /line 1: .*no-break spaces/],
  ["", /line 1: .*goal/],
])("a faulty plan file is refused with its line before anything runs: %#", async (yaml, message) => {
  using shop = makeProject({ "plan.yaml": yaml });
  const { exit, stderr } = await shop.run({ url: "" }, "--plan", "plan.yaml");
  expect([exit, stderr, shop.has(".loa")]).toEqual([2, expect.stringMatching(message), false]);
});

test("a step of the model's own plan that little builds on is judged once, in the final audit", async () => {
  using shop = makeProject();
  const unchecked = [step("a"), step("b", ["a"])].map(({ check, ...rest }) => rest);
  using model = serveScript([call("update_plan", { steps: unchecked }), maker, maker, met()]);
  const { exit } = await shop.run(model, "Make two files");
  model.assertFinished();
  expect([exit, promptOf(model.requests[3])]).toEqual([0, expect.stringMatching(/## a [\s\S]*\bb\b/)]);
});

test("tests that a criterion spells another way are not found again, and so need no approval", async () => {
  const criteria = [{ text: "Green", check: "pytest -q" }];
  using shop = makeProject({ ...planFile([step("a")], criteria), "pytest.ini": "[pytest]\n", "test_a.py": "" });
  using model = serveScript([{ status: 401 }]);
  await shop.loa(["run", "--plan", "plan.yaml"], { model });
  expect(model.requests).toHaveLength(1);
});

import { expect, test } from "bun:test";
import { call, serveScript } from "../support/model-server.ts";
import { HANG, made, making, planFile, proposal } from "../support/plans.ts";
import { LOA, makeProject, until } from "../support/project.ts";
import { finish, lastOf, promptOf, shell } from "../support/replies.ts";

const planOf = async (shop) => Bun.YAML.parse((await shop.loa(["plan"])).stdout);

test("rewording a step, and then removing it, each abort its model request", async () => {
  using shop = makeProject(planFile([making("a"), making("b")]));
  using model = serveScript([HANG, HANG, made("b")]);
  const running = shop.run(model, "--plan", "plan.yaml");
  await until(() => model.requests.length === 1);
  await shop.loa(["plan", "change", "a", "Make a, differently"]);
  await until(() => model.requests.length === 2);
  await shop.loa(["plan", "remove", "a"]);
  expect([(await running).exit, promptOf(model.requests[1])]).toEqual([0, expect.stringContaining("differently")]);
});

test("removing a step withdraws the question about its check", async () => {
  using shop = makeProject(planFile([making("b")]));
  using model = serveScript([call("update_plan", { steps: [making("c", { check: "sh verify.sh" })] }), made("b")]);
  expect((await shop.loa(["run", "--plan", "plan.yaml"], { model })).stdout).toContain("$ sh verify.sh");
  await shop.loa(["plan", "remove", "c"]);
  expect((await shop.loa(["answer"])).stderr).toContain("waits for nothing");
  expect((await shop.loa(["resume"], { model })).exit).toBe(0);
});

test("a split and a merge take no id that is in use, and the editor keeps a step that was added meanwhile", async () => {
  using shop = makeProject(planFile(["api", "api-1", "x", "y", "x-y"].map((id) => making(id))));
  using model = serveScript([shell("touch api")]);
  await shop.loa(["run", "--plan", "plan.yaml"], { model });
  await shop.loa(["plan", "split", "api", "One", "Two"]);
  await shop.loa(["plan", "merge", "x", "y"]);
  await shop.loa(["plan", "edit"], { env: { EDITOR: `'${LOA}' plan add late Late; sed -i s/Two/Second/` } });
  expect((await planOf(shop)).steps.map(({ id, goal }) => `${id}: ${goal}`)).toEqual([
    "api-2: One",
    "api-3: Second",
    "api-1: Make api-1",
    "x-y-2: Make x\nMake y",
    "x-y: Make x-y",
    "late: Late",
  ]);
});

test("a person's edits of a proposal outlast a request for changes, and one that the model changes again is named", async () => {
  using shop = makeProject();
  const [a, b, c, docs] = ["a", "b", "c", "docs"].map((id) => making(id));
  using model = serveScript([proposal([a, b, c]), proposal([a, { ...b, goal: "The model's b" }, c, docs])]);
  await shop.loa(["run", "Make them", "--mode", "planned"], { model });
  await shop.loa(["plan", "change", "a", "My a"]);
  await shop.loa(["plan", "change", "b", "My b", "--scope", "b"]);
  await shop.loa(["plan", "remove", "c"]);
  await shop.loa(["answer", "Add docs"]);
  const { stdout } = await shop.loa(["resume"], { model });
  expect(lastOf(model.requests[1])).toMatch(/"My a".*"remove":\["c"\].*Add docs/s);
  expect((await planOf(shop)).steps).toEqual([
    { ...a, goal: "My a" },
    { ...b, goal: "The model's b", scope: ["b"] },
    docs,
  ]);
  expect(stdout).toContain('You wrote "My b"');
});

test("a task that is not done is tried again with a hint, and one that is done refuses it", async () => {
  using shop = makeProject();
  using model = serveScript((body) => (promptOf(body).includes("It is called b") ? made("b") : finish()));
  expect((await shop.run(model, "Make it", "--mode", "fast", "--check", "test -f b")).exit).toBe(1);
  const hinted = () => shop.loa(["resume", "--hint", "It is called b"], { model });
  expect((await hinted()).exit).toBe(0);
  expect((await hinted()).stderr).toContain("Task 1 is done");
});

test("the model is told once of a job that a person stopped, and of one that ended with its run", async () => {
  using shop = makeProject();
  using model = serveScript([
    shell("sleep 600 &"),
    async () => (await shop.loa(["jobs", "job1", "--stop"])) && shell("sleep 700 &"),
    HANG,
    made("b"),
  ]);
  const running = shop.run(model, "Make b", "--check", "test -f b");
  await until(() => model.requests.length === 3);
  await shop.loa(["stop"]);
  await running;
  expect((await shop.loa(["resume"], { model })).exit).toBe(0);
  expect(lastOf(model.requests[2])).toEndWith("job1 (sleep 600 &) was stopped by the user.");
  expect(promptOf(model.requests[3]).match(/job\d \(.*/g)).toEqual([
    "job1 (sleep 600 &) was stopped by the user.",
    "job2 (sleep 700 &) ended when the task was interrupted.",
  ]);
});

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { BROWSER, inspect, launch, NO_BROWSER, newProfile } from "../support/browser.ts";
import { call, serveScript } from "../support/model-server.ts";
import { servePage } from "../support/page-server.ts";
import { HANG, made, making, OLD_FILES, planFile, proposal, RENEW, renewed } from "../support/plans.ts";
import { makeProject, until } from "../support/project.ts";
import { finish, promptOf, shell, stepIn } from "../support/replies.ts";
import { send, stepsOn } from "./steps.ts";

describe.skipIf(!BROWSER)(BROWSER ? "plans on the page" : NO_BROWSER, () => {
  let browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser.close());

  /** Serves a project, and opens a page of it. */
  async function visit(shop, model, path = "") {
    const stack = new AsyncDisposableStack();
    const server = stack.use(await servePage(shop, { model }));
    const profile = stack.use(await newProfile(browser));
    const page = await profile.open(`${server.origin}/${path}${path ? "&" : "?"}token=${server.token}`);
    return {
      server,
      page,
      ...stepsOn(() => page),
      look: async (name) => expect(await inspect(page, name)).toEqual([]),
      [Symbol.asyncDispose]: () => stack.disposeAsync(),
    };
  }

  test("a proposal's files are shown, and are skipped before the step begins and while it runs", async () => {
    using shop = makeProject(OLD_FILES);
    using model = serveScript([proposal([RENEW], "grep -q new src/a"), renewed("src/a"), HANG]);
    await shop.loa(["run", "Renew", "--mode", "planned"], { model });
    await using visited = await visit(shop, model);
    const { sees, press, follow, look } = visited;
    await sees("Runs for 3 files: src/a, src/b, src/c", "#waits");
    await follow("See or skip files");
    await press("Skip src/b");
    await sees("Runs for 2 files: src/a, src/c", "#waits");
    await look("files");
    await press("Approve");
    await until(() => model.requests.length === 3);
    await press("Skip src/c");
    await sees("Done", "#state");
    await follow("Skipped by you");
    await sees("You skipped it.");
    await look("skipped");
    expect(["a", "b", "c"].map((name) => shop.read(`src/${name}`))).toEqual(["new\n", "old\n", "old\n"]);
  });

  test("Edit plan and Edit step save only what was changed, and say what has changed under them", async () => {
    using shop = makeProject(planFile([making("a"), making("b")]));
    using model = serveScript([shell("touch a")]);
    await shop.loa(["run", "--plan", "plan.yaml"], { model });
    await using visited = await visit(shop, model, "edit-plan?task=1");
    const { page, server, sees, press, look } = visited;
    const steps = async () => Bun.YAML.parse((await shop.loa(["plan"])).stdout).steps;
    const plan = page.getByLabel("The plan file");
    await plan.fill((await plan.inputValue()).replace("Make b", "My b"));
    await shop.loa(["plan", "add", "late", "Added meanwhile"]);
    await sees("Added meanwhile", "#preview");
    await press("Save");
    await sees("edited 2 times");
    expect((await steps()).map(({ goal }) => goal)).toEqual(["Make a", "My b", "Added meanwhile"]);

    await page.goto(`${server.origin}/edit-step?task=1&step=b`);
    await page.getByLabel("Goal").fill("My second b");
    await shop.loa(["plan", "change", "b", "Their b", "--check", "test -s b", "--needs", "a"]);
    await sees("Their b", "#preview");
    await press("Save");
    await sees('goal has been changed to "Their b". You wrote "My second b".');
    await look("conflict");
    await press("Save mine over that");
    await sees("edited 4 times");
    expect((await steps())[1]).toEqual({ id: "b", goal: "My second b", check: "test -s b", needs: ["a"] });

    await page.goto(`${server.origin}/edit-step?task=1&step=late`);
    await page.getByLabel("Goal").fill("Half a goal");
    await shop.loa(["plan", "remove", "late"]);
    await sees("The plan has no step “late” now.");
    await sees("Half a goal", "#unsent");
    await sees("touch a", "#waits");
  });

  test("removing a step withdraws its card, and a late answer to that card is kept", async () => {
    using shop = makeProject(planFile([making("a"), making("c"), making("b")]));
    using model = serveScript([made("a"), call("ask_user", { question: "Which b?" }), HANG]);
    await using visited = await visit(shop, model);
    const { page, server, sees } = visited;
    await shop.loa(["run", "--plan", "plan.yaml", "--max-calls", "1"], { model });
    await server.post("resume?task=1");
    await page.goto(`${server.origin}/plan?task=1`);
    await sees("Which b?", "#waits");
    const action = await page.locator("#waits form").getAttribute("action");
    await shop.loa(["plan", "remove", "c"]);
    await page.locator("#waits").waitFor({ state: "detached" });
    await until(() => model.requests.length === 3);
    expect([stepIn(model.requests[2]), (await server.post(action, { text: "The blue one" })).status]).toEqual([
      "b",
      400,
    ]);
    await sees(/withdrawn.*has not used your answer: "The blue one"/);
  });

  test("removing a step withdraws the card about its check, and the step says what became of it", async () => {
    using shop = makeProject();
    using model = serveScript([proposal([making("a", { check: "tset_ -f a" }), making("b")]), made("b")]);
    await using visited = await visit(shop, model);
    const { page, sees, press, follow } = visited;
    await page.getByLabel("Mode").selectOption("planned");
    await send(page, "Make both");
    await press("Approve");
    await sees("This check cannot start", "#waits");
    await sees("could not start before", "#spec");
    await follow("Edit step");
    await follow("Remove");
    await press("Remove step");
    await sees("Done", "#state");
    await follow("Plan", "#tabs");
    await follow("Make a");
    await sees("No longer in the plan", "#verdict");
    expect(await page.locator("#waits").count()).toBe(0);
  });

  test("a mistyped check is corrected on its card, before the model is asked", async () => {
    using shop = makeProject();
    using model = serveScript([made("b")]);
    await using visited = await visit(shop, model);
    const { page, server, sees, press, look } = visited;
    await server.post("start", { text: "Make b", checks: "tset_ -f b\nnmp test" });
    await page.goto(`${server.origin}/plan?task=1`);
    const field = page.getByLabel("The right command");
    await sees("tset_: command not found", "#waits");
    expect([await field.inputValue(), model.requests]).toEqual(["tset_ -f b", []]);
    await look("unstarted");
    await field.fill("test -f b");
    await press("Use this check");
    await sees("test -f b", "#waits .command");
    await press("Allow once");
    await sees("nmp: command not found", "#waits");
    await field.fill("half a thought");
    await press("Keep the old one");
    await until(() => model.requests.length > 0);
    expect(promptOf(model.requests[0]).match(/Loa runs `.*?`/g)).toEqual([
      "Loa runs `test -f b`",
      "Loa runs `nmp test`",
    ]);
  });

  test("the composer answers a question; after Stop, an answer and a message wait for Resume", async () => {
    using shop = makeProject();
    using model = serveScript([call("ask_user", { question: "Which name?" }), shell("touch b"), finish()]);
    await shop.loa(["run", "Make it", "--check", "test -f b"], { model });
    await using visited = await visit(shop, model);
    const { page, server, sees, press, look } = visited;
    const action = await page.locator("#waits form").getAttribute("action");
    await page.getByPlaceholder("Answer the question.").fill("Call it b");
    await press("Send");
    await sees("touch b", "#waits");
    await server.post(action, { text: "Call it c" });
    await sees('answered already, from elsewhere, with "Call it b". Loa has not used your answer: "Call it c"');

    await press("Stop");
    await page.getByPlaceholder("once you resume").fill("Keep it empty");
    await press("Send");
    await sees("Your message is saved, and waits for Resume.");
    await look("stopped");
    await press("Allow once");
    await sees("Your answer is saved, and waits for Resume.");
    expect([shop.has("b"), (await server.request("plan?task=2")).status]).toEqual([false, 404]);
    await press("Resume");
    await sees("Proved");
    expect(promptOf(model.requests[2]).match(/Call it \w|Keep it empty/g)).toEqual(["Call it b", "Keep it empty"]);
  });

  test("a line that was begun before a question came does not answer it, and leaving it to Loa allows nothing", async () => {
    const question = Promise.withResolvers();
    using shop = makeProject();
    using model = serveScript([() => question.promise, HANG]);
    await using visited = await visit(shop, model);
    const { page, sees, press } = visited;
    await send(page, "Tidy up");
    await page.locator("#message").fill("yes and keep");
    question.resolve(call("ask_user", { question: "May I drop the tables?" }));
    await sees("May I drop the tables?", "#waits");
    await send(page, "yes and keep the logs");
    await sees("May I drop the tables?", "#waits");
    await press("Let Loa decide");
    await sees("Left to Loa");
    await until(() => model.requests.length === 2);
    expect(promptOf(model.requests[1])).toMatch(/^(?!.*asked: May).*yes and keep the logs/s);
  });

  test("a replan's card names the step that failed and why, and a task that is not done takes a hint", async () => {
    const failing = making("b", { check: "test -f b || { echo b is missing; false; }" });
    using shop = makeProject(planFile([making("a"), failing]));
    using model = serveScript((body) => {
      const [step, prompt] = [stepIn(body), promptOf(body)];
      if (step === "a" || prompt.includes("Write the file")) return made(step === "a" ? "a" : "b");
      const isFirstReplan = prompt.includes('Step "b" did not succeed');
      return isFirstReplan ? call("update_plan", { steps: [{ id: "again", goal: "Try another way" }] }) : finish();
    });
    await shop.loa(["run", "--plan", "plan.yaml"], { model });
    await using visited = await visit(shop, model);
    const { page, sees, press, follow, look } = visited;
    await sees("The step “Make b” failed", "#waits");
    await sees("b is missing", "#waits");
    expect(await page.locator(".node").evaluateAll((nodes) => nodes.map(({ classList }) => classList[1]))).toEqual([
      "tick",
      "ring",
      "ring",
    ]);
    await look("replan");
    await follow("The step “Make b”");
    await sees("Failed", "#verdict");

    await shop.loa(["resume", "--yes"], { model });
    await page.getByLabel("Hint").fill("Write the file");
    await look("hint");
    await press("Try again with this hint");
    await sees("Proved");
  });
});

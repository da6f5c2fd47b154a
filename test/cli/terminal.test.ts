import { expect, test } from "bun:test";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, met, patch, promptOf, shell, unmet } from "../support/replies.ts";
import { HESITATION_MS, inTerminal, stylesIn } from "../support/terminal.ts";

const CHECK = ["--check", "grep -q new a.txt"];
const FIX = calls(patch("a.txt", "old", "new"), finish());

const inRun = (shop, model, args, env = {}) => inTerminal(shop, model, ["run", ...args], { env });

test("a person sees the whole command, with nothing that could drive the terminal, and allows it", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const command = `echo ${"x".repeat(3000)} > long.txt # \x1b[2K\x1b]0;title\x07`;
  using model = serveScript([{ ...shell(command), text: "Streamed \x1b]0;title\x07 words." }, FIX]);
  using terminal = inRun(shop, model, ["Renew", ...CHECK]);
  await terminal.when("[y]es", "y\r");
  await terminal.when("% cached");
  expect([await terminal.exited, shop.has("long.txt")]).toEqual([0, true]);
  expect(terminal.raw()).toContain(`${"x".repeat(3000)} > long.txt`);
  expect(terminal.raw()).not.toContain("\x1b]0;");
  expect(terminal.raw()).toContain("\x1b[32mDone");
});

test("a typed line steers, NO_COLOR leaves out colours, and Ctrl-C stops cleanly", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const steered = Promise.withResolvers();
  using model = serveScript([
    () => steered.promise.then(() => call("read_file", { path: "a.txt" })),
    { text: "Thinking aloud", breaks: "hang" },
  ]);
  using terminal = inRun(shop, model, ["Renew", ...CHECK], { NO_COLOR: "1" });
  await terminal.when("reading about", "Mind the gap\r");
  await terminal.when("› Mind the gap");
  steered.resolve();
  await terminal.when("Thinking aloud", "\x03");
  await terminal.when("loa resume");
  expect([await terminal.exited, promptOf(model.requests[1])]).toEqual([
    1,
    expect.stringContaining("The user says: Mind the gap"),
  ]);
  expect(stylesIn(terminal.raw())).toEqual([]);
});

test("a line that was begun before a question came steers, and a pasted y approves nothing", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const begun = Promise.withResolvers();
  using model = serveScript([() => begun.promise.then(() => shell("touch ran")), FIX]);
  using terminal = inRun(shop, model, ["Renew", ...CHECK]);
  await terminal.when("reading about", "Leave the READ");
  await terminal.when("Leave the READ");
  begun.resolve();
  await terminal.when("Send or clear your line", "ME alone\r");
  await terminal.when("[y]es", "y\rand more\r");
  expect([await terminal.exited, shop.has("ran")]).toEqual([0, false]);
  expect(promptOf(model.requests[1])).toContain("The user says: Leave the README alone");
});

test("a pause after the first letter of a refusal allows nothing for always", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([shell("touch ran"), FIX]);
  using terminal = inRun(shop, model, ["Renew", ...CHECK]);
  await terminal.when("[a]lways", "a");
  await Bun.sleep(HESITATION_MS);
  terminal.type("ctually no\r");
  expect([await terminal.exited, shop.has("ran")]).toEqual([0, false]);
  expect(terminal.screen()).toContain("refused: run touch ran");
  expect(promptOf(model.requests[1])).toContain("actually no");
});

test("a failing check shows why once, and a passing one is named", async () => {
  using shop = makeProject({ "a.txt": "old\n", "test.sh": "! grep -H bad a.txt" });
  using model = serveScript([
    calls(patch("a.txt", "old", "bad"), finish()),
    calls(patch("a.txt", "bad", "new"), finish()),
    met(),
  ]);
  const { stdout, stderr } = await shop.loa(["run", "Renew", "--checks", "bash test.sh"], { model });
  expect(stderr).toMatch(/exit 1.*\n +a\.txt:bad\n.*exit 1.*run again.*\n(?! +a\.txt:bad)/);
  expect(stdout).toContain("✓ passed  `bash test.sh`");
});

test("a step that cannot get further asks, and another terminal can answer", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript((body) => (promptOf(body).includes("It is in a.txt") ? FIX : finish()));
  using terminal = inRun(shop, model, ["Renew", ...CHECK]);
  await terminal.when("What should it do?");
  await shop.loa(["answer", "It is in a.txt"]);
  expect([await terminal.exited, model.requests.length]).toEqual([0, 6]);
});

test("a plan is edited in the person's editor, and runs as edited", async () => {
  using shop = makeProject();
  const plan = call("update_plan", {
    criteria: [{ text: "Made", check: "test -f alpha" }],
    steps: [{ id: "one", goal: "Make alpha", check: "test -f alpha" }],
  });
  using model = serveScript([plan, calls(create("beta", "x"), finish())]);
  using terminal = inRun(shop, model, ["Make it", "--mode", "planned"], { EDITOR: "sed -i s/alpha/beta/" });
  await terminal.when("[e]dit", "e\r");
  expect([await terminal.exited, promptOf(model.requests[1])]).toEqual([0, expect.stringContaining("Make beta")]);
});

test("a plan that waits is shown again when it is amended, and feedback on it is no failure", async () => {
  using shop = makeProject();
  const plan = call("update_plan", { steps: [{ id: "one", goal: "Make alpha" }] });
  using model = serveScript([plan, plan, { text: "Working", breaks: "hang" }]);
  using terminal = inRun(shop, model, ["Make it", "--mode", "planned"]);
  await terminal.when("[e]dit", "add nothing more\r");
  await terminal.when("goes back to the model");
  await terminal.when("Loa proposes a plan");
  await shop.loa(["plan", "add", "two", "Make beta"]);
  await terminal.when("two: Make beta", "y");
  await terminal.when("Working");
  await shop.loa(["plan", "change", "two", "Make gamma"]);
  await terminal.when("gamma");
  expect(terminal.screen()).toContain("You changed the plan:\n    ~ two, goal: Make gamma\n\n");
  expect(terminal.screen()).not.toContain("failed");
  expect(promptOf(model.requests[1])).toContain("add nothing more");
});

test("a paste is one answer, with its tabs, and waits for Enter", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([call("ask_user", { question: "Which rule?" }), FIX]);
  using terminal = inRun(shop, model, ["Renew", ...CHECK]);
  await terminal.when("Your answer", "\x1b[200~all:\r\techo one\x1b[201~");
  await terminal.when("echo one", " two\r");
  expect([await terminal.exited, promptOf(model.requests[1])]).toEqual([
    0,
    expect.stringContaining("all:\n\techo one two"),
  ]);
});

test("an answer is shown once: rendered on a terminal, and as it was written in a pipe", async () => {
  using shop = makeProject();
  using model = serveScript((body) => (body.response_format ? met() : say("It is **quite** simple.")));
  using terminal = inRun(shop, model, ["How?"]);
  await terminal.when("model calls");
  expect([terminal.count("It is quite simple."), terminal.count("**"), terminal.count("tokens in")]).toEqual([1, 0, 1]);
  const { stdout, stderr } = await shop.loa(["run", "How?"], { model });
  expect([stdout.split("It is **quite** simple.").length, stderr.includes("simple")]).toEqual([2, false]);
});

test("a failed step says why, an error ends with a whole word, and an edit's diff holds no secret", async () => {
  const key = "sk-proj-Zx81kQw7Lm3Np5Rt9Vb2Yc4Hd6Jf0Gs8Ae1Ui3Oo5";
  const plan = "goal: Renew\nsteps:\n  - id: a\n    goal: Renew a.txt\n";
  using shop = makeProject({ "a.txt": `${key}\nold\n`, ".env": `API_KEY=${key}\n`, "plan.yaml": plan });
  const missing = call("read_file", { path: `${"folder/".repeat(16)}nothing.txt` });
  using model = serveScript((body, index) =>
    body.response_format ? unmet("The tax is missing.") : ([missing, FIX][index] ?? finish()),
  );
  const { stderr } = await shop.loa(["run", "--plan", "plan.yaml", "--max-calls", "14"], { model });
  expect(stderr).toMatch(
    /The tax is missing.*Step failed: Not done. The work was taken back, and no file is changed.\n/s,
  );
  expect(stderr).toContain("folder/nothing.txt");
  expect(stderr).toMatch(/2 - old\n +2 \+ new/);
  expect(stderr).not.toContain(key);
});

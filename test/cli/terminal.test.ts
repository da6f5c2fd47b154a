import { expect, test } from "bun:test";
import { call, calls, serveScript } from "../support/model-server.ts";
import { LOA, makeProject, until } from "../support/project.ts";
import { create, finish, patch, promptOf, shell } from "../support/replies.ts";

const CHECK = ["--check", "grep -q new a.txt"];
const FIX = calls(patch("a.txt", "old", "new"), finish());

/** Runs Loa on a pseudo-terminal. `when` waits for new text on it, then types. */
function inTerminal(shop, model, args, env = {}) {
  let [raw, read] = ["", 0];
  const child = Bun.spawn([LOA, "run", ...args], {
    cwd: shop.root,
    env: shop.environment({ model, env: { TERM: "xterm", ...env } }),
    terminal: { cols: 120, rows: 30, data: (_, bytes) => (raw += Buffer.from(bytes).toString()) },
  });
  return {
    exited: child.exited,
    raw: () => raw,
    async when(text, keys = "") {
      await until(() => raw.includes(text, read), text);
      read = raw.length;
      child.terminal.write(keys);
    },
    [Symbol.dispose]: () => child.kill("SIGKILL"),
  };
}

test("a person sees the whole command, with nothing that could drive the terminal, and allows it", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const command = `echo ${"x".repeat(3000)} > long.txt # \x1b[2K\x1b]0;title\x07`;
  using model = serveScript([{ ...shell(command), text: "Streamed \x1b]0;title\x07 words." }, FIX]);
  using terminal = inTerminal(shop, model, ["Renew", ...CHECK]);
  await terminal.when("[y]es", "y\r");
  await terminal.when("% cached");
  expect([await terminal.exited, shop.has("long.txt")]).toEqual([0, true]);
  expect(terminal.raw()).toContain(`${"x".repeat(3000)} > long.txt`);
  expect(terminal.raw()).not.toContain("\x1b]0;");
  expect(terminal.raw()).toContain("\x1b[32mDone");
});

test("a typed line steers, NO_COLOR leaves out colours, and Ctrl-C stops cleanly", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([
    { ...call("read_file", { path: "a.txt" }), delayMs: 1500 },
    { text: "Thinking aloud", breaks: "hang" },
  ]);
  using terminal = inTerminal(shop, model, ["Renew", ...CHECK], { NO_COLOR: "1" });
  await terminal.when("reading about", "Mind the gap\r");
  await terminal.when("Thinking aloud", "\x03");
  await terminal.when("loa resume");
  expect([await terminal.exited, promptOf(model.requests[1])]).toEqual([
    1,
    expect.stringContaining("The user says: Mind the gap"),
  ]);
  expect(
    terminal
      .raw()
      .split("\x1b[")
      .filter((code) => /^[\d;]+m/.test(code)),
  ).toEqual([]);
});

test("a line that was begun before a question came steers, and a pasted y approves nothing", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([{ ...shell("touch ran"), delayMs: 1000 }, FIX]);
  using terminal = inTerminal(shop, model, ["Renew", ...CHECK]);
  await terminal.when("reading about", "Leave the READ");
  await until(async () => (await shop.loa(["answer"])).exit === 0);
  await terminal.when("Tell Loa", "ME alone\r");
  await terminal.when("[y]es", "y\rand more\r");
  expect([await terminal.exited, shop.has("ran")]).toEqual([0, false]);
  expect(promptOf(model.requests[1])).toContain("The user says: Leave the README alone");
});

test("a step that cannot get further asks, and another terminal can answer", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript((body) => (promptOf(body).includes("It is in a.txt") ? FIX : finish()));
  using terminal = inTerminal(shop, model, ["Renew", ...CHECK]);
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
  using terminal = inTerminal(shop, model, ["Make it", "--mode", "planned"], { EDITOR: "sed -i s/alpha/beta/" });
  await terminal.when("[e]dit", "e\r");
  expect([await terminal.exited, promptOf(model.requests[1])]).toEqual([0, expect.stringContaining("Make beta")]);
});

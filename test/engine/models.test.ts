import { expect, test } from "bun:test";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { finish, lastOf, met, patch, promptOf } from "../support/replies.ts";

const CHECK = ["--check", "grep -q new a.txt"];
const FIX = calls(patch("a.txt", "old", "new"), finish());
const notes = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`n/${i}.txt`, `note ${i}\n`.repeat(60)]));
const reader = (count) => (_, index) => (index < count ? call("read_file", { path: `n/${index}.txt` }) : FIX);

test("an announcement, an empty reply and a cut-off write are each sent back, and nothing is written", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const cut = { ...call("write_file", '{"path":"b.txt","content":"half'), finish: "length" };
  using model = serveScript([say("Now I'll fix the parser:"), say(""), cut, FIX]);
  const { exit } = await shop.run(model, "Renew a.txt", ...CHECK);
  model.assertFinished();
  expect([exit, shop.has("b.txt")]).toEqual([0, false]);
  expect(lastOf(model.requests[1])).toContain("Nothing was done");
});

test("a model that never acts is reported as stuck", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript(() => say("Let me look at it."));
  const { exit, result } = await shop.run(model, "Renew a.txt", "--mode", "fast");
  expect([exit, result.reason]).toEqual([1, expect.stringContaining("stopped making calls")]);
});

test("calls that go A, B, A, B with the same results are noticed: the model is told, then the step ends", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript((_, index) =>
    index % 2 ? patch("a.txt", "absent", "x") : call("read_file", { path: "a.txt" }),
  );
  const { exit, result } = await shop.run(model, "Renew a.txt", "--mode", "fast");
  expect(lastOf(model.requests[5])).toContain("Do something different");
  expect([exit, result.reason]).toEqual([1, expect.stringContaining("same result")]);
  expect(model.requests.length).toBeLessThan(25);
});

test("the same command after each of many like edits is no loop", async () => {
  using shop = makeProject({ ...notes(8), "a.txt": "old\n" });
  const edit = (index) =>
    calls(
      call("patch_file", { path: `n/${index}.txt`, old: "note", new: "memo", all: true }),
      call("execute_shell", { command: "true" }),
    );
  using model = serveScript((_, index) => (index < 8 ? edit(index) : FIX));
  const { exit } = await shop.run(model, "Renew a.txt", ...CHECK);
  expect(exit).toBe(0);
  expect(promptOf(model.requests.at(-1))).not.toContain("Do something different");
});

test("wrong tools and arguments get the valid names, and a number in quotes is accepted", async () => {
  using shop = makeProject({ "a.txt": "first\nold\n" });
  const odd = calls(
    call("fetch_page", {}),
    call("read_file", { place: "a.txt" }),
    call("read_file", {}),
    call("read_file", { path: "a.txt", offset: "2" }),
  );
  using model = serveScript([odd, FIX]);
  await shop.run(model, "Renew it", ...CHECK);
  expect(model.requests[1].messages.slice(-4).map(({ content }) => content)).toEqual([
    expect.stringContaining("The tools are: read_file, search"),
    expect.stringContaining('no argument "place". It takes: path, offset'),
    expect.stringContaining("path must be given"),
    "2|old",
  ]);
});

test("a model whose template has no tools gets them as text, and its calls run", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const leak = (name, args) => `<tool_call>${JSON.stringify({ name, arguments: args })}</tool_call>`;
  const replies = [
    say(leak("read_file", { path: "a.txt" })),
    say(leak("patch_file", { edits: "@@ a.txt 1\nnew" }) + leak("finish", { summary: "Done." })),
  ];
  using model = serveScript(replies, { tools: false });
  const { exit } = await shop.run(model, "Renew it", ...CHECK);
  model.assertFinished();
  expect([exit, model.requests[1].tools, lastOf(model.requests[1])]).toEqual([
    0,
    undefined,
    "<tool_response>\n1|old\n</tool_response>",
  ]);
});

test("a long task stays in a small window with its goal, and only appends between compactions", async () => {
  using shop = makeProject({ ...notes(120), "a.txt": "old\n" });
  using model = serveScript(reader(120), { window: 8192 });
  const { exit, events, result } = await shop.run(
    model,
    "Renew a.txt, and leave api/ alone",
    ...CHECK,
    "--max-execution-loops",
    "200",
  );
  const compactions = events.filter(({ type }) => type === "compacted").length;
  const rewritten = model.requests
    .slice(1)
    .filter(
      (body, i) =>
        !Bun.deepEquals(body.messages.slice(0, model.requests[i].messages.length), model.requests[i].messages),
    );
  expect([exit, model.totals.overflows, model.requests.length, rewritten.length]).toEqual([0, 0, 121, compactions]);
  expect(model.requests.every((body) => promptOf(body).includes("leave api/ alone"))).toBe(true);
  expect(promptOf(model.requests.at(-1))).toMatch(/^- read n\/\d+\.txt$/m);
  expect(result.usage.cached_tokens / result.usage.prompt_tokens).toBeGreaterThan(0.8);
});

test("a window that the server does not tell is learnt from one refusal", async () => {
  using shop = makeProject({ ...notes(30), "a.txt": "old\n" });
  using model = serveScript(reader(30), { window: 4096, tellsWindow: false });
  const { exit } = await shop.run(model, "Renew a.txt", ...CHECK);
  expect([exit, model.totals.overflows]).toEqual([0, 1]);
});

test("a reply to a prompt that the server silently cut is not acted on", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  using model = serveScript([{ ...FIX, usage: { prompt: 2048 } }]);
  const { exit, stderr } = await shop.loa(["run", `Renew a.txt. ${"Mind this well. ".repeat(2000)}`, ...CHECK], {
    model,
  });
  expect([exit, shop.read("a.txt")]).toEqual([2, "old\n"]);
  expect(stderr).toContain("OLLAMA_CONTEXT_LENGTH");
});

test("a window too small for the prompt is named, and nothing is sent", async () => {
  using shop = makeProject();
  using model = serveScript([], { window: 1024 });
  const { exit, stderr } = await shop.run(model, "Hello");
  expect([exit, model.requests.length]).toEqual([2, 0]);
  expect(stderr).toMatch(/window of 1024 tokens is too small.*llama-server -c/);
});

test("each role has its model", async () => {
  using shop = makeProject({ "a.txt": "old\n" });
  const plan = call("update_plan", { steps: [{ id: "one", goal: "Renew", check: CHECK[1] }] });
  using model = serveScript([plan, FIX, met()], { models: ["p", "x", "e"] });
  const roles = ["--model-planning", "p", "--model-executing", "x", "--model-evaluating", "e"];
  const { exit } = await shop.run(model, "Renew a.txt", "--mode", "planned", ...roles);
  expect([exit, model.requests.map((body) => body.model)]).toEqual([0, ["p", "x", "e"]]);
});

test.each([
  ["--max-calls", "3"],
  ["--max-tokens", "1800"],
  ["--max-minutes", "0.01"],
])("%s stops a run, and resume goes on", async (flag, value) => {
  using shop = makeProject({ ...notes(8), "a.txt": "old\n" });
  using model = serveScript((body) => ({
    ...reader(8)(body, body.messages.filter(({ role }) => role === "tool").length),
    delayMs: 100,
  }));
  const { exit, result } = await shop.run(model, "Renew a.txt", ...CHECK, flag, value);
  expect([exit, result.status, result.reason]).toEqual([
    1,
    "stopped",
    expect.stringContaining(flag.slice(2).replace("-", "_")),
  ]);
  expect((await shop.loa(["resume"], { model })).exit).toBe(0);
});

test("a compaction drops the text of applied edits, and keeps what was read beside them", async () => {
  using shop = makeProject({ ...notes(9), "a.txt": "old\n" });
  const work = (index) =>
    calls(
      call("write_file", { path: `new${index}.txt`, content: "WRITTEN\n".repeat(400) }),
      call("read_file", { path: `n/${index}.txt` }),
    );
  using model = serveScript((_, index) => (index < 9 ? work(index) : FIX), { window: 8192 });
  const { events } = await shop.run(model, "Renew a.txt", ...CHECK);
  const { seq } = events.find(({ type }) => type === "compacted");
  const index = events.filter((event) => event.type === "request" && event.seq < seq).length;
  expect(JSON.stringify(model.requests[index])).not.toContain("WRITTEN");
  expect([lastOf(model.requests[index]), promptOf(model.requests[index])]).toEqual(
    [`1|note ${index - 1}`, `- created new${index - 1}.txt`].map(expect.stringContaining),
  );
});

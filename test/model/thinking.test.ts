import { expect, test } from "bun:test";
import { makeCart, narrowly, serveWays, UNITTEST } from "../engine/cart.ts";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, met } from "../support/replies.ts";
import { replyTo } from "./client.ts";
import { llamaCpp, OLLAMA, serverWith } from "./kinds.ts";

const TASK = ["run", "--yes", "--json", "--mode", "fast", "Write b.txt"];
const CHECK = ["--check", "test -f b.txt"];
const WRITE = calls(create("b.txt", "new\n"), finish());
const LONG_THOUGHT = Array.from({ length: 3000 }, (_, index) => `Idea ${index} may be better.`).join(" ");
const NOT_THINKING = { chat_template_kwargs: { enable_thinking: false, thinking: false } };

test.each([
  ["llama.cpp", "off", llamaCpp(), { ...NOT_THINKING, reasoning_budget_tokens: 0 }],
  ["llama.cpp", "300", llamaCpp(), { chat_template_kwargs: { enable_thinking: true }, reasoning_budget_tokens: 300 }],
  ["vLLM", "300", serverWith("vllm"), { thinking_token_budget: 300 }],
  ["SGLang", "off", serverWith("sglang"), NOT_THINKING],
  ["Ollama", "off", OLLAMA, { reasoning_effort: "none" }],
  ["any other server", "low", {}, { reasoning_effort: "low" }],
])("%s is told reasoning = %s in its own fields", async (_, reasoning, server, fields) => {
  using shop = makeProject();
  using model = serveScript([WRITE], server);
  await shop.loa([...TASK, ...CHECK], { model, env: { LOA_REASONING: reasoning } });
  expect(model.requests).toMatchObject([fields]);
});

test("by default, only a server that can bound the thinking hears of it, and most of the reply is left for acting", async () => {
  using shop = makeProject();
  using plain = serveScript([WRITE]);
  using llama = serveScript([WRITE], llamaCpp());
  for (const model of [plain, llama]) await shop.loa([...TASK, ...CHECK], { model, env: { LOA_MAX_CALLS: "1" } });
  expect(Object.keys(plain.requests[0]).join()).not.toMatch(/reason|think|template/);
  const { reasoning_budget_tokens, max_tokens } = llama.requests[0];
  expect(reasoning_budget_tokens / max_tokens).toBeWithin(0.2, 0.5);
});

test("a role's reasoning wins over the general one, and extra_body is merged into every request", async () => {
  using shop = makeProject();
  using model = serveScript([WRITE, met()], llamaCpp());
  const extra = { top_k: 20, chat_template_kwargs: { style: "terse" } };
  const env = { LOA_REASONING: "high", LOA_REASONING_EVALUATING: "off", LOA_EXTRA_BODY: JSON.stringify(extra) };
  await shop.loa(TASK, { model, env });
  expect(model.requests).toMatchObject([
    { top_k: 20, reasoning_effort: "high", chat_template_kwargs: { enable_thinking: true, style: "terse" } },
    { top_k: 20, chat_template_kwargs: { enable_thinking: false, style: "terse" } },
  ]);
});

test.each([
  [{ LOA_REASONING: "lots" }, "off, low, medium, high, or a number"],
  [{ LOA_EXTRA_BODY: '{"messages":[]}' }, "other than model, messages"],
])("%j is refused with what is allowed", async (env, allowed) => {
  using shop = makeProject();
  using model = serveScript([]);
  const { exit, stdout, stderr } = await shop.loa(TASK, { model, env });
  expect([exit, stdout + stderr]).toEqual([2, expect.stringContaining(allowed)]);
});

test.each([
  ["runs past its bound", { reasoning: LONG_THOUGHT, chunkSize: 999, breaks: "hang" }],
  ["runs past its bound in tags", { text: `<think>${LONG_THOUGHT}`, chunkSize: 999, breaks: "hang" }],
  ["reaches the reply limit", { reasoning: LONG_THOUGHT.slice(0, 9000), finish: "length" }],
])("after a thought that %s, the model is made to act, and only the thought's end is sent back", async (_, thought) => {
  using shop = makeProject();
  using model = serveScript([thought, WRITE]);
  const { exit } = await shop.loa([...TASK, ...CHECK], { model });
  const [first, second] = model.requests;
  expect([exit, second.reasoning_effort]).toEqual([0, "none"]);
  expect(lastOf(second)).toContain("You have thought enough");
  expect(JSON.stringify(second).length - JSON.stringify(first).length).toBeWithin(500, 1000);
});

test("a model that cannot stop thinking ends the task with that cause, and doctor names it too", async () => {
  using shop = makeProject();
  using model = serveScript(() => ({ reasoning: "Let me see.", finish: "length" }));
  const { result } = await shop.loa([...TASK, ...CHECK], { model });
  expect([result.status, result.reason]).toEqual(["not_done", expect.stringContaining("kept thinking")]);
  expect((await shop.loa(["doctor"], { model })).stdout).toMatch(
    /tools +The model thought for \d+ tokens without acting/,
  );
});

test("doctor does not blame a model that acts once its thinking is off", async () => {
  using shop = makeProject();
  using model = serveScript((body) =>
    body.reasoning_effort === "none"
      ? call("read_file", { path: "notes.txt" })
      : { reasoning: "Let me see.", finish: "length" },
  );
  expect((await shop.loa(["doctor"], { model })).stdout).toMatch(/tools +Native calls work/);
});

test("a model that thinks though it was told not to gets room for that in its later narrow tries", async () => {
  using shop = makeCart();
  const reasoning = "Let me see.";
  using model = serveWays({
    narrow: (body) => ({
      reasoning,
      ...(body.max_tokens > 2000 ? narrowly("price + tax", body) : { finish: "length" }),
    }),
  });
  const { exit } = await shop.run(model, "Fix total() in cart.py", "--check", UNITTEST);
  expect([exit, model.asked("narrow").length]).toEqual([0, 2]);
});

test.each([
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"],
  ["<seed:think>", "</seed:think>"],
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["<|channel>thought", "<channel|>"],
  ["<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"],
])("a thought in %s is kept out of the answer, also as it streams", async (open, close) => {
  const { text, reasoning, shown, thought } = await replyTo({ text: `${open}Hmm.${close}Two.`, chunkSize: 3 });
  expect([text, shown, reasoning.text, thought]).toEqual(["Two.", "Two.", "Hmm.", "Hmm."]);
});

test.each(["", "<think>Write it.</think>", "Write it.</think>"])(
  "a closing tag inside a call is its argument, after %j",
  async (thought) => {
    const input = { path: "tags.txt", content: "a\n</think>\nb" };
    const text = `${thought}<tool_call>\n<function=write_file>\n<parameter=path>\n${input.path}\n</parameter>\n<parameter=content>\n${input.content}\n</parameter>\n</function>\n</tool_call>`;
    expect((await replyTo(say(text))).made).toEqual([["write_file", input]]);
  },
);

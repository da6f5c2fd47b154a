import { expect, test } from "bun:test";
import { call, calls, say, serveScript } from "../support/model-server.ts";
import { makeProject } from "../support/project.ts";
import { create, finish, lastOf, promptOf } from "../support/replies.ts";
import { clientOf, offered, replyTo } from "./client.ts";
import { llamaCpp, OLLAMA, serverWith } from "./kinds.ts";

const TASK = ["run", "--yes", "--json", "--mode", "fast", "Write b.txt"];
const CHECK = ["--check", "test -f b.txt"];
const WRITE = calls(create("b.txt", "new\n"), finish());

const refusal = (error) => ({ status: 400, error });

test.each([
  ["Ollama's 500", { status: 500, error: "error parsing tool call: raw='{\"a', err=unexpected end of JSON input" }],
  ["Ollama's empty stream", { breaks: "close" }],
  [
    "a 500 that quotes talk of a context",
    { status: 500, error: "Failed to parse input at pos 9: context size exceeded" },
  ],
  [
    "llama-server's error in the stream",
    {
      chunks: [{ error: { message: "The model produced output that does not match the expected peg-native format" } }],
    },
  ],
])("%s is the model's slip: it is told, and the same request is not sent again", async (_, slip) => {
  using shop = makeProject();
  using model = serveScript([slip, WRITE]);
  const { exit } = await shop.loa([...TASK, ...CHECK], { model });
  expect([exit, lastOf(model.requests[1])]).toEqual([0, expect.stringContaining("could not parse your call")]);
});

test("calls that never parse end the task as not done, with that cause", async () => {
  using shop = makeProject();
  using model = serveScript(() => ({ status: 500, error: "Failed to parse tool call arguments as JSON" }));
  const { exit, result } = await shop.loa([...TASK, ...CHECK], { model });
  expect([exit, result.reason]).toEqual([1, expect.stringContaining("could not parse the model's calls")]);
});

test("a router that takes over five seconds to load a model still gives its window", async () => {
  const props = () => Response.json({ default_generation_settings: { n_ctx: 131_072 } });
  const answers = [async () => Response.json({ error: { message: "Loading model" } }, { status: 503 })];
  const load = () => answers.shift()?.() ?? Bun.sleep(5100).then(props);
  using router = serveScript([], serverWith("llamacpp", { "/props": load }));
  expect((await clientOf(router.url).endpoint.describe("scripted")).window).toBe(131_072);
});

test("Ollama's silence while it writes a call does not trip the idle limit", async () => {
  const whole = { index: 0, function: { name: "read_file", arguments: '{"path":"a"}' } };
  const chunks = [{ content: "Reading." }, { tool_calls: [whole] }].map((delta) => ({ choices: [{ delta }] }));
  using model = serveScript([{ chunks, chunkDelayMs: 200 }], OLLAMA);
  const client = clientOf(model.url, { model_idle_timeout_seconds: 0.05 });
  await client.endpoint.describe("scripted");
  expect((await client.ask({ tools: offered })).calls).toMatchObject([whole.function]);
  expect(client.count("retry")).toBe(0);
});

test.each([
  ["Ollama", OLLAMA, true],
  ["another server", {}, false],
])("after a cut, the last call that came from %s runs only if it is sure to be whole", async (_, server, runs) => {
  using shop = makeProject();
  using model = serveScript([{ ...create("b.txt", "new\n"), finish: "length" }], server);
  await shop.loa([...TASK, ...CHECK], { model, env: { LOA_MAX_CALLS: "1" } });
  expect(shop.has("b.txt")).toBe(runs);
});

test("fields that a server refuses by name are left out from then on, and the user is told", async () => {
  using shop = makeProject();
  using model = serveScript([
    refusal("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."),
    WRITE,
    refusal("json_schema is not available"),
    say('Here is my verdict: {"reason": "It is there.", "verdict": "met"}'),
  ]);
  const { exit, events } = await shop.loa(TASK, { model });
  const fields = ["max_tokens", "max_completion_tokens", "response_format"];
  expect([exit, ...model.requests.map((body) => fields.filter((field) => field in body))]).toEqual([
    0,
    ["max_tokens"],
    ["max_completion_tokens"],
    ["max_completion_tokens", "response_format"],
    ["max_completion_tokens"],
  ]);
  expect(events.filter(({ type }) => type === "warned").map(({ text }) => text)).toEqual([
    expect.stringContaining("refuses max_tokens"),
    expect.stringContaining("refuses response_format"),
  ]);
});

test("a refused field that the user put in extra_body is an error, whatever its value", async () => {
  using shop = makeProject();
  using model = serveScript([refusal("Unsupported value: 'temperature' does not support 0")]);
  const { exit, result } = await shop.loa(TASK, { model, env: { LOA_EXTRA_BODY: '{"temperature":0}' } });
  expect([exit, result.reason]).toEqual([2, expect.stringContaining("'temperature' does not support 0")]);
});

test("Kimi's call ids go back as they came", async () => {
  using shop = makeProject({ "a.txt": "one\n" });
  const id = "functions.read_file:0";
  using model = serveScript([{ calls: [{ id, name: "read_file", arguments: { path: "a.txt" } }] }, WRITE]);
  await shop.loa([...TASK, ...CHECK], { model });
  expect(model.requests[1].messages.slice(-2)).toMatchObject([{ tool_calls: [{ id }] }, { tool_call_id: id }]);
});

test("DeepSeek V3's calls are read from its text, and are not shown as an answer", async () => {
  const one = (path) =>
    `<｜tool▁call▁begin｜>function<｜tool▁sep｜>read_file\n\`\`\`json\n{"path":"${path}"}\n\`\`\`<｜tool▁call▁end｜>`;
  const text = `Reading.<｜tool▁calls▁begin｜>${one("a")}\n${one("b")}<｜tool▁calls▁end｜>`;
  const { made, shown } = await replyTo({ text, chunkSize: 5 });
  expect([shown, ...made]).toEqual(["Reading.", ["read_file", { path: "a" }], ["read_file", { path: "b" }]]);
});

test("where a server reports no cached tokens, they are estimated", async () => {
  using shop = makeProject({ "a.txt": "one\n" });
  const counted = (reply) => ({ ...reply, usage: { prompt: 1000, cached: undefined } });
  using model = serveScript([call("read_file", { path: "a.txt" }), WRITE].map(counted));
  const { result } = await shop.loa([...TASK, ...CHECK], { model });
  expect(result.usage.prompt_tokens).toBe(2000);
  expect(result.usage.cached_tokens).toBeWithin(850, 1000);
});

test("with a template that drops calls from the history, they are kept there as text", async () => {
  using shop = makeProject({ "a.txt": "one\n" });
  const asText = ({ calls }) => say(calls.map((one) => `<tool_call>\n${JSON.stringify(one)}\n</tool_call>`).join("\n"));
  const server = llamaCpp({ chat_template_caps: { supports_tools: true, supports_tool_calls: false } });
  using model = serveScript([call("read_file", { path: "a.txt" }), WRITE].map(asText), server);
  const { exit } = await shop.loa([...TASK, ...CHECK], { model });
  expect([exit, JSON.stringify(model.requests[1]).match(/"(tool_calls|tools|tool)"/)]).toEqual([0, null]);
  expect(promptOf(model.requests[1])).toMatch(/<tool_call>[^<]*"read_file"[^<]*a\.txt.*1\|one/s);
});

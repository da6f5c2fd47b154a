import { expect, test } from "bun:test";
import { join } from "node:path";
import { Overflow, ToolsUnsupported } from "../../src/model/errors.ts";
import { say, serveScript } from "../support/model-server.ts";
import { body, clientOf, failureOf } from "./client.ts";

async function until(condition) {
  while (!condition()) await Bun.sleep(5);
}

test("the body goes out as given, and usage and prefill progress come back", async () => {
  const prefill = { choices: [], prompt_progress: { total: 9, cache: 2, processed: 5 } };
  using model = serveScript([{ chunks: [prefill] }, say("Hello.")]);
  const client = clientOf(model.url);
  await client.ask();
  const { text, usage } = await client.ask({ top_k: 3 });
  expect(model.requests[1]).toEqual({ ...body, top_k: 3 });
  expect(text).toBe("Hello.");
  expect(usage.cached).toBeGreaterThanOrEqual(usage.prompt - 1);
  expect(client.progress).toContainEqual({ kind: "prefill", done: 5, total: 9, cached: 2 });
});

test("a server that does not stream is understood", async () => {
  const whole = { choices: [{ message: { content: "Hello." }, finish_reason: "stop" }] };
  using model = serveScript([], { intercept: () => Response.json(whole) });
  expect((await clientOf(model.url).ask()).text).toBe("Hello.");
});

test("empty events and comments are passed over, and the end mark needs no blank line after it", async () => {
  const text = `: ping\r\n\r\ndata: \r\n\r\ndata: {"choices":[{"delta":{"content":"Hello."}}]}\r\n\r\ndata: [DONE]`;
  using model = serveScript([], { intercept: () => new Response(text) });
  expect(await clientOf(model.url).ask()).toMatchObject({ text: "Hello.", end: "complete" });
});

test("a loading server and a broken stream are retried in plain sight, and half a reply is dropped", async () => {
  const errorEvent = { chunks: [{ error: { message: "slot died" } }] };
  using model = serveScript([
    { status: 503, error: "Loading model" },
    { text: "Ha", breaks: "close" },
    errorEvent,
    say("Whole."),
  ]);
  const client = clientOf(model.url);
  expect((await client.ask()).text).toBe("Whole.");
  const reasons = client.progress.flatMap((event) => event.reason ?? []);
  expect(reasons).toEqual(["503 Loading model", "the reply broke off", "slot died"]);
});

test("a server that dies mid-reply and comes back is asked again", async () => {
  const first = serveScript([{ text: "Ha", breaks: "hang" }]);
  const client = clientOf(first.url);
  const reply = client.ask();
  await until(() => client.count("text"));
  first.stop();
  await until(() => client.count("retry") === 2);
  using _second = serveScript([say("Whole.")], { port: first.port });
  expect((await reply).text).toBe("Whole.");
});

test("retries have a limit", async () => {
  using broken = serveScript(() => ({ status: 500, error: "out of\x1b[2J memory" }));
  expect((await failureOf(clientOf(broken.url).ask())).message).toContain("failed 4 times (500 out of memory)");
  using busy = serveScript(() => ({ status: 429, headers: { "retry-after": "86400" } }));
  expect(await failureOf(clientOf(busy.url).ask())).toMatchObject({ kind: "down" });
  expect(busy.requests).toHaveLength(1);
});

test("a line break that comes before the prompt has been read is not the first token", async () => {
  const chunks = ["\n", "Slow."].map((content) => ({ choices: [{ index: 0, delta: { content } }] }));
  using model = serveScript([{ chunks, chunkDelayMs: 150 }]);
  expect((await clientOf(model.url).ask()).firstTokenMs).toBeGreaterThan(140);
});

test("the wait for the first token and the wait between tokens have separate limits", async () => {
  using model = serveScript([{ text: "Ha", breaks: "hang" }, { text: "Slow.", delayMs: 600 }, { delayMs: 60_000 }]);
  const client = clientOf(model.url, { model_idle_timeout_seconds: 0.2 });
  const reply = await client.ask();
  expect(reply.firstTokenMs).toBeGreaterThan(550);
  expect([reply.text, client.count("retry")]).toEqual(["Slow.", 1]);
  const error = await failureOf(clientOf(model.url, { model_timeout_seconds: 0.1 }).ask());
  expect(error).toMatchObject({ kind: "timeout", message: expect.stringContaining("model_timeout_seconds") });
  model.assertFinished();
});

test.each([1, 2])("at most %d requests run at once, and time in the queue is no timeout", async (concurrency) => {
  using model = serveScript(() => ({ text: "Done.", delayMs: 200 }));
  const client = clientOf(model.url, { concurrency, model_timeout_seconds: 0.9 });
  await Promise.all(Array.from({ length: 6 }, () => client.ask()));
  expect([model.totals.mostOpen, client.count("queued")]).toEqual([concurrency, 6 - concurrency]);
});

test("requests that wait are sent in the order in which they were made", async () => {
  using model = serveScript(() => say("Done."));
  const client = clientOf(model.url, { concurrency: 1 });
  await Promise.all([1, 2, 3].map((seed) => client.ask({ seed }).then(() => client.ask({ seed: seed + 3 }))));
  expect(model.requests.map(({ seed }) => seed)).toEqual([1, 2, 3, 4, 5, 6]);
});

test("stopping closes the connection, empties the queue, ends a retry's wait and frees the slot", async () => {
  using model = serveScript([
    { text: "Ha", breaks: "hang" },
    { status: 503, headers: { "retry-after": "60" } },
    say("Next."),
  ]);
  const client = clientOf(model.url);
  for (const [kind, times] of [
    ["text", 2],
    ["retry", 1],
  ]) {
    const stop = new AbortController();
    const failures = Array.from({ length: times }, () => failureOf(client.ask({}, stop.signal)));
    await until(() => client.count(kind));
    stop.abort();
    for (const failure of failures) expect(await failure).toBe(stop.signal.reason);
    await until(() => model.totals.open === 0);
  }
  expect((await client.ask()).text).toBe("Next.");
});

test.each([
  [
    { error: { message: "too big", type: "exceed_context_size_error", n_prompt_tokens: 5000, n_ctx: 4096 } },
    4096,
    5000,
  ],
  [
    "This model's maximum context length is 4096 tokens. However, you requested 6000 tokens (5000 in the messages, 1000 in the completion).",
    4096,
    5000,
  ],
  [
    "'max_tokens' or 'max_completion_tokens' is too large: 1000. This model's maximum context length is 4096 tokens and your request has 3500 input tokens",
    4096,
    3500,
  ],
  [
    { object: "error", message: "The input (5000 tokens) is longer than the model's context length (4096 tokens)." },
    4096,
    5000,
  ],
  [
    { object: "error", message: "Input length (5000 tokens) exceeds the maximum allowed length (4090 tokens)." },
    4090,
    5000,
  ],
  [{ error: "Cannot truncate prompt with n_keep (5000) >= n_ctx (4096)" }, 4096, 5000],
  [
    {
      error:
        "Trying to keep the first 5000 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens",
    },
    4096,
    undefined,
  ],
  ["prompt is too long: 5000 tokens > 4096 maximum", 4096, 5000],
  ["Context size has been exceeded.", undefined, undefined],
])("an overflow is read and never resent: %j", async (error, window, promptTokens) => {
  const event = typeof error === "string" ? { error: { message: error } } : error;
  using model = serveScript([{ status: 400, error }, { chunks: [event] }]);
  for (const _way of ["status", "event"]) {
    const failure = await failureOf(clientOf(model.url).ask());
    expect(failure).toBeInstanceOf(Overflow);
    expect([failure.window, failure.promptTokens]).toEqual([window, promptTokens]);
  }
  model.assertFinished();
});

test.each(["library/tiny does not support tools", '"auto" tool choice requires --enable-auto-tool-choice'])(
  "a refusal of tools is told apart: %s",
  async (error) => {
    using model = serveScript([{ status: 400, error }]);
    expect(await failureOf(clientOf(model.url).ask())).toBeInstanceOf(ToolsUnsupported);
  },
);

test("a refused key is not repeated in the message", async () => {
  using model = serveScript([{ status: 401, error: "Bad key sk-12345678" }]);
  const error = await failureOf(clientOf(model.url, { api_key: "sk-12345678" }).ask());
  expect(error).toMatchObject({ kind: "key", message: expect.stringContaining("Bad key [redacted]") });
});

test("a router gets the conversation's id and its own token back", async () => {
  using model = serveScript(() => ({ text: "Hi.", headers: { "x-session-token": "pod-7" } }));
  const client = clientOf(model.url, { affinity_header: "x-user-id", headers: { "X-Team": "search" } });
  for (const conversation of ["one", "one", "two"]) await client.ask({}, undefined, conversation);
  const sent = model.headers.map((headers) =>
    ["x-team", "x-user-id", "x-session-token"].map((name) => headers.get(name)),
  );
  expect(sent).toEqual([
    ["search", "one", null],
    ["search", "one", "pod-7"],
    ["search", "two", null],
  ]);
});

test("a redirect is followed only within the chosen server", async () => {
  using elsewhere = serveScript([]);
  using model = serveScript(
    [say("Here."), { status: 307, headers: { location: `${elsewhere.url}/chat/completions` } }],
    {
      intercept: ({ url }) => (url.includes("/old/") ? Response.redirect(url.replace("/old/", "/"), 308) : undefined),
    },
  );
  const client = clientOf(model.url.replace("/v1", "/old/v1"));
  expect((await client.ask()).text).toBe("Here.");
  expect(await failureOf(client.ask())).toMatchObject({ kind: "url", message: expect.stringContaining(elsewhere.url) });
  expect(elsewhere.requests).toEqual([]);
});

test("a proxy sees nothing meant for loopback, and OPENAI_ variables reach no one", async () => {
  let proxied = 0;
  using proxy = serveScript([], { intercept: () => new Response(`${++proxied}`, { status: 400 }) });
  using model = serveScript([say("Direct.")]);
  const leaky = ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"].map((name) => [`OPENAI_${name}`, "leak"]);
  const env = {
    ...Object.fromEntries(leaky),
    OPENAI_CUSTOM_HEADERS: "x-other: leak",
    OPENAI_BASE_URL: proxy.url,
    OPENAI_LOG: "debug",
    HTTP_PROXY: new URL(proxy.url).origin,
  };
  const code = `import { clientOf } from ${JSON.stringify(join(import.meta.dir, "client.ts"))};
    const client = clientOf("http://localhost:${model.port}/v1");
    await client.endpoint.describe(undefined);
    console.log((await client.ask()).text);`;
  expect(await Bun.spawn([process.execPath, "-e", code], { env }).stdout.text()).toBe("Direct.\n");
  expect(proxied).toBe(0);
  expect(JSON.stringify(model.headers)).not.toMatch(/leak|authorization/);
});

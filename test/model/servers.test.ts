import { expect, test } from "bun:test";
import { findLocalServers } from "../../src/model/discover.ts";
import { say, serveScript } from "../support/model-server.ts";
import { clientOf, failureOf } from "./client.ts";

/** A server that answers each path with fixed JSON, or with what a function gives. */
function serveRoutes(routes) {
  const seen = [];
  const server = serveScript([], {
    intercept(request) {
      const path = new URL(request.url).pathname;
      seen.push(`${request.method} ${path}`);
      const answer = typeof routes[path] === "function" ? routes[path]() : routes[path];
      return answer instanceof Response ? answer : Response.json(answer ?? {}, { status: answer ? 200 : 404 });
    },
  });
  return { ...server, seen };
}
const listing = (entry) => ({ "/v1/models": { data: [{ id: "m", ...entry }] } });
const describe = (server, name, settings) => clientOf(server.url, settings).endpoint.describe(name);

test("a listed window costs one request, once", async () => {
  using server = serveRoutes(listing({ owned_by: "vllm", max_model_len: 9000 }));
  const { endpoint } = clientOf(server.url);
  expect(await endpoint.describe(undefined)).toEqual({
    name: "m",
    server: "vLLM",
    window: 9000,
    windowKnown: true,
    tools: "native",
    params: { stream: true, stream_options: { include_usage: true } },
  });
  await endpoint.describe("m");
  expect((await failureOf(endpoint.describe("other"))).message).toContain("It serves m.");
  expect(server.seen).toEqual(["GET /v1/models"]);
});

test("llama-server gives its served window, not the trained one, and says if the template lacks tools", async () => {
  using server = serveRoutes({
    ...listing({ owned_by: "llamacpp", meta: { n_ctx_train: 262_144 } }),
    "/props": {
      default_generation_settings: { n_ctx: 8192 },
      chat_template: "{% if preserve_thinking %}",
      chat_template_caps: { supports_tools: false },
    },
  });
  expect(await describe(server, "any name")).toMatchObject({
    window: 8192,
    tools: "text",
    params: { return_progress: true, chat_template_kwargs: { preserve_thinking: true } },
  });
});

test("Ollama's model is loaded to learn its window, and keeps its own sampling unless the user sets it", async () => {
  const running = [];
  using server = serveRoutes({
    ...listing({ id: "m:latest", owned_by: "someone" }),
    "/api/ps": { models: running },
    "/api/show": { capabilities: ["tools"], parameters: "top_p    0.5\ntemperature   0.6" },
    "/api/chat": () => ({ done: running.push({ name: "m:latest", context_length: 4096 }) }),
  });
  expect(await describe(server, "m", { temperature: 0 })).toMatchObject({
    server: "Ollama",
    window: 4096,
    params: { temperature: 0, top_p: 0.5 },
  });
});

test("Ollama's window is found when the weights were loaded under another name", async () => {
  const loaded = (name, family, context_length) => ({ name, context_length, details: { family } });
  using server = serveRoutes({
    ...listing({ owned_by: "library" }),
    "/api/ps": { models: [loaded("embedder", "bert", 512), loaded("twin", "llama", 4096)] },
    "/api/show": { details: { family: "llama" } },
    "/api/chat": { done: true },
  });
  expect((await describe(server, "m")).window).toBe(4096);
});

test("LM Studio and LiteLLM tell their windows in their own places", async () => {
  const loaded = { key: "m", max_context_length: 99_999, loaded_instances: [{ config: { context_length: 8000 } }] };
  using studio = serveRoutes({ ...listing(), "/api/v1/models": { models: [loaded] } });
  using router = serveRoutes({
    ...listing(),
    "/model/info": { data: [{ model_name: "m", model_info: { max_input_tokens: 7000 } }] },
  });
  expect([(await describe(studio)).window, (await describe(router)).window]).toEqual([8000, 7000]);
});

test("context_window fills in for a silent server, and never exceeds what one tells", async () => {
  using silent = serveScript([], { tellsWindow: false });
  using telling = serveScript([], { window: 8000 });
  expect(await describe(silent)).toMatchObject({ windowKnown: false });
  expect(await describe(silent, undefined, { context_window: 50_000 })).toMatchObject({
    window: 50_000,
    windowKnown: true,
  });
  expect(await describe(telling, undefined, { context_window: 50_000 })).toMatchObject({ window: 8000 });
});

test("with no name, the only chat model is taken, and several are listed", async () => {
  using one = serveScript([], { models: ["nomic-embed-text", "a"] });
  using two = serveScript([], { models: ["a", "b"] });
  expect((await describe(one)).name).toBe("a");
  expect(await failureOf(describe(two))).toMatchObject({ kind: "model", message: expect.stringContaining("a, b") });
});

test("a path without /v1 works, and so does a gateway that lists nothing", async () => {
  using nested = serveRoutes({ "/llm/v1/models": { data: [{ id: "m", max_model_len: 1 }] } });
  expect((await clientOf(nested.url.replace("/v1", "/llm")).endpoint.list()).url).toEndWith("/llm/v1");
  using gateway = serveScript([say("Hi.")], {
    intercept: ({ method }) => (method === "GET" ? new Response("", { status: 404 }) : undefined),
  });
  const client = clientOf(gateway.url);
  await client.endpoint.describe("m");
  expect((await client.ask()).text).toBe("Hi.");
});

test("a loading server is waited for, and a dead one is not", async () => {
  let asked = 0;
  using server = serveScript([], {
    intercept: () => (++asked < 3 ? new Response("Loading", { status: 503 }) : undefined),
  });
  const client = clientOf(server.url);
  await client.endpoint.describe(undefined, client);
  expect(client.count("retry")).toBe(2);
  server.stop();
  const dead = clientOf(server.url);
  expect(await failureOf(dead.endpoint.describe("m", dead))).toMatchObject({ kind: "down" });
  expect(dead.progress).toEqual([]);
});

test("discovery reports model servers only, and only asks for their lists", async () => {
  using llama = serveRoutes(listing({ owned_by: "llamacpp" }));
  using site = serveRoutes({ "/v1/models": () => new Response("<html>") });
  using closed = serveScript([]);
  closed.stop();
  expect(await findLocalServers([site.port, closed.port, llama.port])).toEqual([
    { url: llama.url, server: "llama.cpp", models: ["m"] },
  ]);
  expect([...llama.seen, ...site.seen]).toEqual(["GET /v1/models", "GET /v1/models"]);
});

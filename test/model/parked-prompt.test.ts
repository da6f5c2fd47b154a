import { expect, test } from "bun:test";
import { say, serveScript } from "../support/model-server.ts";
import { clientOf } from "./client.ts";

const prompt = (system, user) => ({
  messages: [
    { role: "system", content: system },
    { role: "user", content: user },
  ],
});
const step = (text) => prompt("Rules. ".repeat(400), text);
const [long, short, judging] = [step("Long. ".repeat(3000)), step("Short."), prompt("Judge.", "A diff.")];

/** The requests that a server gets for these prompts. With `tools: false` it calls itself llama-server. */
async function sentFor(prompts, { script = () => say("Done."), server = { tools: false }, settings = {} } = {}) {
  using model = serveScript(script, server);
  const client = clientOf(model.url, settings);
  await client.endpoint.describe(undefined);
  const replies = [];
  for (const one of prompts) replies.push(await client.ask(one));
  expect(replies.map(({ text }) => text)).toEqual(prompts.map(() => "Done."));
  expect(replies.filter(({ recalled }) => recalled)).toHaveLength(model.requests.length - prompts.length);
  expect(client.streamed("text")).toBe("Done.".repeat(prompts.length));
  return model.requests;
}

test("llama-server is sent a long prompt again before one that shares only its start", async () => {
  const sent = await sentFor([long, judging, judging, short]);
  expect(sent.slice(3)).toEqual([{ ...sent[0], max_tokens: 1 }, expect.objectContaining(short)]);
});

test.each([
  ["the prompt goes on", [long, judging, long], {}],
  ["nothing came between", [long, short], {}],
  ["the parked prompt is short", [short, judging, long], {}],
  ["another model came between", [long, { ...judging, model: "judge" }, short], {}],
  ["the server is another", [long, judging, short], { server: {} }],
  ["requests may overlap", [long, judging, short], { settings: { concurrency: 2 } }],
])("nothing is sent again when %s", async (_, prompts, options) => {
  expect(await sentFor(prompts, options)).toHaveLength(prompts.length);
});

test.each([
  ["has lost it", { chunks: [{ prompt_progress: { total: 5000, cache: 4, processed: 4 } }], breaks: "hang" }],
  ["fails", { status: 500 }],
])("a server that %s is not waited for, and not asked again", async (_, recalled) => {
  const script = ({ max_tokens }) => (max_tokens === 1 ? recalled : say("Done."));
  const sent = await sentFor([long, judging, short, long, judging, short], { script });
  expect(sent.filter(({ max_tokens }) => max_tokens === 1)).toHaveLength(1);
});

const url = process.env.LOA_BASE_URL ?? "";

test.skipIf(!url)(
  "a real llama-server keeps the start of a long prompt past an unrelated one",
  async () => {
    const client = clientOf(url);
    const { name, server, params } = await client.endpoint.describe(process.env.LOA_MODEL);
    if (server !== "llama.cpp") return;
    const ask = async (one) => (await client.ask({ ...params, ...one, model: name, max_tokens: 4 })).usage;
    // A recall that missed would be the last, so the second round shows that the first was a hit.
    for (const rules of ["Understand everything. ", "Remember everything. "].map((text) => text.repeat(100))) {
      await ask(prompt(rules, "Something altogether different. ".repeat(400)));
      await ask(judging);
      const usage = await ask(prompt(rules, "Short."));
      expect(usage.cached).toBeGreaterThan(0.9 * usage.prompt);
    }
  },
  240_000,
);

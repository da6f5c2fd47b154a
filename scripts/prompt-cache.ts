/**
 * Measures how much of Loa's prompts a real llama-server takes from its cache. Build first, and give each scene a
 * fresh server:
 *
 *     LLAMA_ARG_CTX_SIZE=16384 scripts/real-server.sh bun scripts/prompt-cache.ts repair
 *
 * The replies are scripted, but the server reads each request first, and `cached` is its own count. `possible` is the
 * longest start, in the server's tokens, that the prompt shares with one that was answered before it was sent.
 */
import type { ChatBody } from "../src/model/types.ts";
import { call, calls, serveScript } from "../test/support/model-server.ts";
import { makeProject } from "../test/support/project.ts";
import { create, finish, met, shell, stepIn, unmet } from "../test/support/replies.ts";

interface Scene {
  /** For each step, how many files it reads, one a turn, before it writes its own. */
  reads: Record<string, number>;
  concurrency?: number;
  /** The evaluator sends the first piece of work back. */
  refuses?: boolean;
}

const SCENES: Record<string, Scene> = {
  repair: { reads: { a: 1 }, refuses: true },
  siblings: { reads: { a: 1, b: 1 } },
  "long-step": { reads: { a: 12, b: 1 } },
  parallel: { reads: { a: 2, b: 2 }, concurrency: 2 },
};

const scene = SCENES[process.argv[2] ?? ""];
const server = process.env.LOA_BASE_URL;
if (!scene || !server) throw new Error(`Run under scripts/real-server.sh, with: ${Object.keys(SCENES).join("|")}`);
const { reads, concurrency = 1 } = scene;
let refusals = Number(scene.refuses ?? 0);

async function post<Answer>(path: string, body: object): Promise<Answer> {
  const response = await fetch(new URL(path, server), { method: "POST", body: JSON.stringify(body), timeout: false });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return (await response.json()) as Answer;
}

function sharedStart(a: number[], b: number[]): number {
  const differs = a.findIndex((token, index) => token !== b[index]);
  // The server always reads the last token itself.
  return differs < 0 ? a.length - 1 : differs;
}

type Usage = { prompt_tokens: number; prompt_tokens_details: { cached_tokens: number } };

const answered: number[][] = [];
const rows: { request: string; prompt: number; possible: number; cached: number }[] = [];

async function prefill(body: ChatBody, request: string) {
  const { prompt } = await post<{ prompt: string }>("/apply-template", body);
  const { tokens } = await post<{ tokens: number[] }>("/tokenize", { content: prompt });
  const possible = Math.max(0, ...answered.map((earlier) => sharedStart(tokens, earlier)));
  // A slot that is done at once would be free for the other step, as it is not while a model writes.
  const writing = { max_tokens: concurrency > 1 ? 16 : 1, ignore_eos: true };
  const { usage } = await post<{ usage: Usage }>("/v1/chat/completions", { ...body, ...writing, stream: false });
  answered.push(tokens);
  const counts = { prompt: usage.prompt_tokens, cached: usage.prompt_tokens_details.cached_tokens };
  rows.push({ request, ...counts, possible });
  return counts;
}

async function reply(body: ChatBody) {
  const step = stepIn(body);
  const turn = body.messages.filter(({ role }) => role === "assistant").length;
  const isRecall = body.max_tokens === 1;
  const usage = await prefill(body, step ? `step ${step}, turn ${turn + 1}${isRecall ? " again" : ""}` : "evaluator");
  if (isRecall) return { text: ".", usage };
  if (!step) return refusals-- > 0 ? unmet("It lacks a heading.") : met();
  // A command takes time, during which the step's slot on the server stands idle.
  if (turn < (reads[step] ?? 0)) return calls(call("read_file", { path: `data/${step}${turn}.dat` }), shell("sleep 1"));
  return calls(create(`${step}.md`, `Draft ${turn} of part ${step}.\n`), finish());
}

const plan = {
  goal: "Write the report",
  steps: Object.keys(reads).map((id) => ({ id, goal: `Write part ${id}`, scope: [`${id}.md`] })),
};
using shop = makeProject({ "plan.yaml": Bun.YAML.stringify(plan) });
for (const [step, files] of Object.entries(reads)) {
  for (let file = 0; file < files; file++) {
    shop.write(`data/${step}${file}.dat`, `The shop ${step} sold ${file} of these things on that day.\n`.repeat(20));
  }
}
using model = serveScript(reply, {
  // Loa must take this for the llama-server that it stands before.
  intercept: ({ method, url }) => (method === "GET" ? fetch(new URL(new URL(url).pathname, server)) : undefined),
});
const { exit, stderr } = await shop.run(model, "--plan", "plan.yaml", "--concurrency", String(concurrency));
model.assertFinished();
if (exit !== 0) throw new Error(`The task was not done. ${stderr}`);

console.table(rows);
const lost = rows.reduce((sum, { possible, cached }) => sum + Math.max(0, possible - cached), 0);
const uncached = rows.reduce((sum, { prompt, cached }) => sum + prompt - cached, 0);
console.log(`${uncached} tokens were not cached; ${lost} of them could have been.`);

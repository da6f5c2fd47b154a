/** One inference, on the record: the request as blocks, and the reply. */
import { type Block, bodyOf, bytesOf, textOf } from "../../context/blocks.ts";
import { replyAllowance } from "../../context/budget.ts";
import { sha256 } from "../../journal/journal.ts";
import { EndpointError, FieldRefused, Overflow, ToolsUnsupported } from "../../model/errors.ts";
import { type ReplyOptions, thinkingBound } from "../../model/params.ts";
import { serverNamed } from "../../model/servers.ts";
import type { Reply } from "../../model/types.ts";
import type { WasteLimits } from "../../model/waste.ts";
import type { RequestSent, Understanding } from "../../task/events.ts";
import { toolSpecsOf } from "../../tools/tools.ts";
import { Halt, type Run } from "../run.ts";
import { learn, lessonOf, tokensSeenIfCut } from "./misfit.ts";
import type { Model } from "./model.ts";

export interface Inference extends Partial<Omit<ReplyOptions, "thinkingTokens">> {
  step?: string;
  blocks: Block[];
  /** How many of the person's messages the blocks hold. */
  heard?: number;
  offersTools?: boolean;
  limits?: WasteLimits;
  /** Reads the reply before it is recorded. */
  understand?(reply: Reply): Promise<Understanding & { reply: Reply }>;
}

/** Well above the average, so that a server which bounds the thinking itself does so first. */
const CHARS_A_THOUGHT_TOKEN = 6;

/** Asks the model. Undefined if the request did not suit the server: the caller then builds it anew. */
export async function infer(run: Run, model: Model, inference: Inference): Promise<Reply | undefined> {
  refuseOverLimit(run);
  const { step, blocks, heard, format, temperature, reasoning = model.reasoning } = inference;
  const { info, role, budget } = model;
  const bytes = bytesOf(blocks);
  const allowance = replyAllowance(budget, bytes, run.settings);
  const thinkingTokens = thinkingBound(reasoning, allowance);
  // A model that was told not to think may be unable to stop, and then gets the usual bound.
  const mostThought = thinkingTokens || thinkingBound(undefined, allowance);
  const thinkingChars = CHARS_A_THOUGHT_TOKEN * mostThought;
  const roomToThink = hasOverthought(run, step) ? mostThought : thinkingTokens;
  const maxTokens = Math.min(allowance, (inference.maxTokens ?? Infinity) + roomToThink);
  const params = run.endpoint.params(info, { maxTokens, reasoning, thinkingTokens, format, temperature });
  const limits = { ...inference.limits, thinkingChars };
  // Text that may be a thought gets a thought's room, and a code block in it is not the answer.
  if (serverNamed(info.server)?.mayMixThought) {
    limits.proseChars &&= limits.proseChars + thinkingChars;
    limits.endsWithBlock = false;
  }
  const body = bodyOf(blocks, params);
  const sent = { step, role, params, bytes, heard, window: budget.window, body: sha256(JSON.stringify(body)) };
  const request = recordRequest(run, blocks, sent);
  try {
    const reply = await run.endpoint.ask(body, {
      signal: run.signal,
      offered: inference.offersTools ? toolSpecsOf(run.task) : [],
      limits,
      conversation: sha256(`${run.task.startedAt} ${run.task.id}`).slice(0, 32),
      onProgress(progress) {
        run.face.onProgress?.(progress, step);
        // No reply is in hand, so a pause has nothing to wait for.
        if (progress.kind === "retry" && run.task.halt === "pause") run.stop("Paused.", "paused");
      },
    });
    const seen = tokensSeenIfCut(reply, blocks);
    const understood = seen ? { discarded: true } : await inference.understand?.(reply);
    const estimatedCached = estimateCached(run, model, blocks, reply);
    run.log.record({ type: "reply", step, role, request, reply, estimatedCached, ...understood });
    if (seen) {
      const text = `The server cut the prompt to ${seen} tokens without saying so. Loa now keeps within that; raise the server's window (OLLAMA_CONTEXT_LENGTH, or the context length in LM Studio).`;
      run.log.record({ type: "warned", text });
      return learn(run, model, { window: Math.min(seen, Math.floor(budget.window * 0.9)) }, text);
    }
    run.misfits = 0;
    return reply;
  } catch (error) {
    if (error instanceof FieldRefused)
      return void run.warnOnce(`The server refuses ${error.field}, so Loa asks without it.`);
    if (error instanceof ToolsUnsupported) return learn(run, model, { textTools: true }, error.message);
    if (error instanceof Overflow) return learn(run, model, lessonOf(error, budget, bytes, maxTokens), error.message);
    // Servers word their refusal of images in many ways. If the fault is another, the next request shows it.
    if (error instanceof EndpointError && error.kind === "request" && blocks.some((block) => "image" in block)) {
      run.blind.add(info.name);
      run.warnOnce(
        `${info.name} is told only the names of the images, since a request with them failed: ${error.message}`,
      );
      return undefined;
    }
    throw error;
  }
}

/** Whether a reply of the step has been spent on thinking alone. */
const hasOverthought = ({ task }: Run, step = ""): boolean =>
  task.steps.get(step)?.attempts.some(({ turns }) => turns.some(({ end }) => end === "thinking")) ?? false;

/** Where a server reports no cached tokens, it is taken to have kept the model's last prompt. */
function estimateCached({ lastPrompts }: Run, { info }: Model, blocks: Block[], { usage }: Reply): number | undefined {
  if (usage.cached !== null || !usage.prompt) return undefined;
  const [last = [], texts] = [lastPrompts.get(info.name), blocks.map(textOf)];
  lastPrompts.set(info.name, texts);
  const firstNew = texts.findIndex((text, index) => text !== last[index]);
  return Math.floor((usage.prompt * bytesOf(firstNew < 0 ? blocks : blocks.slice(0, firstNew))) / bytesOf(blocks));
}

function refuseOverLimit({ settings: { max_calls, max_tokens }, task, usageAtStart }: Run): void {
  const spent = (usage: typeof task.usage) => usage.prompt_tokens - usage.cached_tokens + usage.completion_tokens;
  if (max_calls && task.usage.calls - usageAtStart.calls >= max_calls) {
    throw new Halt("stopped", `Stopped at the limit of ${max_calls} model calls (max_calls).`);
  }
  if (max_tokens && spent(task.usage) - spent(usageAtStart) >= max_tokens) {
    throw new Halt("stopped", `Stopped at the limit of ${max_tokens} tokens (max_tokens).`);
  }
}

/** Stores only the blocks that the step's last request lacked, so the journal grows with what is new. */
function recordRequest(run: Run, blocks: Block[], sent: Omit<RequestSent, "type" | "blocks">): number {
  const texts = blocks.map((block) => JSON.stringify(block));
  const last = run.lastRequests.get(sent.step);
  const base = last?.blocks.every((text, index) => text === texts[index]) ? last : undefined;
  run.log.decide(() => {
    const added = texts.slice(base?.blocks.length).map((text) => run.project.journal.putBlock(text));
    return [{ type: "request", ...sent, extends: base?.seq, blocks: added }];
  });
  const seq = run.task.requests.at(-1)?.seq ?? 0;
  if (sent.role !== "evaluating") run.lastRequests.set(sent.step, { seq, blocks: texts });
  return seq;
}

/** One inference, on the record: the request as blocks, and the reply. */
import { type Block, bodyOf, bytesOf } from "../../context/blocks.ts";
import { replyAllowance } from "../../context/budget.ts";
import { sha256 } from "../../journal/journal.ts";
import { EndpointError, Overflow, ToolsUnsupported } from "../../model/errors.ts";
import type { Reply } from "../../model/types.ts";
import type { RequestSent } from "../../task/events.ts";
import { toolSpecsOf } from "../../tools/tools.ts";
import { Halt, type Run } from "../run.ts";
import { learn, lessonOf, tokensSeenIfCut } from "./misfit.ts";
import type { Model } from "./model.ts";

/** Asks the model. Undefined if the request did not suit the server: the caller then builds it anew. */
export async function infer(
  run: Run,
  model: Model,
  { step, blocks, heard, format }: { step?: string; blocks: Block[]; heard?: number; format?: unknown },
): Promise<Reply | undefined> {
  refuseOverLimit(run);
  const { info, role, budget } = model;
  const bytes = bytesOf(blocks);
  const max_tokens = replyAllowance(budget, bytes, run.settings);
  const params = { model: info.name, ...info.params, max_tokens, ...(format ? { response_format: format } : {}) };
  const body = bodyOf(blocks, params);
  const sent = { step, role, params, bytes, heard, window: budget.window, body: sha256(JSON.stringify(body)) };
  const request = recordRequest(run, blocks, sent);
  try {
    const reply = await run.endpoint.ask(body, {
      signal: run.signal,
      offered: format ? [] : toolSpecsOf(run.task),
      conversation: sha256(`${run.task.startedAt} ${run.task.id}`).slice(0, 32),
      onProgress(progress) {
        run.face.onProgress?.(progress, step);
        // No reply is in hand, so a pause has nothing to wait for.
        if (progress.kind === "retry" && run.task.halt === "pause") run.stop("Paused.", "paused");
      },
    });
    const seen = tokensSeenIfCut(reply, blocks);
    run.log.record({ type: "reply", step, role, request, reply, ...(seen && { discarded: true }) });
    if (seen) {
      const text = `The server cut the prompt to ${seen} tokens without saying so. Loa now keeps within that; raise the server's window (OLLAMA_CONTEXT_LENGTH, or the context length in LM Studio).`;
      run.log.record({ type: "warned", text });
      return learn(run, model, { window: Math.min(seen, Math.floor(budget.window * 0.9)) }, text);
    }
    run.misfits = 0;
    return reply;
  } catch (error) {
    if (error instanceof ToolsUnsupported) return learn(run, model, { textTools: true }, error.message);
    if (error instanceof Overflow) return learn(run, model, lessonOf(error, budget, bytes, max_tokens), error.message);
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

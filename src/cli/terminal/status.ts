import { joined, percent } from "../../../views/words/figures.ts";
import type { ModelInfo } from "../../model/types.ts";
import type { Task } from "../../task/state.ts";

const TOKENS_A_BYTE = 1 / 4;

/** The latest request that holds the conversation, and its tokens as the server counted them or as they are estimated. */
export function lastPromptOf({ requests, models }: Task) {
  const request = requests.findLast(({ role }) => role !== "evaluating");
  if (!request) return undefined;
  const rate = models.get(request.model)?.tokensPerByte ?? TOKENS_A_BYTE;
  return { ...request, tokens: request.usage?.prompt ?? Math.round(request.bytes * rate) };
}

/** "qwen3 · 12% of 32k". `model` is the one that the next request goes to, if that is known. */
export function describeModel(task: Task | undefined, model?: Pick<ModelInfo, "name" | "window">): string {
  const last = task && lastPromptOf(task);
  const name = model?.name ?? last?.model;
  const window = last && last.model === name ? last.window : model?.window;
  const used = window && `${percent(last?.tokens ?? 0, window)} of ${Math.round(window / 1024)}k`;
  return joined(name, used || undefined);
}

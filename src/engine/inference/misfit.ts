/** What a request that did not suit the server teaches, so that the next one does. */
import { type Block, bytesOf } from "../../context/blocks.ts";
import type { Budget } from "../../context/budget.ts";
import type { Overflow } from "../../model/errors.ts";
import type { Reply } from "../../model/types.ts";
import type { ModelFacts } from "../../task/state.ts";

/** No tokenizer packs prose and code tighter than this; a count that says so is of a prompt that the server cut. */
const MOST_BYTES_A_TOKEN = 7;
const SMALLEST_WINDOW = 1900;

export function tokensSeenIfCut({ usage: { prompt } }: Reply, blocks: Block[]): number | undefined {
  if (!prompt || prompt < SMALLEST_WINDOW) return undefined;
  // Templates may drop old reasoning, and runs of one character make long tokens, so neither counts.
  const texts = blocks
    .map((block) => ("message" in block ? block.message.content : "joins" in block ? block.joins : ""))
    .map((text) => text.replace(/(.)\1{3,}/gs, "$1"));
  const tools = blocks.filter((block) => "tools" in block);
  return texts.join("").length + bytesOf(tools) > prompt * MOST_BYTES_A_TOKEN ? prompt : undefined;
}

/** What makes the next request smaller: the window or the count that the server names or, with neither, a guess. */
export function lessonOf(
  { window, promptTokens }: Overflow,
  budget: Budget,
  bytes: number,
  allowance: number,
): ModelFacts {
  const estimate = bytes * budget.tokensPerByte;
  const isDenser = promptTokens !== undefined && promptTokens > estimate * 1.02;
  const facts = isDenser ? { tokensPerByte: promptTokens / bytes } : {};
  if (window && window < budget.window) return { ...facts, window };
  return isDenser && window
    ? facts
    : { ...facts, window: Math.floor(Math.min(budget.window, estimate + allowance) * 0.8) };
}

/** The model that serves a role, the budget that its window gives, and what an overflow shows of that window. */

import { UserError } from "../../base/user-error.ts";
import type { Reasoning } from "../../config/kinds.ts";
import { type Block, bytesOf } from "../../context/blocks.ts";
import type { Budget } from "../../context/budget.ts";
import type { Overflow } from "../../model/errors.ts";
import type { ModelInfo, Reply } from "../../model/types.ts";
import type { Role } from "../../task/events.ts";
import type { ModelFacts } from "../../task/state.ts";
import type { SlipRecord } from "./slips.ts";

export interface Model {
  info: ModelInfo;
  role: Role;
  budget: Budget;
  textTools: boolean;
  reasoning?: Reasoning;
  slips: SlipRecord;
}

export const windowTooSmall = ({ info, budget }: Model, needed: number): UserError =>
  new UserError(
    `The window of ${budget.window} tokens is too small: the prompt needs about ${Math.ceil(needed * budget.tokensPerByte)}, ` +
      `and the reply ${budget.reserve}. ${
        budget.window < info.window
          ? "Raise context_budget or the server's window"
          : "Serve the model with a larger one (llama-server -c, OLLAMA_CONTEXT_LENGTH, vLLM --max-model-len)"
      }, or shorten the request.`,
  );

/** No tokenizer packs prose and code tighter than this; a count that says so is of a prompt that the server cut. */
const MOST_BYTES_A_TOKEN = 7;
const SMALLEST_WINDOW = 1900;

/** The prompt's tokens as the server counted them, if they are so few that it must have cut the prompt. */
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
export function factsFromOverflow(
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

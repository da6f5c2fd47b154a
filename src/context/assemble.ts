import type { CallState } from "../task/state.ts";
import type { Block } from "./blocks.ts";
import { headBlocks } from "./head.ts";
import type { PromptInput } from "./prompt-input.ts";
import { turnBlocks } from "./turns.ts";

/** The next request of an attempt, from state alone. Between compactions it begins with the one before. */
export function assemble(promptInput: PromptInput): Block[] {
  const { head, turns } = layout(promptInput);
  return [...head, ...turns.flat()];
}

/** The head and each kept turn. Every message of the person's stands once: where the model first had it. */
export function layout(promptInput: PromptInput): { head: Block[]; turns: Block[][] } {
  const { task, attempt, textTools } = promptInput;
  const kept = attempt.turns.slice(attempt.keepFrom);
  let messagesSent = kept.length > 0 ? attempt.messagesSent : task.userMessages.length;
  const head = headBlocks(promptInput, messagesSent);
  const turns = kept.map((turn, index) => {
    const from = messagesSent;
    messagesSent = turn === kept.at(-1) ? task.userMessages.length : (turn.messagesSent ?? messagesSent);
    const calls =
      attempt.keepFrom + index < attempt.editsElidedBefore ? turn.calls.filter((call) => !isSpent(call)) : turn.calls;
    return turnBlocks({ ...turn, calls }, task.userMessages.slice(from, messagesSent), textTools);
  });
  return { head, turns };
}

/** An edit that landed with nothing to add. Its text is in the file now, so a compaction drops it even from a kept turn. */
export const isSpent = ({ changes, command, result }: CallState): boolean =>
  Boolean(changes?.length) && !command && result?.ok === true && result.text === result.brief;

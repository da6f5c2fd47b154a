import type { CallState } from "../task/state.ts";
import type { Block } from "./blocks.ts";
import { headBlocks } from "./head.ts";
import type { Scene } from "./scene.ts";
import { turnBlocks } from "./turns.ts";

/** The next request of an attempt, from state alone. Between compactions it begins with the one before. */
export function assemble(scene: Scene): Block[] {
  const { head, turns } = layout(scene);
  return [...head, ...turns.flat()];
}

/** The head and each kept turn. Every message of the person's stands once: where the model first had it. */
export function layout(scene: Scene): { head: Block[]; turns: Block[][] } {
  const { task, attempt, textTools } = scene;
  const kept = attempt.turns.slice(attempt.keepFrom);
  let heard = kept.length > 0 ? attempt.heard : task.words.length;
  const head = headBlocks(scene, heard);
  const turns = kept.map((turn, index) => {
    const from = heard;
    heard = turn === kept.at(-1) ? task.words.length : (turn.heard ?? heard);
    const calls = attempt.keepFrom + index < attempt.thinTo ? turn.calls.filter((call) => !isSpent(call)) : turn.calls;
    return turnBlocks({ ...turn, calls }, task.words.slice(from, heard), textTools);
  });
  return { head, turns };
}

/** An edit that landed with nothing to add. Its text is in the file now, so a compaction drops it even from a kept turn. */
export const isSpent = ({ changes, command, result }: CallState): boolean =>
  Boolean(changes?.length) && !command && result?.ok === true && result.text === result.brief;

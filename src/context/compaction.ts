import { someOf } from "../task/describe.ts";
import type { Turn } from "../task/state.ts";
import { isSpent, layout } from "./assemble.ts";
import { bytesOf } from "./blocks.ts";
import { clip } from "./budget.ts";
import { headBlocks } from "./head.ts";
import type { PromptInput } from "./prompt-input.ts";

/** The shares of the room below the head that stay filled. Each compaction costs the cache, so it frees most. */
const KEPT_TURNS = 0.3;
const CRUMBS = 0.12;
const RECENT_TURNS = 200;

/**
 * Which turns to drop so that the request fits its budget, and the lines that stand for them. No model is asked.
 * Undefined if even the head does not fit.
 */
export function planCompaction(promptInput: PromptInput): { keepFrom: number; crumbs: string } | undefined {
  const { task, attempt, budget } = promptInput;
  const bare = { ...promptInput, attempt: { ...attempt, code: [], crumbs: "." } };
  const room = budget.bytes - bytesOf(headBlocks(bare, task.userMessages.length));
  if (room < 0) return undefined;

  const thinned = layout({ ...promptInput, attempt: { ...attempt, editsElidedBefore: attempt.turns.length } }).turns;
  let [kept, bytes] = [0, 0];
  for (const blocks of thinned.reverse()) {
    const calls = attempt.turns.at(-1 - kept)?.calls ?? [];
    bytes += bytesOf(blocks);
    if (bytes > room * (kept === 0 ? 1 - CRUMBS : KEPT_TURNS) || (calls.length > 0 && calls.every(isSpent))) break;
    kept += 1;
  }
  const keepFrom = attempt.turns.length - kept;
  const crumbs = breadcrumbs(promptInput, keepFrom, room * CRUMBS);
  // The model has not yet read the last turn's results, so they stay in part even when the turn must go.
  const last = kept === 0 ? attempt.turns.at(-1) : undefined;
  const unread = last && [...last.calls.map(({ result }) => result?.text), ...last.notes].filter(Boolean).join("\n");
  return { keepFrom, crumbs: unread ? `${crumbs}\n${clip(`Last results:\n${unread}`, room / 2)}` : crumbs };
}

/** A line for each of the latest dropped calls, below one line for all that went before. */
function breadcrumbs({ step, attempt }: PromptInput, keepFrom: number, maxBytes: number): string {
  const edited = [...attempt.edited.keys()].reverse();
  const summary = [
    `${keepFrom > 0 ? `${keepFrom} turns.` : "The code that was shown at first."}${edited.length > 0 ? ` Changed: ${someOf(edited, 20)}.` : ""}`,
    ...step.facts.slice(-10).map((fact) => `Noted: ${fact}`),
  ];
  const top = clip(summary.join("\n"), maxBytes / 2);
  let room = maxBytes - Buffer.byteLength(top);
  const lines: string[] = [];
  const dropped = attempt.turns.slice(Math.max(0, keepFrom - RECENT_TURNS), keepFrom);
  const spent = attempt.turns.slice(keepFrom).map(({ calls }) => ({ text: "", calls: calls.filter(isSpent) }));
  for (const line of [...dropped, ...spent].flatMap(linesOf).reverse()) {
    room -= Buffer.byteLength(line) + 1;
    if (room < 0) break;
    lines.unshift(line);
  }
  return [top, ...lines].join("\n");
}

function linesOf({ text, calls }: Pick<Turn, "text" | "calls">): string[] {
  const said = text.trim().replace(/\s+/g, " ").slice(0, 300).toWellFormed();
  const briefs = [...new Set(calls.flatMap(({ result }) => result?.brief ?? []))];
  return [...(said ? [`- you said: ${said}`] : []), ...briefs.map((brief) => `- ${brief}`)];
}

import type { Message } from "../model/types.ts";
import { someOf } from "../task/describe.ts";
import { wordsOf } from "../task/report.ts";
import type { CallState, Turn } from "../task/state.ts";
import { type Block, bytesOf, messageBlocks } from "./blocks.ts";
import { clip } from "./budget.ts";
import { headBlocks, type PromptInput } from "./head.ts";
import { withNotes } from "./notes.ts";
import { callAsText, resultAsText, UNFINISHED, userSays } from "./prompts.ts";
import { describeCommands } from "./session.ts";

/** The next request of an attempt, from state alone. Between compactions it begins with the one before. */
export function assemble(promptInput: PromptInput): Block[] {
  const { head, turns } = layout(promptInput);
  return [...head, ...turns.flat()];
}

/** The blocks that follow an attempt's last request once its task is over: the reply to it, if any, and `news` of the end. */
export function closingBlocks(promptInput: PromptInput, lastRequest: number, news: string): Block[] {
  const { task, attempt, budget, textTools } = promptInput;
  const ran = task.ownCommands.filter(({ seq }) => seq > lastRequest);
  const unheard = wordsOf(task).slice(attempt.messagesSentLast).map(userSays);
  const notes = [...unheard, news, describeCommands(task, budget, ran)].filter(Boolean);
  const turn = attempt.turns.at(-1);
  if (turn?.request === lastRequest)
    return turnBlocks(withNotes(turn, attempt.turns.length - 1, promptInput), notes, textTools);
  return [{ layer: "turns", title: "Note", joins: notes.join("\n\n") }];
}

/** The head and each kept turn. Every message of the person's stands once: where the model first had it. */
function layout(promptInput: PromptInput): { head: Block[]; turns: Block[][] } {
  const { task, attempt, budget, textTools } = promptInput;
  const words = wordsOf(task);
  const kept = attempt.turns.slice(attempt.keepFrom);
  let messagesSent = kept.length > 0 ? attempt.messagesSent : task.userMessages.length;
  const head = headBlocks(promptInput, messagesSent);
  const turns = kept.map((turn, index) => {
    const from = messagesSent;
    messagesSent = turn === kept.at(-1) ? task.userMessages.length : (turn.messagesSent ?? messagesSent);
    const calls =
      attempt.keepFrom + index < attempt.editsElidedBefore
        ? turn.calls.filter((call) => !isAppliedEdit(call))
        : turn.calls;
    const next = kept[index + 1]?.request ?? Infinity;
    const ran = task.ownCommands.filter(({ seq }) => turn.request < seq && seq < next);
    const news = [describeCommands(task, budget, ran), ...words.slice(from, messagesSent).map(userSays)];
    return turnBlocks(withNotes({ ...turn, calls }, attempt.keepFrom + index, promptInput), news, textTools);
  });
  return { head, turns };
}

/** An edit that landed with nothing to add. Its text is in the file now, so a compaction drops it even from a kept turn. */
const isAppliedEdit = ({ changes, command, result }: CallState): boolean =>
  Boolean(changes?.length) && !command && result?.ok === true && result.text === result.brief;

const THOUGHT_CHARS = 600;

/**
 * A reply as it was received, then its results. Loa's notes and the person's new messages are added to the last result:
 * strict templates refuse a user message there, and others drop all reasoning before one.
 */
function turnBlocks(turn: Turn, news: string[], textTools: boolean): Block[] {
  const reply: Block = { layer: "turns", title: "Reply", message: replyMessage(turn, textTools) };
  const notes = [...turn.notes, ...news].filter(Boolean);
  const results = turn.calls.map(({ id, name, result }, index) => {
    const isLast = index === turn.calls.length - 1;
    const text = [result?.text ?? UNFINISHED, ...(isLast ? notes : [])].filter(Boolean).join("\n\n") || "(nothing)";
    return { label: { layer: "turns" as const, title: result?.brief ?? name }, text, id };
  });
  if (results.length === 0) {
    return [reply, ...messageBlocks("user", [{ layer: "turns", title: "Note", text: notes.join("\n\n") || "Go on." }])];
  }
  const asText = results.map(({ label, text }) => ({ ...label, text: resultAsText(text) }));
  if (textTools) return [reply, ...messageBlocks("user", asText)];
  return [
    reply,
    ...results.map(
      ({ label, id, text }): Block => ({ ...label, message: { role: "tool", tool_call_id: id, content: text } }),
    ),
  ];
}

function replyMessage({ text, reasoning, calls, end }: Turn, textTools: boolean): Message {
  // Of a thought that was cut, the end is the nearest to a conclusion. A copy or a broken call would invite another.
  if (end === "thinking")
    return { role: "assistant", content: `…${reasoning?.text.slice(-THOUGHT_CHARS).toWellFormed()}` };
  if (end === "copying" || end === "malformed") return { role: "assistant", content: "(nothing)" };
  const thought = reasoning && { [reasoning.field]: reasoning.text };
  if (textTools || calls.length === 0) {
    const content = [text, ...calls.map((call) => callAsText(call.name, call.arguments))].filter(Boolean).join("\n");
    return { role: "assistant", content: content || "(nothing)", ...thought };
  }
  const tool_calls = calls.map(({ id, name, arguments: args }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: args },
  }));
  return { role: "assistant", content: text, ...thought, tool_calls };
}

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
  const bare = {
    ...promptInput,
    carried: undefined,
    attempt: { ...attempt, code: [], crumbs: ".", keepFrom: attempt.turns.length },
  };
  const room = budget.bytes - bytesOf(headBlocks(bare, task.userMessages.length));
  if (room < 0) return undefined;

  const thinned = layout({ ...promptInput, attempt: { ...attempt, editsElidedBefore: attempt.turns.length } }).turns;
  let [kept, bytes] = [0, 0];
  for (const blocks of thinned.reverse()) {
    const calls = attempt.turns.at(-1 - kept)?.calls ?? [];
    bytes += bytesOf(blocks);
    if (bytes > room * (kept === 0 ? 1 - CRUMBS : KEPT_TURNS) || (calls.length > 0 && calls.every(isAppliedEdit)))
      break;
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
  const spent = attempt.turns.slice(keepFrom).map(({ calls }) => ({ text: "", calls: calls.filter(isAppliedEdit) }));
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

/** An attempt's turns as rows: one for each call, with consecutive reads merged into one. */

import { capLine } from "../../src/files/text.ts";
import { endingOf } from "../../src/task/commands.ts";
import { count, describeEvent, describeQuestion, headline, someOf } from "../../src/task/describe.ts";
import type { CommandResult } from "../../src/task/events.ts";
import { headlineOf } from "../../src/task/older-records.ts";
import type { Asked, Attempt, CallState, Turn } from "../../src/task/state.ts";
import { presentationOf } from "../../src/tools/presentation.ts";
import type { LineCount } from "../parts.tsx";
import { isAtWork, type ShownTask } from "./shown.ts";

export interface CallRow {
  id: string;
  verb: string;
  text: string;
  isCode?: boolean;
  /** The request whose reply this was. */
  request?: number;
  outcome?: { text: string; tone: "good" | "bad" | "accent" | "quiet" };
  lines?: LineCount;
  output?: number;
  /** The last lines of a failure. */
  tail?: string;
  answer?: string;
  /** The files that a command changed. */
  changed?: string;
  reads?: CallState[];
}

const TAIL_LINES = 6;
const FINDING_CHARS = 600;
const INTERRUPTED = { text: "Interrupted, outcome unknown", tone: "bad" } as const;

/** The rows of turns `first` to `last`. `failedAt` has the event of each of the attempt's failures. */
export function callRows(
  shown: ShownTask,
  attempt: Attempt,
  failedAt: number[],
  first: number,
  last: number,
): CallRow[] {
  const rows: CallRow[] = [];
  const { task } = shown;
  let messagesSent = attempt.turns[first - 1]?.messagesSent ?? attempt.messagesSent;
  for (const [offset, turn] of attempt.turns.slice(first, last).entries()) {
    const { request } = turn;
    if (turn.text.trim()) rows.push({ id: `${request}`, verb: "Says", text: headline(turn.text, 280), request });
    for (const [index, call] of turn.calls.entries()) {
      const row = { id: `${request}-${index}`, request, ...rowOf(shown, attempt, turn, call) };
      const previous = rows.at(-1);
      if (!row.reads || !previous?.reads) rows.push(row);
      else Object.assign(previous, merged([...previous.reads, call]));
    }
    for (const text of task.userMessages.slice(messagesSent, turn.messagesSent ?? messagesSent)) {
      rows.push({ id: `word-${messagesSent++}`, verb: "You", text: headline(text, 280) });
    }
    const next = attempt.turns[first + offset + 1]?.request ?? Infinity;
    for (const [index, failure] of attempt.failures.entries()) {
      const seq = failedAt[index] ?? 0;
      if (seq < request || seq > next) continue;
      // The findings begin with the headline and a colon. The end of what follows goes below the row.
      const lead = headlineOf(failure);
      const tail = tailOf(failure.findings.slice(lead.length + 1));
      const outcome = { text: ROUTES[failure.route], tone: "bad" as const };
      rows.push({ id: `${seq}`, verb: "Found", text: capLine(lead, FINDING_CHARS), tail, outcome });
    }
  }
  return rows;
}

export const ROUTES = {
  repair: "Sent back",
  rollback: "Rolled back",
  retry: "Tried again",
  widen: "Given tools",
  escalate: "Handed to the stronger model",
  clarify: "Asked you",
  replan: "Sent to the planner",
  fail: "Gave up",
};

const tailOf = (text: string) =>
  text.replace(/^\n/, "").trimEnd().split("\n").slice(-TAIL_LINES).join("\n").slice(-800);

function merged(reads: CallState[]): Partial<CallRow> {
  const searches = reads.filter(({ name }) => presentationOf(name).kind === "search").length;
  const parts = [
    reads.length > searches && count(reads.length - searches, "file"),
    searches > 0 && count(searches, "search", "searches"),
  ];
  return { verb: "Read", text: parts.filter(Boolean).join(", "), isCode: false, reads };
}

/** What became of a question. A yes or a no means something else where Loa did not ask for an approval. */
export function answerLine({ id, question, answer }: Asked): string | undefined {
  if (!answer) return undefined;
  const { allow, text } = answer;
  if (question.kind === "question" && !text) return "Left to Loa";
  if (question.kind === "command" && question.isUnstarted && (allow || text))
    return allow ? "Kept as it is" : `Corrected to: ${headline(text ?? "")}`;
  return describeEvent({ type: "answered", id, answer });
}

function outcomeOfCommand(command: CommandResult, hasFailed: boolean): CallRow["outcome"] {
  if (command.ended === "interrupted") return INTERRUPTED;
  if (command.ended === "stopped") return { text: "Stopped, outcome unknown", tone: "bad" };
  if (hasFailed) return { text: `Failed, ${endingOf(command)}`, tone: "bad" };
  return { text: command.job ? "Started" : "Done", tone: "quiet" };
}

/** How a call stands that has no result yet. */
function outcomeSoFar(shown: ShownTask, attempt: Attempt, turn: Turn, call: CallState): CallRow["outcome"] {
  const { inDoubt, asked, steps } = shown.task;
  const question = asked.get(call.asked ?? "");
  if (question && !question.answer && !question.isWithdrawn) return { text: "Waiting for you", tone: "accent" };
  const isNext = turn.calls.find(({ result }) => !result) === call;
  if (attempt.open && isAtWork(shown)) return { text: isNext ? "Running" : "Next", tone: "quiet" };
  if (question?.answer && shown.task.holdsAnswer) return { text: "Waits for Resume", tone: "quiet" };
  // A server may give the same id to calls of different turns and steps.
  const started = inDoubt && "command" in inDoubt ? inDoubt.command : undefined;
  const isCutOff =
    started?.call === call.id &&
    steps
      .get(started.step ?? "")
      ?.attempts.at(-1)
      ?.turns.at(-1) === turn;
  const isHalfWritten = call.changes && inDoubt && "changes" in inDoubt && inDoubt.changes === call.changes;
  return isCutOff || isHalfWritten ? INTERRUPTED : { text: call.landed ? "Done" : "Not run", tone: "quiet" };
}

function rowOf(shown: ShownTask, attempt: Attempt, turn: Turn, call: CallState): Omit<CallRow, "id"> {
  const { name, result, command } = call;
  const { verb, kind } = presentationOf(name);
  const asked = shown.task.asked.get(call.asked ?? "");
  const row = { verb, answer: asked && answerLine(asked) };
  if (command) {
    const hasFailed = result ? !result.ok : command.exit !== 0;
    const paths = (call.changes ?? []).map(({ path }) => path);
    return {
      ...row,
      text: headline(command.command, 200),
      isCode: true,
      output: command.output,
      outcome: outcomeOfCommand(command, hasFailed),
      tail: hasFailed ? tailOf(command.digest) : undefined,
      changed: someOf(paths, 5),
    };
  }
  if (!result) {
    const { command, path, query } = JSON.parse(call.arguments);
    const text = headline(String(command ?? path ?? query ?? (asked ? describeQuestion(asked.question) : name)), 200);
    return { ...row, text, isCode: Boolean(command ?? path), outcome: outcomeSoFar(shown, attempt, turn, call) };
  }
  const { subject: text = "", lines } = result;
  if (!result.ok) {
    const { question, answer } = asked ?? {};
    const isRefused = answer?.allow === false;
    const denied = isRefused && question?.kind === "command" && headline(question.command, 200);
    const outcome = { text: isRefused ? "Denied" : "Failed", tone: "bad" as const };
    return { ...row, text: denied || text, isCode: !!denied, outcome };
  }
  if (lines) return { ...row, text, isCode: true, lines };
  const isRead = kind === "read" || kind === "search";
  return { ...row, text, isCode: isRead, reads: isRead && !asked ? [call] : undefined };
}

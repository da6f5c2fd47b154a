/** An attempt's turns as rows: one for each call, with consecutive reads merged into one. */

import { questionKey } from "../../src/engine/step/call-site.ts";
import { count, describeEvent, describeQuestion, headline } from "../../src/task/describe.ts";
import type { Asked, Attempt, CallState, Turn } from "../../src/task/state.ts";
import { presentationOf } from "../../src/tools/presentation.ts";
import type { LineCount } from "../parts.tsx";
import type { ShownTask } from "./shown.ts";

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
  reads?: CallState[];
}

const TAIL_LINES = 6;

/** A question about a call is named by that call's key, and perhaps by more after a space. */
export const keyOf = ({ id }: Asked): string => id.split(" ", 1)[0] ?? id;

/** The rows of turns `first` to `last`. `failedAt` has the event of each of the attempt's failures. */
export function callRows(
  { task, isLive }: ShownTask,
  attempt: Attempt,
  failedAt: number[],
  first: number,
  last: number,
): CallRow[] {
  const rows: CallRow[] = [];
  const questions = new Map([...task.asked.values()].map((asked) => [keyOf(asked), asked]));
  let messagesSent = attempt.turns[first - 1]?.messagesSent ?? attempt.messagesSent;
  for (const [offset, turn] of attempt.turns.slice(first, last).entries()) {
    const { request } = turn;
    if (turn.text.trim()) rows.push({ id: `${request}`, verb: "Says", text: headline(turn.text, 280), request });
    for (const [index, call] of turn.calls.entries()) {
      const asked = questions.get(questionKey({ turn, call }));
      const row = { id: `${request}-${index}`, request, ...rowOf(call, turn, asked, isLive && attempt.open) };
      const previous = rows.at(-1);
      if (!row.reads || !previous?.reads) rows.push(row);
      else Object.assign(previous, merged([...previous.reads, call]));
    }
    for (const text of task.userMessages.slice(messagesSent, turn.messagesSent ?? messagesSent)) {
      rows.push({ id: `word-${messagesSent++}`, verb: "You", text: headline(text, 280) });
    }
    const next = attempt.turns[first + offset + 1]?.request ?? Infinity;
    for (const [index, { findings, route }] of attempt.failures.entries()) {
      const seq = failedAt[index] ?? 0;
      if (seq < request || seq > next) continue;
      // The first line goes in the row, and the end of the rest below it.
      const [text = "", ...rest] = findings.split("\n");
      const outcome = { text: ROUTES[route], tone: "bad" as const };
      rows.push({ id: `${seq}`, verb: "Found", text, tail: tailOf(rest.join("\n")), outcome });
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
  replan: "Planned anew",
  fail: "Gave up",
};

const tailOf = (text: string) => text.trimEnd().split("\n").slice(-TAIL_LINES).join("\n").slice(-800);

function merged(reads: CallState[]): Partial<CallRow> {
  const searches = reads.filter(({ name }) => presentationOf(name).kind === "search").length;
  const parts = [
    reads.length > searches && count(reads.length - searches, "file"),
    searches > 0 && count(searches, "search", "searches"),
  ];
  return { verb: "Read", text: parts.filter(Boolean).join(", "), isCode: false, reads };
}

export const answerLine = ({ id, answer }: Asked) => answer && describeEvent({ type: "answered", id, answer });

function rowOf(call: CallState, turn: Turn, asked: Asked | undefined, isLive: boolean): Omit<CallRow, "id"> {
  const { name, result, command } = call;
  const { verb, kind } = presentationOf(name);
  const row = { verb, answer: asked && answerLine(asked) };
  if (command) {
    const ending = command.ended === "exited" ? `exit ${command.exit}` : command.ended;
    const failed = result ? !result.ok : command.exit !== 0;
    return {
      ...row,
      text: headline(command.command, 200),
      isCode: true,
      output: command.output,
      outcome: failed
        ? { text: `Failed, ${ending}`, tone: "bad" }
        : { text: command.job ? "Started" : "Done", tone: "quiet" },
      tail: failed ? tailOf(command.digest) : undefined,
    };
  }
  if (!result) {
    const { command, path, query } = JSON.parse(call.arguments);
    const text = headline(String(command ?? path ?? query ?? (asked ? describeQuestion(asked.question) : name)), 200);
    const isNext = turn.calls.find((one) => !one.result) === call;
    const state = asked && !asked.answer ? "Waiting for you" : !isLive ? "Not run" : isNext ? "Running" : "Next";
    const tone = asked && !asked.answer ? "accent" : "quiet";
    return { ...row, text, isCode: Boolean(command ?? path), outcome: { text: state, tone } };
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

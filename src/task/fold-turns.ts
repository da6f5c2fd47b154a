import type { Change } from "../files/types.ts";
import { netChanges } from "./changes.ts";
import { endingOf } from "./commands.ts";
import { stepOf } from "./describe.ts";
import type { CallResult, TaskEntry, View } from "./events.ts";
import { withSubject } from "./older-records.ts";
import { Attempt, type CallState, knowsWhole, type Task, type Turn, viewsIn } from "./state.ts";

const VIEWS_A_FILE = 200;

/** Folds what happens inside an attempt: the model's turns and their results. */
export function foldTurns(task: Task, event: TaskEntry): void {
  const step = task.steps.get(stepOf(event) ?? "");
  if (!step) return;
  if (event.type === "attempt_started") step.attempts.push(newAttempt(event, task.userMessages.length));
  const attempt = step.attempts.at(-1);
  if (!attempt) return;
  const turn = attempt.turns.at(-1);
  const updateCall = (call: string | undefined, effect: Partial<CallState>) =>
    Object.assign(turn?.calls.find(({ id }) => id === call) ?? {}, effect);

  switch (event.type) {
    case "request": {
      if (event.heard === undefined) break;
      const kept = attempt.turns.length > attempt.keepFrom ? turn : undefined;
      // Only now does the model see what it read.
      for (const view of kept?.calls.flatMap(({ result }) => result?.views ?? []) ?? []) addView(attempt, view);
      task.messagesSent = Math.max(task.messagesSent, event.heard);
      attempt.messagesSentLast = event.heard;
      (kept ?? attempt).messagesSent = event.heard;
      break;
    }
    case "reply":
      if (event.role !== "evaluating" && !event.discarded) attempt.turns.push(newTurn(event));
      break;
    case "editing":
      if (event.restores) break;
      if (turn) countRevisit(attempt, turn, event.changes);
      updateCall(event.call, { landed: true, changes: event.changes, unfinished: event.unfinished });
      noteChanges(attempt, event.changes);
      for (const change of event.changes) keepKnowing(attempt, change);
      break;
    case "command_ended":
      updateCall(event.result.call, { command: event.result, changes: event.byProduct ? [] : event.changes });
      if (!event.byProduct) noteChanges(attempt, event.changes);
      break;
    case "asked":
      // Calls run in order, so a question that comes in the middle of a turn is about the first that has no result.
      updateCall(turn?.calls.find(({ result }) => !result)?.id, { asked: event.id });
      break;
    case "plan_changed":
      updateCall(event.call, { landed: true });
      break;
    case "call_finished": {
      const call = turn?.calls.find(({ id }) => id === event.call);
      if (!turn || !call) break;
      call.result = withSubject(call.name, event.result);
      if (event.result.fact) step.facts.push(event.result.fact);
      countRepeat(attempt, turn, call, event.result);
      break;
    }
    case "noted":
      turn?.notes.push(event.text);
      for (const command of event.told ?? []) attempt.baselinesReported.add(command);
      if (turn && !event.told) turn.reviewed = true;
      break;
    case "step_failed":
      attempt.failures.push({
        ...event.failure,
        route: event.route,
        number: step.attempts.length,
        turns: attempt.turns.length,
        work: netChanges(step.changeSets),
      });
      attempt.seenResults.clear();
      if (turn) turn.reviewed = true;
      if (event.route === "repair" || event.route === "clarify")
        turn?.notes.push(event.failure.brief ?? event.failure.findings);
      break;
    case "compacted":
      attempt.messagesSent = attempt.turns[event.keepFrom - 1]?.messagesSent ?? attempt.messagesSent;
      attempt.turns.slice(attempt.keepFrom, event.keepFrom).forEach(forgetTexts);
      Object.assign(attempt, {
        keepFrom: event.keepFrom,
        crumbs: event.crumbs,
        editsElidedBefore: attempt.turns.length,
        code: [],
      });
      // Reading again what was dropped is no loop.
      for (const [key, { ok }] of attempt.seenResults) if (ok) attempt.seenResults.delete(key);
      break;
    case "step_ended":
      attempt.turns.slice(attempt.keepFrom).forEach(forgetTexts);
      attempt.code = [];
      attempt.views.clear();
      attempt.knownWhole.clear();
      break;
  }
}

function newAttempt(event: TaskEntry & { type: "attempt_started" }, messagesSent: number): Attempt {
  const { code, frames, rules, narrow, briefing } = event;
  const attempt = Object.assign(new Attempt(event.seq), { code, frames, rules, narrow, briefing, messagesSent });
  attempt.messagesSentLast = messagesSent;
  attempt.baselinesReported = new Set(event.told);
  for (const view of event.code.flatMap(viewsIn)) addView(attempt, view);
  return attempt;
}

function newTurn({ request, reply, slips, objection, retyped, note }: TaskEntry & { type: "reply" }): Turn {
  const { text, reasoning, end } = reply;
  const calls = reply.calls.map((call) => ({ ...call }));
  const review = { notes: note ? [note] : [], repeats: 0, revisits: 0, reviewed: false };
  return { request, text, reasoning, end, calls, slips, objection, retyped, ...review };
}

function addView(attempt: Attempt, view: View): void {
  // An empty file has no line numbers to show.
  if (view.of === 0) knowWhole(attempt, view.path, view.hash);
  else attempt.views.set(view.path, [...(attempt.views.get(view.path) ?? []).slice(-VIEWS_A_FILE), view]);
}

/** A model that knew a whole file still knows it after its own edit, though not its new line numbers. */
function keepKnowing(attempt: Attempt, { path, before, after }: Change): void {
  if (after && (!before || knowsWhole(attempt, path, before.hash))) knowWhole(attempt, path, after.hash);
}

function knowWhole({ views, knownWhole }: Attempt, path: string, hash: string): void {
  views.getOrInsert(path, []);
  knownWhole.set(path, hash);
}

function noteChanges(attempt: Attempt, changes: Change[]): void {
  for (const { path } of changes) attempt.edited.getOrInsert(path, attempt.turns.length - 1);
  if (changes.length > 0) attempt.seenResults.clear();
}

function countRevisit({ seenContents }: Attempt, turn: Turn, changes: Change[]): void {
  for (const { path, before, after } of changes) {
    seenContents.getOrInsert(`${before?.hash} ${path}`, 1);
    const key = `${after?.hash} ${path}`;
    const count = (seenContents.get(key) ?? 0) + 1;
    seenContents.set(key, count);
    turn.revisits = Math.min(turn.revisits || count, count);
  }
}

function countRepeat(attempt: Attempt, turn: Turn, call: CallState, result: CallResult): void {
  if (result.finish) return;
  const { command } = call;
  // A command's timings differ from run to run, and so does the number of its output in `text`.
  const text = command
    ? [command.digest.replace(/\d+\.\d+|\d+ ?ms/g, ""), endingOf(command), command.job, result.rules].join()
    : result.text;
  const key = `${result.ok} ${Bun.hash(call.name + call.arguments + text)}`;
  const count = (attempt.seenResults.get(key)?.count ?? 0) + 1;
  attempt.seenResults.set(key, { ok: result.ok, count });
  turn.repeats = Math.min(turn.repeats || count, count);
}

/** Keeps a long task's state small. A text is copied, since a mere slice would keep the whole string in memory. */
function forgetTexts(turn: Turn): void {
  const shorten = (text: string) => Buffer.from(text.slice(0, 300)).toString();
  Object.assign(turn, { text: shorten(turn.text), reasoning: undefined, notes: [] });
  for (const call of turn.calls) {
    call.arguments = "{}";
    const { result } = call;
    if (result)
      call.result = { ok: result.ok, brief: result.brief, subject: result.subject, lines: result.lines, text: "" };
    if (call.command) call.command = { ...call.command, digest: shorten(call.command.digest.slice(-300)) };
  }
}

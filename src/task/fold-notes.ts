import type { TaskEntry } from "./events.ts";
import type { Task } from "./state.ts";

/** Folds what an attempt was given from memory, and the rules that the model proposed. */
export function foldNotes(task: Task, event: TaskEntry): void {
  if (event.type !== "attempt_started" && event.type !== "call_finished") return;
  const attempt = task.steps.get(event.step)?.attempts.at(-1);
  if (!attempt) return;
  if (event.type === "attempt_started") {
    attempt.notes = [...(event.notes ?? [])];
    return;
  }
  const { notes = [], rule } = event.result;
  attempt.notes.push(...notes.map((note) => ({ ...note, turn: attempt.turns.length - 1, call: event.call })));
  for (const { id, noted } of notes) if (noted) task.notedFrames.add(id);
  // Each step of a plan hears the same words, and the person is asked about them once.
  const message = attempt.messagesSentLast;
  if (rule && !task.proposedRules.some((known) => known.message === message || known.text === rule))
    task.proposedRules.push({ text: rule, time: event.time, message });
}

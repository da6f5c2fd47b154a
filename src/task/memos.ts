/** Working and session memory: the texts that a task keeps for its later steps, and for the tasks that follow it. */
import type { TaskEvent } from "./events.ts";
import { outcomeOf, statusOf, summaryOf } from "./report.ts";
import type { Outcome, Task } from "./state.ts";

type Edit = Task["memoEdits"][number];

/** An edit of a shorter text is of a whole one. A longer one may be a passage of a long request or answer. */
const LEAST_PASSAGE_CHARS = 40;

/** A text after these edits. An edit to nothing forgets, and a later edit of the same text brings it back. */
function reworded(original: string, edits: Edit[]): string {
  const holds = (text: string, old: string) =>
    text === old || (old.length >= LEAST_PASSAGE_CHARS && text.includes(old));
  const forgotten = new Set<string>();
  let text = original;
  for (const edit of edits) {
    if (!holds(text, edit.old)) continue;
    if (edit.text === "") forgotten.add(edit.old);
    else {
      forgotten.delete(edit.old);
      text = text.replaceAll(edit.old, () => edit.text);
    }
  }
  return [...forgotten].reduce((rest, old) => rest.replaceAll(old, ""), text);
}

const rewordAll = (texts: string[], edits: Edit[]) => texts.map((text) => reworded(text, edits)).filter(Boolean);

/**
 * What `task` is told of the tasks `before` it. An edit is recorded in the task that holds the text. Older releases
 * recorded it in the task on whose page it was made, so a task's edits also reach those before it.
 */
export function outcomesBefore(task: Task, before: Task[]): Outcome[] {
  const outcomes: Outcome[] = [];
  for (const one of [...before, task]) {
    for (const outcome of one.memoEdits.length > 0 ? outcomes : []) {
      outcome.summary = reworded(outcome.summary, one.memoEdits);
      outcome.words = rewordAll(outcome.words, one.memoEdits);
    }
    if (one !== task) outcomes.push(outcomeOf(one));
  }
  return outcomes;
}

/** The outcomes of the session's tasks. This task joins them once it is done. */
export const sessionOf = (task: Task): Outcome[] =>
  statusOf(task) === "done" ? [...task.earlier, outcomeOf(task)] : task.earlier;

const textsIn = ({ summary, words }: Outcome) => [summary, ...words];

/** The texts that this very task holds. A step's result is none of them: the report quotes it. */
export const ownMemos = (task: Task): string[] => [
  ...[...task.steps.values()].flatMap(({ facts }) => facts),
  ...textsIn(outcomeOf(task)),
];

/** The texts that a person may reword or forget. */
export const editableMemos = (task: Task): string[] => [...ownMemos(task), ...task.earlier.flatMap(textsIn)];

export function foldMemos(task: Task, event: TaskEvent): void {
  // A step that ends gives the task another summary.
  if (event.type === "step_ended" && task.retold) task.retold.summary = undefined;
  if (event.type !== "memory_edited") return;
  const { memoEdits, request, userMessages } = task;
  const edit = { old: event.old, text: event.text, messages: userMessages.length };
  memoEdits.push(edit);
  task.retold = {
    request: reworded(request, memoEdits),
    summary: reworded(summaryOf(task), memoEdits),
    // What the person says again after an edit is not edited by it.
    words: userMessages.map((text, index) =>
      reworded(
        text,
        memoEdits.filter(({ messages }) => index < messages),
      ),
    ),
  };
  for (const step of task.steps.values()) {
    step.facts = rewordAll(step.facts, [edit]);
    step.result &&= { ...step.result, facts: rewordAll(step.result.facts, [edit]) };
  }
}

/** Working and session memory: the texts that a task keeps for its later steps, and for the tasks that follow it. */
import type { TaskEvent } from "./events.ts";
import { outcomeOf, statusOf, wordsOf } from "./report.ts";
import type { Outcome, Task } from "./state.ts";

type Edit = Task["memoEdits"][number];

const reword = (text: string, edit: Edit) => (text === edit.old ? edit.text : text);
const rewordAll = (texts: string[], edit: Edit) => texts.map((text) => reword(text, edit)).filter(Boolean);

/**
 * What `task` is told of the tasks `before` it. An edit is recorded in the task that holds the text. Older releases
 * recorded it in the task on whose page it was made, so a task's edits also reach those before it.
 */
export function outcomesBefore(task: Task, before: Task[]): Outcome[] {
  const outcomes: Outcome[] = [];
  for (const one of [...before, task]) {
    for (const edit of one.memoEdits) {
      for (const outcome of outcomes)
        Object.assign(outcome, { summary: reword(outcome.summary, edit), words: rewordAll(outcome.words, edit) });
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
  task.memoEdits.push({ old: event.old, text: event.text });
  task.retold = {
    summary: reword(outcomeOf(task).summary, event),
    words: wordsOf(task).map((text) => reword(text, event)),
  };
  for (const step of task.steps.values()) {
    step.facts = rewordAll(step.facts, event);
    step.result &&= { ...step.result, facts: rewordAll(step.result.facts, event) };
  }
}

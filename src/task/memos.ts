/** Working and session memory: the texts that a task keeps for its later steps, and for the tasks that follow it. */
import type { TaskEntry } from "./events.ts";
import { editedPassages, keptText } from "./passages.ts";
import { outcomeOf, statusOf, summaryOf } from "./report.ts";
import type { Outcome, Task } from "./state.ts";

type Edit = Task["memoEdits"][number];

const reworded = (text: string, edits: Edit[]): string => keptText(editedPassages(text, edits));

const rewordAll = (texts: string[], edits: Edit[]) => texts.map((text) => reworded(text, edits)).filter(Boolean);

/**
 * What `task` is told of the tasks `before` it. An edit is recorded in the task that holds the text. Older releases
 * recorded it in the task on whose page it was made, so a task's edits also reach those before it.
 */
export function outcomesBefore(task: Task, before: Task[]): Outcome[] {
  const outcomes: Outcome[] = [];
  const later = [...task.memoEdits];
  for (const one of before.toReversed()) {
    const edits = [...one.memoEdits, ...later.map((edit) => ({ ...edit, messages: Infinity }))];
    outcomes.push(outcomeOf(one, later.length > 0 ? retold(one, edits) : one.retold));
    later.push(...one.memoEdits);
  }
  return outcomes.reverse();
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

function retold(task: Task, given: Edit[]): Task["retold"] {
  const edits = given.toSorted((a, b) => a.time - b.time);
  // What the person says again after an edit is not edited by it.
  const editsOf = (message: number) => edits.filter(({ messages }) => message < messages);
  return {
    request: reworded(task.request, edits),
    summary: reworded(summaryOf(task), edits),
    words: task.userMessages.map((text, index) => reworded(text, editsOf(index))),
  };
}

export function foldMemos(task: Task, event: TaskEntry): void {
  // A step that ends gives the task another summary.
  if (event.type === "step_ended" && task.retold) task.retold.summary = undefined;
  if (event.type !== "memory_edited") return;
  const edit = { ...event, messages: task.userMessages.length };
  task.memoEdits.push(edit);
  task.retold = retold(task, task.memoEdits);
  for (const step of task.steps.values()) {
    step.facts = rewordAll(step.facts, [edit]);
    step.result &&= { ...step.result, facts: rewordAll(step.result.facts, [edit]) };
  }
}

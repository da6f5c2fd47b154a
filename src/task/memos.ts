/** Working and session memory: the texts that a task keeps for its later steps, and for the tasks that follow it. */
import type { Outcome, TaskEvent } from "./events.ts";
import { outcomeOf, statusOf } from "./report.ts";
import type { Task } from "./state.ts";

/** The outcomes of the session's tasks. This task joins them once it is done: until then, only steering changes it. */
export const sessionOf = (task: Task): Outcome[] =>
  statusOf(task) === "done" ? [...task.earlier, outcomeOf(task)] : task.earlier;

/** The texts that a person may reword or forget. A step's result is none of them: the report quotes it. */
export const editableMemos = (task: Task): string[] => [
  ...[...task.steps.values()].flatMap(({ facts }) => facts),
  ...sessionOf(task).flatMap(({ summary, words }) => [summary, ...words]),
];

export function foldMemos(task: Task, event: TaskEvent): void {
  if (event.type === "run_started") task.retold = undefined;
  if (event.type !== "memory_edited") return;
  const reword = (text: string) => (text === event.old ? event.text : text);
  const rewordAll = (texts: string[]) => texts.map(reword).filter(Boolean);
  const retell = ({ summary, words }: Outcome) => ({ summary: reword(summary), words: rewordAll(words) });
  for (const step of task.steps.values()) {
    step.facts = rewordAll(step.facts);
    step.result &&= { ...step.result, facts: rewordAll(step.result.facts) };
  }
  task.earlier = task.earlier.map((outcome) => ({ ...outcome, ...retell(outcome) }));
  if (statusOf(task) === "done") task.retold = retell(outcomeOf(task));
}

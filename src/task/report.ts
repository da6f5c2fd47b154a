import { changedPaths } from "./changes.ts";
import type { Outcome, Verdict } from "./events.ts";
import { planSteps, type Task } from "./state.ts";

export type Status = Task["status"] | "undone";

/** A task's status, which an undo overrides until it is redone or the task runs again. */
export const statusOf = (task: Task): Status =>
  task.status !== "running" && task.steps.values().some(({ status }) => status === "undone") ? "undone" : task.status;

/** How each criterion is known. One that no audit has reached is unmet. */
export const verdictsOf = (task: Task): Verdict[] =>
  task.audit?.verdicts ??
  task.plan.criteria.map((criterion) => ({
    ...criterion,
    status: "unmet",
    evidence: "the work did not reach the audit",
  }));

/** The model's own account of the work. For a question, this is the answer. */
export function summaryOf(task: Task): string {
  const told = planSteps(task).filter(({ result }) => result?.summary);
  if (!task.planned) return told.at(-1)?.result?.summary ?? "";
  return told.map(({ spec, result }) => `${spec.id}: ${result?.summary}`).join("\n");
}

/** The last line of `loa run --json`. */
export const resultOf = (task: Task) => ({
  type: "result",
  task: task.id,
  status: statusOf(task),
  reason: task.reason,
  summary: summaryOf(task),
  criteria: verdictsOf(task),
  changed: changedPaths(task.sets),
  usage: task.usage,
});

export const outcomeOf = (task: Task): Outcome => ({
  task: task.id,
  request: task.request,
  status: statusOf(task),
  summary: summaryOf(task),
  changed: changedPaths(task.sets),
  words: task.words,
});

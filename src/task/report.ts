import { lastAudit } from "./audit.ts";
import { changedPaths } from "./changes.ts";
import { count } from "./describe.ts";
import type { Outcome, Verdict } from "./events.ts";
import { endedInRetry, planSteps, type Task } from "./state.ts";

export type Status = Task["status"] | "undone";

/** A task's status. An undo overrides it, and it is done only while the audit that said so still stands. */
export function statusOf({ status, steps, audit, reverts }: Task): Status {
  if (status === "running") return status;
  if (steps.values().some((step) => step.status === "undone")) return "undone";
  if (status !== "done" || audit) return status;
  return reverts.some(({ by, redone }) => by === "undo" && !redone) ? "undone" : "not_done";
}

/** Why the last run ended. It is empty if the reason only repeats the status. */
export const reasonOf = ({ status, reason = "" }: Task): string =>
  reason.toLowerCase() === `${status}.` ? "" : reason;

/** How each criterion is known. One that no audit has reached is unmet. */
export const verdictsOf = (task: Task): Verdict[] =>
  lastAudit(task)?.verdicts ??
  task.plan.criteria.map((criterion) => ({
    ...criterion,
    status: "unmet",
    evidence: "the work did not reach the audit",
  }));

/** The model's own account of the work. For a question, this is the answer. */
export function summaryOf(task: Task): string {
  const summarised = planSteps(task).filter(({ result }) => result?.summary);
  if (!task.planned) return summarised.at(-1)?.result?.summary ?? "";
  return summarised.map(({ spec, result }) => `${spec.id}: ${result?.summary}`).join("\n");
}

/** A sentence for each step that took fresh tries or another model. */
export function describeTries({ steps, planned }: Task): string[] {
  return [...steps.values()].flatMap(({ spec, attempts, status, restored, isEscalated }) => {
    const narrow = attempts.filter(({ narrow }) => narrow).length;
    const hasRetried = attempts.some(endedInRetry);
    if (!hasRetried && !isEscalated && (narrow === 0 || attempts.length === 1)) return [];
    const took = `${planned ? `Step ${spec.id}` : "The work"} took ${count(attempts.length, "try", "tries")}`;
    return [
      `${took}${narrow > 0 ? ` (${narrow} asked narrowly)` : ""}.`,
      isEscalated && "The stronger model took it over.",
      restored && status !== "done" && `Try ${restored} came closest, and is the one that is kept.`,
    ]
      .filter(Boolean)
      .join(" ");
  });
}

/** The last line of `loa run --json`. */
export const resultOf = (task: Task) => ({
  type: "result",
  task: task.id,
  status: statusOf(task),
  reason: task.reason,
  summary: summaryOf(task),
  criteria: verdictsOf(task),
  changed: changedPaths(task.changeSets),
  usage: task.usage,
});

export const outcomeOf = (task: Task): Outcome => ({
  task: task.id,
  request: task.request,
  status: statusOf(task),
  summary: summaryOf(task),
  changed: changedPaths(task.changeSets),
  words: task.userMessages,
  ...task.retold,
});

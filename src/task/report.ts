import { lastAudit } from "./audit.ts";
import { changedPaths, hasWork, undonePaths } from "./changes.ts";
import { count, someOf } from "./describe.ts";
import type { Verdict } from "./events.ts";
import { endedInRetry, type Outcome, planSteps, type Revert, type Task } from "./state.ts";

export type Status = Task["status"] | "undone";

/** The person's latest undo that has not been redone. */
export const lastUndo = ({ reverts }: Task): Revert | undefined =>
  reverts.findLast(({ by, redone }) => by === "undo" && !redone);

const undoneSteps = ({ steps }: Task): string[] =>
  [...steps].flatMap(([id, { status }]) => (status === "undone" ? id : []));

/**
 * A task's status. It is done only while the audit that said so still stands. It is undone once all of it is: with one
 * step undone and the work of others standing, it is only not done.
 */
export function statusOf(task: Task): Status {
  const { status, audit, changeSets } = task;
  const isOutdated = status === "done" && !audit;
  if (status === "running" || (!isOutdated && undoneSteps(task).length === 0)) return status;
  const undo = lastUndo(task);
  if (undo && (undo.step === undefined || !hasWork(changeSets))) return "undone";
  return status === "done" ? "not_done" : status;
}

/** Whether the task ended in an answer to a person who was reading along. Nothing graded it, so it is not shown as done. */
export const isAnswer = (task: Task): boolean => task.audit?.isAnswer === true && statusOf(task) === "done";

/** Why the task is as it is. It is empty if the reason only repeats the status. */
export function reasonOf(task: Task): string {
  const { status, reason = "" } = task;
  const undone = status === "done" && statusOf(task) === "not_done" ? undoneSteps(task) : [];
  if (undone.length > 0) return `You undid ${someOf(undone, 10)}. The rest of the work stands.`;
  return reason.toLowerCase() === `${status}.` ? "" : reason;
}

/** How each criterion is known. One that no audit has reached is unmet. */
export const verdictsOf = (task: Task): Verdict[] =>
  lastAudit(task)?.verdicts ??
  task.plan.criteria.map((criterion) => ({
    ...criterion,
    status: "unmet",
    evidence: "the work as it stands has not been audited",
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

/** The person's messages as the model is to read them, each in its place. A forgotten one is empty. */
export const wordsOf = (task: Task, retold = task.retold): string[] =>
  task.userMessages.map((text, index) => retold?.words[index] ?? text);

export const outcomeOf = (task: Task, retold = task.retold): Outcome => ({
  task: task.id,
  request: retold?.request ?? task.request,
  status: isAnswer(task) ? "answered" : statusOf(task),
  summary: retold?.summary ?? summaryOf(task),
  changed: changedPaths(task.changeSets),
  undone: undonePaths(task),
  words: wordsOf(task, retold).filter(Boolean),
  artifacts: attachmentsAndReports(task),
  ownCommands: task.ownCommands,
});

/** The task's artifacts, less the outputs of the person's own commands. */
export const attachmentsAndReports = ({ artifacts, ownCommands }: Task): string[] =>
  [...artifacts.keys()].filter((name) => !ownCommands.some(({ artifact }) => artifact === name));

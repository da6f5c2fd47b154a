import { auditTakenBack, lastAudit } from "./audit.ts";
import { hasWork } from "./changes.ts";
import type { TaskEntry } from "./events.ts";
import { setStatus } from "./fold-plan.ts";
import { type ChangeSet, childrenOf, type Revert, type StepState, type Task } from "./state.ts";

/** Folds effects: what ran, which files changed, and which changes were taken back. */
export function foldChanges(task: Task, event: TaskEntry): void {
  switch (event.type) {
    case "run_started":
      task.jobs.clear();
      break;
    case "job_stop_asked":
    case "job_ended": {
      const job = task.jobs.get(event.job);
      if (job && job.status !== "ended") job.status = event.type === "job_ended" ? "ended" : "stopping";
      break;
    }
    case "tests_chosen":
      task.tests = event.commands;
      break;
    case "command_started": {
      const { type, seq, time, ...command } = event;
      task.commands += 1;
      task.inDoubt = { command };
      break;
    }
    case "command_ended": {
      const { type, time, result, byProduct, ...found } = event;
      task.inDoubt = undefined;
      if (result.job) task.jobs.set(result.job, { command: result.command, output: result.output, status: "running" });
      const by = byProduct ? "check" : "command";
      addSet(task, { ...found, step: result.step, by });
      if (result.purpose !== "call" && !result.scratch && task.tests?.includes(result.command))
        task.lastRuns.set(result.command, result);
      if (result.purpose !== "baseline" || result.ended === "stopped" || result.ended === "interrupted") break;
      const step = result.step && task.steps.get(result.step);
      // A person may have given the step another check while this one ran.
      if (step && step.spec.check === result.command) step.baseline = result;
      // Before any work, a step's baseline is the task's too.
      if (!step || !(task.baselines.has(result.command) || hasWork(task.changeSets)))
        task.baselines.set(result.command, result);
      break;
    }
    case "changed_meanwhile":
      addSet(task, { seq: event.seq, by: "check", changes: [], loose: [], uncovered: event.paths });
      break;
    case "editing": {
      const { seq, step, changes, folders } = event;
      task.inDoubt = { changes };
      addSet(task, { seq, step, by: "edit", changes, folders, loose: [], uncovered: [] });
      break;
    }
    case "reverting":
      task.inDoubt = { changes: event.changes, folders: event.folders };
      task.reverts.push(revert(task, event));
      break;
    case "redoing":
      task.inDoubt = { changes: event.changes, folders: event.folders };
      redo(task, event.revert);
      break;
    case "applied":
      for (const path of event.skipped) skip(task, path);
      task.inDoubt = undefined;
      break;
  }
}

function addSet(task: Task, found: Omit<ChangeSet, "reverted" | "time">): void {
  const { changes, uncovered, folders, lost, checkedOut } = found;
  if (![changes, uncovered, folders, lost, checkedOut].some((list) => list?.length)) return;
  const set = { ...found, time: task.updatedAt, reverted: new Set<string>() };
  task.changeSets.push(set);
  if (set.step !== undefined) task.steps.get(set.step)?.changeSets.push(set);
  if (set.by !== "check") task.audit = undefined;
}

/** An edit that was not applied does not stand, and a change that was not taken back still does. */
function skip({ changeSets, reverts, inDoubt }: Task, path: string): void {
  const changes = inDoubt && "changes" in inDoubt ? inDoubt.changes : undefined;
  const [set, revert] = [changeSets.at(-1), reverts.at(-1)];
  if (set && set.changes === changes) set.reverted.add(path);
  for (const [from, taken] of revert && revert.changes === changes ? revert.took : [])
    if (taken === path) from.reverted.delete(path);
}

function revert(task: Task, event: TaskEntry & { type: "reverting" }): Revert {
  const { seq, time, by, changes, folders, kept, batch } = event;
  const step = event.step === undefined ? undefined : task.steps.get(event.step);
  const takes = new Map(event.takes);
  const took = task.changeSets.flatMap((set) =>
    (takes.get(set.seq) ?? []).map((path): [ChangeSet, string] => [set, path]),
  );
  for (const [set, path] of took) set.reverted.add(path);
  const audit = by === "undo" ? lastAudit(task) : undefined;
  if (took.some(([set]) => set.by !== "check")) task.audit = undefined;

  const attempt = step?.attempts.at(-1);
  if (attempt && by === "rollback") attempt.rolledBack = true;
  const undone = by === "undo" ? stepsUndone(task, step) : [];
  const statuses = undone.map(({ spec, status }): Revert["statuses"][number] => [spec.id, status]);
  for (const step of undone) setStatus(step, "undone");
  return { seq, time, by, step: event.step, changes, folders, kept, batch, took, statuses, audit, redone: false };
}

function stepsUndone(task: Task, step: StepState | undefined): StepState[] {
  const parent = step?.parent && task.steps.get(step.parent);
  const steps = step ? [step, ...childrenOf(task, step), ...(parent ? [parent] : [])] : [...task.steps.values()];
  return steps.filter(
    ({ kind, status }) => kind !== "planning" && !["pending", "superseded", "undone", "skipped"].includes(status),
  );
}

function redo(task: Task, seq: number): void {
  const revert = task.reverts.find((revert) => revert.seq === seq);
  if (!revert) return;
  revert.redone = true;
  task.audit = auditTakenBack(task) ? undefined : revert.audit;
  for (const [set, path] of revert.took) set.reverted.delete(path);
  for (const [id, status] of revert.statuses) {
    const step = task.steps.get(id);
    if (step?.status === "undone") step.status = status;
  }
}

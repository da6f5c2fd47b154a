import { stepOf } from "./describe.ts";
import type { TaskEntry } from "./events.ts";
import { childStep } from "./fan-out.ts";
import { withdraw } from "./fold-questions.ts";
import { withCommand } from "./older-records.ts";
import { checksOf, criterionOfCheck, type Plan } from "./plan.ts";
import { childrenOf, isFinished, openAttempt, StepState, type StepStatus, type Task } from "./state.ts";

/** Folds the graph: its steps, their statuses and their verdicts. */
export function foldPlan(task: Task, event: TaskEntry): void {
  const step = task.steps.get(stepOf(event) ?? "");
  switch (event.type) {
    case "task_started": {
      const checked = event.checks.map(criterionOfCheck);
      task.plan = {
        goal: event.request,
        criteria: checked.length > 0 ? checked : [{ text: event.request }],
        steps: [],
      };
      task.approved = new Set(event.checks);
      break;
    }
    case "step_added":
      task.steps.set(event.spec.id, new StepState(event.spec, event.kind));
      if (event.kind === "whole") task.plan = { ...task.plan, steps: [...task.plan.steps, event.spec] };
      break;
    case "plan_changed":
      task.planIsPersons ||= event.by === "person";
      if (event.approved) approveChecks(task, event);
      adoptPlan(task, event.plan, event.seq);
      if (step?.kind === "planning") setStatus(step, "done");
      break;
    case "step_expanded":
      if (step) expand(task, step, event);
      break;
    case "attempt_started":
      if (step) step.status = "running";
      break;
    case "evaluated":
      if (step) Object.assign(step, { verdicts: event.verdicts, flags: event.flags.map(withCommand) });
      if (event.audit) task.audit = { verdicts: event.verdicts, flags: event.flags.map(withCommand) };
      break;
    case "step_failed":
      if (step && event.route !== "repair") step.route = event.route;
      break;
    case "noted":
      if (step?.route === "clarify") step.route = undefined;
      break;
    case "attempt_dropped":
      if (step?.route === "escalate") Object.assign(step, { isEscalated: true, retriedAt: step.attempts.length });
      if (step) setStatus(step, "running");
      break;
    case "editing":
      if (step) step.restored = event.restores;
      break;
    case "step_ended":
      if (!step) break;
      setStatus(step, event.status);
      Object.assign(step, { result: event.result, endedSeq: event.seq, skippedBy: event.by });
      if (event.status === "skipped") afterSkip(task, step);
      break;
    case "retried":
      for (const retried of event.steps.flatMap((id) => task.steps.get(id) ?? [])) reopen(task, retried);
      task.audit = undefined;
      break;
  }
}

/** A proposal is shown whole, so approving it approves all its checks. A person's edit approves those that it brings. */
function approveChecks(task: Task, { plan, by }: TaskEntry & { type: "plan_changed" }): void {
  const unseen = new Set(by === "person" ? checksOf(task.plan) : []);
  for (const check of checksOf(plan)) if (!unseen.has(check)) task.approved.add(check);
}

/** Gives a step a new status, which ends its attempt. */
export function setStatus(step: StepState, status: StepStatus): void {
  const attempt = openAttempt(step);
  if (attempt) attempt.open = false;
  Object.assign(step, { status, route: undefined });
}

function expand(task: Task, step: StepState, { files, kept }: TaskEntry & { type: "step_expanded" }): void {
  const keptFiles = kept && new Set(kept);
  step.status = "running";
  step.children = files.map((file) => {
    const spec = childStep(step.spec, file);
    const old = task.steps.get(spec.id);
    // Records from before `kept` was stored keep a file whose goal and check are as they were.
    const isKept =
      keptFiles?.has(file) ?? (old?.status === "done" && old.spec.goal === spec.goal && old.spec.check === spec.check);
    const child = { ...new StepState(spec, "work"), parent: step.spec.id, file, changeSets: old?.changeSets ?? [] };
    if (!isKept) task.steps.set(spec.id, child);
    return spec.id;
  });
}

/** Ends the attempts of steps from outside, and takes back what they were asking. */
function interrupt(task: Task, steps: StepState[], status: StepStatus): void {
  for (const step of steps) setStatus(step, status);
  const ids = new Set<string | undefined>(steps.map(({ spec }) => spec.id));
  withdraw(task, ({ step }) => ids.has(step));
}

/** A `for_each` step that has failed is open again once none of its files has, so that it can end as done. */
function afterSkip(task: Task, child: StepState): void {
  interrupt(task, [child], "skipped");
  const parent = task.steps.get(child.parent ?? "");
  if (parent?.status === "failed" && childrenOf(task, parent).every(isFinished)) parent.status = "running";
}

function reopen(task: Task, step: StepState): void {
  interrupt(task, [step], step.children ? "running" : "pending");
  Object.assign(step, { retriedAt: step.attempts.length, skippedBy: undefined });
  const parent = step.parent && task.steps.get(step.parent);
  if (!parent) return;
  parent.status = "running";
  followParent(parent, step);
}

/** Gives the step for one file what its `for_each` step says now. */
function followParent(parent: StepState, child: StepState): void {
  const spec = childStep(parent.spec, child.file ?? "");
  if (spec.check !== child.spec.check) child.baseline = undefined;
  child.spec = spec;
}

function supersede(task: Task, steps: StepState[]): void {
  const unfinished = steps.filter((step) => !isFinished(step));
  interrupt(task, unfinished, "superseded");
}

function adoptPlan(task: Task, plan: Plan, seq: number): void {
  // The question whether a check may run belongs to no step, since several may wait for its answer.
  const dropped = new Set(checksOf(task.plan)).difference(new Set(checksOf(plan)));
  withdraw(task, ({ step, question }) => !step && question.kind === "command" && dropped.has(question.command));
  for (const { id } of task.plan.steps) {
    const step = task.steps.get(id);
    if (!step || isFinished(step)) continue;
    if (step.kind !== "whole" && plan.steps.some((spec) => spec.id === id)) continue;
    supersede(task, [step, ...childrenOf(task, step)]);
    step.endedSeq = seq;
  }
  for (const spec of plan.steps) {
    const step = task.steps.get(spec.id);
    if (!step || step.status === "superseded" || !task.plan.steps.some(({ id }) => id === spec.id)) {
      task.steps.set(spec.id, { ...new StepState(spec, "work"), changeSets: step?.changeSets ?? [] });
    } else if (!Bun.deepEquals(step.spec, spec)) {
      if (!isFinished(step)) restartIfRedefined(task, step, spec);
      step.spec = spec;
      for (const child of childrenOf(task, step)) if (!isFinished(child)) followParent(step, child);
    }
  }
  Object.assign(task, { plan, planned: true, audit: undefined });
}

/** A step starts afresh when what it must do has changed, or when it is changed after it failed. */
function restartIfRedefined(task: Task, step: StepState, spec: StepState["spec"]): void {
  const work = ({ goal, check, for_each }: StepState["spec"]) => [goal, check, for_each];
  if (step.status !== "failed" && Bun.deepEquals(work(step.spec), work(spec))) return;
  supersede(task, childrenOf(task, step));
  Object.assign(step, { children: undefined, baseline: undefined });
  reopen(task, step);
}

import { stepOf } from "./describe.ts";
import type { TaskEntry } from "./events.ts";
import { childStep } from "./fan-out.ts";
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
      if (!step) break;
      step.status = "running";
      step.children = event.files.map((file) => {
        const child = { ...new StepState(childStep(step.spec, file), "work"), parent: event.step, file };
        const old = task.steps.get(child.spec.id);
        const isDone =
          old?.status === "done" && old.spec.goal === child.spec.goal && old.spec.check === child.spec.check;
        if (!isDone) task.steps.set(child.spec.id, { ...child, changeSets: old?.changeSets ?? [] });
        return child.spec.id;
      });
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
      Object.assign(step, { result: event.result, endedSeq: event.seq });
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

function reopen(task: Task, step: StepState): void {
  setStatus(step, step.children ? "running" : "pending");
  step.retriedAt = step.attempts.length;
  const parent = step.parent && task.steps.get(step.parent);
  if (parent) parent.status = "running";
}

function adoptPlan(task: Task, plan: Plan, seq: number): void {
  for (const { id } of task.plan.steps) {
    const step = task.steps.get(id);
    if (!step || isFinished(step)) continue;
    if (step.kind !== "whole" && plan.steps.some((spec) => spec.id === id)) continue;
    for (const left of [step, ...childrenOf(task, step)]) if (!isFinished(left)) setStatus(left, "superseded");
    step.endedSeq = seq;
  }
  for (const spec of plan.steps) {
    const step = task.steps.get(spec.id);
    if (!step || step.status === "superseded" || !task.plan.steps.some(({ id }) => id === spec.id)) {
      task.steps.set(spec.id, { ...new StepState(spec, "work"), changeSets: step?.changeSets ?? [] });
    } else if (!Bun.deepEquals(step.spec, spec)) {
      if (!isFinished(step)) restartIfRedefined(task, step, spec);
      step.spec = spec;
    }
  }
  Object.assign(task, { plan, planned: true, audit: undefined });
}

/** A step starts afresh when what it must do has changed, or when it is changed after it failed. */
function restartIfRedefined(task: Task, step: StepState, spec: StepState["spec"]): void {
  const { goal, check, for_each } = step.spec;
  if (step.status !== "failed" && goal === spec.goal && check === spec.check && for_each === spec.for_each) return;
  for (const child of childrenOf(task, step)) if (!isFinished(child)) setStatus(child, "superseded");
  Object.assign(step, { children: undefined, baseline: undefined });
  reopen(task, step);
}

import { scopesOverlap } from "./plan.ts";
import { childrenOf, isFinished, isOpen, planSteps, type StepState, type Task } from "./state.ts";

/** The next step that may start beside those that are `active`, in the plan's order. */
export function nextStep(task: Task, active: StepState[]): StepState | undefined {
  const planner = task.steps.values().find((step) => step.kind === "planning" && isOpen(step));
  if (planner) return active.length === 0 ? planner : undefined;

  for (const step of planSteps(task)) {
    if (!isOpen(step) || waitsFor(task, step).length > 0) continue;
    const children = childrenOf(task, step).filter(isOpen);
    // A fanned-out step comes up again once its children have ended, to gather their results.
    const busy = active.some(({ parent }) => parent === step.spec.id);
    const candidates = children.length > 0 || busy ? children : [step];
    const next = candidates.find((one) => active.every((other) => canRunBeside(one, other)));
    if (next) return next;
  }
  return undefined;
}

/** The unfinished steps that `step` needs. */
export const waitsFor = (task: Task, step: StepState): StepState[] =>
  step.spec.needs.flatMap((id) => task.steps.get(id) ?? []).filter((need) => !isFinished(need));

/** Whether a step cannot start because something that it needs, directly or not, has failed or was undone. */
export function isStepBlocked(task: Task, step: StepState): boolean {
  const needed = new Set(step.status === "pending" ? waitsFor(task, step) : []);
  for (const need of needed) for (const further of waitsFor(task, need)) needed.add(further);
  return [...needed].some((need) => !isOpen(need));
}

function canRunBeside(one: StepState, other: StepState): boolean {
  const scope = ({ spec, file }: StepState) => spec.scope ?? (file === undefined ? undefined : [file]);
  if (one === other) return false;
  if (one.parent !== undefined && one.parent === other.parent && !one.spec.scope) return true;
  return !scopesOverlap(scope(one), scope(other));
}

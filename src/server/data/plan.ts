/** What an edit of a plan is about, as its screen and its action both find it. */
import { STEP_VERBS, type StepVerb } from "../../../views/task/plan-edit.tsx";
import { UserError } from "../../config/user-error.ts";
import { proposedPlan } from "../../engine/actions.ts";
import type { Plan, Step } from "../../task/plan.ts";
import type { Task } from "../../task/state.ts";
import type { Query } from "../query.ts";

/** The plan that an edit applies to: the one proposed, else the task's own. */
export function planAtHand(task: Task): Plan {
  const plan = proposedPlan(task)?.question.plan ?? task.plan;
  if (plan.steps.length > 0) return plan;
  throw new UserError(`Task ${task.id} has no plan yet. Edit it when Loa proposes one.`);
}

export function stepIn(plan: Plan, id: string | undefined): Step {
  const step = plan.steps.find((one) => one.id === id);
  if (step) return step;
  throw new UserError(`The plan has no step "${id}" any more. Go back to the plan.`);
}

export const verbIn = ({ verb = "" }: Query): StepVerb =>
  Object.hasOwn(STEP_VERBS, verb) ? (verb as StepVerb) : "change";

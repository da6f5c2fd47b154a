/** The validation that every change to a plan passes, whether the model or a person made it. */
import { UserError } from "../base/user-error.ts";
import { globsOf, type Plan, type PlanFault } from "../task/plan.ts";
import { editPlan, type PlanEdit } from "../task/plan-edit.ts";
import { isFinished, planSteps, type Task } from "../task/state.ts";
import { filesOf } from "./for-each.ts";

const MAX_FILES = 20_000;

/** The faults of the globs that `plan` has and `old` had not. */
export function globFaults(root: string, plan: Plan, old?: Plan): PlanFault[] {
  return plan.steps.flatMap((step, index) => {
    const [id, globs] = [step.id, globsOf(step).join(", ")];
    if (!globs || old?.steps.some((one) => one.id === id && Bun.deepEquals(one.for_each, step.for_each))) return [];
    const count = filesOf(root, step).length;
    if (count > 0 && count <= MAX_FILES) return [];
    const matches =
      count === 0
        ? "no file. It starts from the project's root, and the files must exist already"
        : `over ${MAX_FILES} files. Narrow it`;
    return [{ at: ["steps", index, "for_each"], message: `for_each "${globs}" of step "${id}" matches ${matches}.` }];
  });
}

/** `plan` after an edit, or a `UserError` that says why it is refused. */
export function editedPlan(root: string, task: Task, plan: Plan, edit: PlanEdit): Plan {
  const finished = new Set(
    planSteps(task)
      .filter(isFinished)
      .map(({ spec }) => spec.id),
  );
  const result = editPlan(plan, edit, finished);
  if ("faults" in result) throw refusal(result.faults.map(({ message }) => message));
  const taken = result.plan.steps.filter(({ id }) => task.steps.get(id)?.kind === "planning");
  const faults = [
    ...globFaults(root, result.plan, plan).map(({ message }) => message),
    ...taken.map(({ id }) => `Loa uses the id "${id}" itself. Choose another.`),
  ];
  if (faults.length > 0) throw refusal(faults);
  return result.plan.criteria.length > 0 ? result.plan : { ...result.plan, criteria: [{ text: task.request }] };
}

const refusal = (faults: string[]) => new UserError(`The plan is unchanged: ${faults.slice(0, 5).join(" ")}`);

/** The validation that every change to a plan passes, whether the model or a person made it. */
import { UserError } from "../base/user-error.ts";
import { globsOf, type Plan, type PlanFault } from "../task/plan.ts";
import { editPlan, type PlanEdit } from "../task/plan-edit.ts";
import { isFinished, planSteps, type Task } from "../task/state.ts";
import { candidateFiles, forEachFilter } from "./for-each.ts";

const MAX_FILES = 20_000;
const WHERE_GLOBS_LOOK = "It starts from the project's root, and the files must exist already";

/** The faults of the globs that `plan` has and `old` had not. */
export function globFaults(root: string, plan: Plan, old?: Plan): PlanFault[] {
  let files: string[] | undefined;
  const matchesOf = (globs: string[]) => {
    files ??= candidateFiles(root);
    return files.filter(forEachFilter(root, globs)).length;
  };
  return plan.steps.flatMap((step, index) => {
    const [globs, known] = [globsOf(step), globsOf(old?.steps.find(({ id }) => id === step.id) ?? {})];
    if (globs.length === 0 || Bun.deepEquals(globs, known)) return [];
    const fault = (named: string[], what: string) => [
      { at: ["steps", index, "for_each"], message: `for_each "${named.join(", ")}" of step "${step.id}" ${what}.` },
    ];
    const adding = globs.filter((glob) => !glob.startsWith("!"));
    if (adding.length === 0) return fault(globs, "only leaves files out. Add a glob for the files to work on");
    // Beside globs that match, a mistyped one would leave its files out unnoticed.
    const empty = adding.find((glob) => !known.includes(glob) && matchesOf([glob]) === 0);
    const count = matchesOf(globs);
    if (empty || count === 0) return fault(empty ? [empty] : globs, `matches no file. ${WHERE_GLOBS_LOOK}`);
    return count > MAX_FILES ? fault(globs, `matches over ${MAX_FILES} files. Narrow it`) : [];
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

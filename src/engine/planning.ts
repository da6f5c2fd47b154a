/** Changes to the plan, by the model and by a person, through the same validated edit. */
import { constants } from "node:fs";
import { isSecretPath } from "../config/secrets.ts";
import { UserError } from "../config/user-error.ts";
import { checksOf, covers, type Plan, type PlanFault } from "../task/plan.ts";
import { editPlan, type PlanEdit } from "../task/plan-edit.ts";
import { isFinished, planSteps, type StepState, type Task } from "../task/state.ts";
import { scanFiles } from "../workspace/scan.ts";
import { assessCommand } from "./command-risk.ts";
import { ask } from "./person.ts";
import type { Run } from "./run.ts";

const MAX_FILES = 20_000;

/** The project's files that a `for_each` glob names. */
export function filesMatching(root: string, glob: string): string[] {
  return scanFiles(root)
    .filter(
      ({ path, mode }) => (mode & constants.S_IFMT) === constants.S_IFREG && covers(glob, path) && !isSecretPath(path),
    )
    .map(({ path }) => path)
    .toArray()
    .sort();
}

/** The faults of the globs that `plan` has and `old` had not. */
export function globFaults(root: string, plan: Plan, old?: Plan): PlanFault[] {
  return plan.steps.flatMap(({ id, for_each }, index) => {
    if (!for_each || old?.steps.some((step) => step.id === id && step.for_each === for_each)) return [];
    const count = filesMatching(root, for_each).length;
    if (count > 0 && count <= MAX_FILES) return [];
    const matches =
      count === 0
        ? "no file. Write it from the project's root, as in src/**/*.ts"
        : `over ${MAX_FILES} files. Narrow it`;
    return [
      { at: ["steps", index, "for_each"], message: `for_each "${for_each}" of step "${id}" matches ${matches}.` },
    ];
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
  const faults =
    "faults" in result ? result.faults : [...globFaults(root, result.plan, plan), ...clashes(task, result.plan)];
  if ("faults" in result || faults.length > 0) {
    throw new UserError(
      `The plan is unchanged: ${faults
        .slice(0, 5)
        .map(({ message }) => message)
        .join(" ")}`,
    );
  }
  return result.plan.criteria.length > 0 ? result.plan : { ...result.plan, criteria: [{ text: task.request }] };
}

const clashes = (task: Task, plan: Plan): PlanFault[] =>
  plan.steps
    .filter(({ id }) => task.steps.get(id)?.kind === "planning")
    .map(({ id }) => ({ at: [], message: `Loa uses the id "${id}" itself. Choose another.` }));

/** `update_plan`. A step of an approved plan edits it at once; anything else proposes a plan for approval. */
export async function changePlan(run: Run, step: StepState, call: string, edit: PlanEdit): Promise<string> {
  const { task, log, project } = run;
  const source = { by: "model" as const, step: step.spec.id, call };
  if (task.mode === "fast") throw new UserError("This task runs without a plan. Do the work yourself.");
  if (step.kind === "work") {
    log.decide(() => [{ type: "plan_changed", plan: amended(run, edit), approved: false, ...source }]);
    return "The plan is changed.";
  }

  const proposal = editedPlan(project.root, task, ...proposalOf(task, edit));
  const answer = await ask(run, call, { kind: "plan", plan: proposal }, step.spec.id);
  if (!answer.allow)
    throw new UserError(
      `The user did not approve the plan. ${answer.text ? "Revise it as they say." : "Offer another."}`,
    );
  const plan = answer.plan ?? proposal;
  // `--yes` does not approve a destructive check by approving its plan: each is then asked for by itself.
  const risks =
    answer.by === "person" ? [] : await Promise.all(checksOf(plan).map((check) => assessCommand(check, project.root)));
  log.record({
    type: "plan_changed",
    plan,
    approved: !risks.some((risk) => risk.destructive ?? risk.secret),
    ...source,
  });
  return "The plan is approved.";
}

/** Checks are fixed before the work, so the model cannot change one that it is working against. */
function amended({ task, project }: Run, edit: PlanEdit): Plan {
  if (edit.criteria?.length) throw new UserError("The plan is unchanged: its criteria are fixed. Change steps only.");
  const plan = editedPlan(project.root, task, task.plan, { ...edit, criteria: undefined });
  const loosened = plan.steps.find(({ id, check }) => {
    const old = task.steps.get(id);
    return old?.spec.check && old.status !== "pending" && old.spec.check !== check;
  });
  if (loosened)
    throw new UserError(`The plan is unchanged: the check of "${loosened.id}" is fixed, since that step has begun.`);
  return plan;
}

/** The plan takes the place of a step that answered for the whole task. Criteria are added to, never taken away. */
function proposalOf(task: Task, { steps = [], remove = [], criteria = [] }: PlanEdit): [Plan, PlanEdit] {
  const isKept = (id: string) => task.steps.get(id)?.kind !== "whole" || steps.some((step) => step.id === id);
  const base = task.plan.steps.filter(({ id }) => task.steps.get(id)?.kind === "work");
  const isFirst = task.plan.steps.length === 0 && criteria.length > 0;
  const fixed = task.plan.criteria.filter(({ check }) => check || !isFirst);
  const added = criteria.filter(
    (one) => !fixed.some(({ text, check }) => text === one.text || (check && check === one.check)),
  );
  const listed = steps.map(({ needs, replaces = [], ...step }) => ({
    ...step,
    ...(needs && { needs: needs.filter(isKept) }),
    replaces: replaces.filter((id) => task.steps.get(id)?.kind !== "whole"),
  }));
  return [
    { ...task.plan, steps: base },
    { steps: listed, remove: remove.filter(isKept), criteria: [...fixed, ...added] },
  ];
}

/** The model's `update_plan`: what it may change at once, what needs approval, and what it may not change. */
import { UserError } from "../../base/user-error.ts";
import { clip, shareOf } from "../../context/budget.ts";
import { assessCommand } from "../../risk/assess.ts";
import { someOf } from "../../task/describe.ts";
import { checksOf, type Plan } from "../../task/plan.ts";
import { numbered, type PlanEdit, type Proposal, type StepEdit } from "../../task/plan-edit.ts";
import { changesOf } from "../../task/plan-merge.ts";
import { failedBefore } from "../../task/proposal.ts";
import type { StepState, Task } from "../../task/state.ts";
import { skipped } from "../for-each.ts";
import { ask } from "../person.ts";
import { editedPlan } from "../planning.ts";
import type { Run } from "../run.ts";
import { type CallSite, questionKey, refuseIfOvertaken } from "./call-site.ts";
import { editsToKeep, withEditsKept } from "./kept-edits.ts";

export async function applyProposal(run: Run, site: CallSite, { skip, ...proposal }: Proposal): Promise<string> {
  const { task, log, project } = run;
  // A model may fill in every argument, so beside an edit `skip` counts only in a step that has a file to skip.
  const hasEdit = Boolean(proposal.steps?.length || proposal.remove?.length);
  if (skip?.trim() && (!hasEdit || site.step.file !== undefined)) return skipOwnFile(run, site, skip.trim(), hasEdit);
  const edit = numbered(proposal, task.steps.keys());
  const { step, call } = site;
  const source = { by: "model" as const, step: step.spec.id, call: call.id };
  if (task.mode === "fast") throw new UserError("This task runs without a plan. Do the work yourself.");
  run.countPlanEdit();
  const maxBytes = shareOf((await run.inference.modelOf(step)).budget, "stepGoal");
  refuseOversized(edit, maxBytes);

  const draft = () =>
    step.kind === "work" ? amended(run, edit) : editedPlan(project.root, task, ...proposalOf(task, step, edit));
  const edits = editsToKeep(task, step);
  if (step.kind === "work" && !edits && !loosens(task.plan, draft())) {
    log.decide(() => [{ type: "plan_changed", plan: draft(), approved: false, ...source }]);
    const ids = task.plan.steps.map(({ id }) => id);
    return `The plan is changed. Its steps: ${someOf(ids, 30)}.`;
  }

  const key = questionKey(site);
  const question = task.asked.get(key)?.question ?? withEditsKept(run, draft(), edits);
  const answer = await ask(run, key, question, step.spec.id);
  if (!answer.allow) {
    const own = editsToKeep(task, step);
    const kept = own ? ` Keep its ids, and their own edits: ${clip(JSON.stringify(changesOf(own)), maxBytes)}` : "";
    throw new UserError(
      `The user did not approve the plan. ${answer.text ? "Revise it as they say." : "Offer another."}${kept}`,
    );
  }
  const shown = task.asked.get(key)?.question;
  const plan = answer.plan ?? (shown?.kind === "plan" ? shown.plan : draft());
  // `--yes` does not approve a destructive check by approving its plan: each is then asked for by itself.
  const risks = answer.by === "person" ? [] : checksOf(plan).map((check) => assessCommand(check, project.root));
  const approved = !risks.some((risk) => risk.destructive ?? risk.secret);
  log.record({ type: "plan_changed", plan, approved, ...source });
  return "The plan is approved.";
}

function skipOwnFile(run: Run, site: CallSite, reason: string, hasEdit: boolean): string {
  if (site.step.file === undefined)
    throw new UserError("Only a file of a for_each can be skipped. Call finish instead.");
  if (hasEdit) throw new UserError("Nothing changed. Give skip in a call of its own.");
  refuseIfOvertaken(run, site);
  run.log.record(skipped(site.step, "model", run.mask(reason)));
  return `Skipped ${site.step.file}.`;
}

/** Each request of a step holds its whole text and the criteria, so with very long ones no request would fit. */
function refuseOversized({ criteria = [], steps = [] }: PlanEdit, maxBytes: number): void {
  const isLong = (part: object) => Buffer.byteLength(JSON.stringify(part)) > maxBytes;
  const long = steps.find(isLong);
  if (!long && !isLong(criteria)) return;
  const what = long ? `step "${long.id.slice(0, 64)}"` : "the criteria";
  throw new UserError(`The plan is unchanged: keep ${what} under ${maxBytes} characters. Put details in an artifact.`);
}

/** Whether a check that was agreed on is gone, or a step may edit other files than it could. */
function loosens(old: Plan, plan: Plan): boolean {
  const checks = plan.steps.map(({ check }) => check);
  return old.steps.some(({ id, check, scope }) => {
    const now = plan.steps.find((step) => step.id === id);
    return (check && !checks.includes(check)) || (scope && now && !Bun.deepEquals(scope, now.scope));
  });
}

/** Checks are fixed before the work, so the model cannot change one that it is working against. */
function amended({ task, project }: Run, edit: PlanEdit): Plan {
  if (edit.criteria?.length) throw new UserError("The plan is unchanged: its criteria are fixed. Change steps only.");
  const plan = editedPlan(project.root, task, task.plan, { ...edit, criteria: undefined });
  const changed = plan.steps.find(({ id, check }) => {
    const old = task.steps.get(id);
    return old?.spec.check && old.status !== "pending" && old.spec.check !== check;
  });
  if (changed)
    throw new UserError(`The plan is unchanged: the check of "${changed.id}" is fixed, since that step has begun.`);
  return plan;
}

/** The plan takes the place of a step that answered for the whole task. Criteria are added to, never taken away. */
function proposalOf(
  task: Task,
  planner: StepState,
  { steps = [], remove = [], criteria = [] }: PlanEdit,
): [Plan, PlanEdit] {
  const isWhole = (id: string) => task.steps.get(id)?.kind === "whole";
  const isKept = (id: string) => !isWhole(id) || steps.some((step) => step.id === id);
  const base = task.plan.steps.filter(({ id }) => !isWhole(id));
  const isFirst = task.plan.steps.length === 0 && criteria.length > 0;
  const fixed = task.plan.criteria.filter(({ check }) => check || !isFirst);
  const added = criteria.filter(
    (one) => !fixed.some(({ text, check }) => text === one.text || (check && check === one.check)),
  );
  const listed = inPlaceOfFailed(task, planner, steps, remove).map(({ needs, replaces = [], ...step }) => ({
    ...step,
    ...(needs && { needs: needs.filter(isKept) }),
    replaces: replaces.filter((id) => !isWhole(id)),
  }));
  return [
    { ...task.plan, steps: base },
    { steps: listed, remove: remove.filter(isKept), criteria: [...fixed, ...added] },
  ];
}

/** Unless a replan says what becomes of the failed step, its new steps replace it, and the last takes over its check. */
function inPlaceOfFailed(task: Task, planner: StepState, steps: StepEdit[], remove: string[]): StepEdit[] {
  const failed = failedBefore(task, planner)?.spec;
  const mentioned = [...remove, ...steps.flatMap(({ id, replaces = [] }) => [id, ...replaces])];
  if (!failed || mentioned.includes(failed.id)) return steps;
  const fresh = steps.filter(({ id }) => !task.steps.has(id));
  const heir = failed.for_each ? undefined : fresh.at(-1);
  return steps.map((step) => {
    if (!fresh.includes(step)) return step;
    const replaces = [...(step.replaces ?? []), failed.id];
    return { ...step, ...(step === heir && { check: step.check || failed.check }), replaces };
  });
}

/** The Plan tab, and the edits of a plan, which a person may preview before saving. */

import { link } from "../../../views/links.ts";
import { PlanTab, stepAtHand } from "../../../views/task/plan.tsx";
import { EditPlan, EditStep, PlanPreview, STEP_VERBS, type StepVerb } from "../../../views/task/plan-edit.tsx";
import type { StepDetails } from "../../../views/task/step.tsx";
import { UserError } from "../../base/user-error.ts";
import { changePlan, planAtHand, proposedPlan, stepIn } from "../../engine/actions.ts";
import { shownChanges } from "../../engine/changes/own-changes.ts";
import { lastRevert } from "../../engine/changes/undo.ts";
import { editedPlan, globFaults } from "../../engine/planning.ts";
import { freshId } from "../../engine/step/recovery.ts";
import { setsOf } from "../../task/changes.ts";
import type { Plan, Step } from "../../task/plan.ts";
import { editTowards, mergeEdit, type PlanEdit, splitEdit } from "../../task/plan-edit.ts";
import { parsePlan, planToYaml } from "../../task/plan-file.ts";
import type { StepState, Task } from "../../task/state.ts";
import type { ActionResult, Actions, Form } from "../form.ts";
import { numberIn, type UrlQuery } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { giveAnswer } from "../task-actions.ts";
import { changedLines } from "../task-data.ts";
import { rolledBackIn } from "./rolled-back.ts";
import { chosenDiff, inTab } from "./task.tsx";

const FILES_LISTED = 20;

const verbIn = ({ verb = "" }: UrlQuery): StepVerb => (Object.hasOwn(STEP_VERBS, verb) ? (verb as StepVerb) : "change");

export const planScreen = inTab("plan", (serverState, shown, query) => {
  const { task } = shown;
  const proposed = proposedPlan(task)?.question.plan;
  const chosen = query.step ?? proposed?.steps[0]?.id ?? stepAtHand(task);
  const step = task.steps.get(chosen);
  const plans = serverState.project.journal.ofType("plan_changed", task.id).filter(({ seq }) => seq <= task.seq);
  const details = step && detailsOf(serverState, task, step, query);
  const props = { shown, proposed, chosen, details, edits: plans.length - 1, asList: query.view === "list" };
  return <PlanTab {...props} />;
});

function detailsOf(serverState: ServerState, task: Task, step: StepState, query: UrlQuery): StepDetails {
  const changes = shownChanges(serverState.project.checkpoints, setsOf(task, step));
  const files = changes
    .slice(0, FILES_LISTED)
    .map((change) => ({ ...change, lines: changedLines(serverState.project, [change]) }));
  return {
    step,
    attempt: numberIn(query.attempt) ?? step.attempts.length,
    first: numberIn(query.first),
    changes: { count: changes.length, lines: changedLines(serverState.project, changes), files },
    diff: query.file === undefined ? undefined : chosenDiff(serverState, changes, query),
    failedAt: serverState.project.journal
      .ofType<{ step: string }>("step_failed", task.id)
      .flatMap((event) => (event.step === step.spec.id ? event.seq : [])),
    rolledBack: rolledBackIn(serverState, task, step, query),
    canRedo: step.status === "undone" && lastRevert(task, step.spec.id)?.by === "undo",
  };
}

export const editPlanScreen = inTab("plan", (_, shown) => {
  const plan = planAtHand(shown.task);
  const props = { shown, plan, yaml: planToYaml(plan), isProposed: plan !== shown.task.plan };
  return <EditPlan {...props} />;
});

export const editStepScreen = inTab("plan", (_, shown, query) => {
  const plan = planAtHand(shown.task);
  const step = stepIn(plan, query.step);
  return <EditStep shown={shown} plan={plan} step={step} verb={verbIn(query)} />;
});

const preview = ({ root }: ServerState, task: Task, plan: Plan, edit: PlanEdit): ActionResult => ({
  id: "preview",
  part: <PlanPreview plan={editedPlan(root, task, plan, edit)} isEdited />,
});

const fieldsOf = (form: Form) => ({
  goal: form.text("goal"),
  hypothesis: form.text("hypothesis"),
  check: form.text("check"),
  for_each: form.text("for_each"),
  scope: form.lines("scope"),
  needs: form.all("needs"),
});

const EDITS: Record<StepVerb, (step: Step, form: Form, plan: Plan, task: Task) => PlanEdit> = {
  change: ({ id }, form) => ({ steps: [{ id, ...fieldsOf(form) }] }),
  add({ id }, form, plan, task) {
    let fresh = freshId(task, "step");
    while (plan.steps.some((step) => step.id === fresh)) fresh = freshId(task, `${fresh}-more`);
    return { steps: [{ id }, { id: fresh, ...fieldsOf(form) }] };
  },
  remove: ({ id }) => ({ remove: [id] }),
  split(step, form) {
    if (form.lines("goals").length < 2) throw new UserError("A split needs two goals or more. Give one a line.");
    return splitEdit(step, form.lines("goals"));
  },
  merge(step, form, plan) {
    if (!form.has("with")) throw new UserError("Tick the steps to merge with this one.");
    const merged = [step, ...form.all("with").map((id) => stepIn(plan, id))];
    return mergeEdit(plan.steps.filter((one) => merged.includes(one)));
  },
};

export const PLAN_ACTIONS: Actions = {
  "edit-plan"(serverState, query, form) {
    const log = serverState.log(query.task);
    const old = planAtHand(log.task);
    const plan = parsePlan(form.all("plan")[0] ?? "", "The plan", (wanted) =>
      globFaults(serverState.root, wanted, old),
    );
    if (form.has("preview")) return preview(serverState, log.task, old, editTowards(old, plan));
    const proposed = proposedPlan(log.task);
    if (proposed) giveAnswer(serverState, log, proposed.id, { allow: true, plan });
    else changePlan(serverState.project, log, editTowards(old, plan));
    return link("./", { task: log.task.id });
  },

  "edit-step"(serverState, query, form) {
    const log = serverState.log(query.task);
    const { task } = log;
    const edit = (plan: Plan) => EDITS[verbIn(query)](stepIn(plan, query.step), form, plan, task);
    if (form.has("preview")) return preview(serverState, task, planAtHand(task), edit(planAtHand(task)));
    changePlan(serverState.project, log, edit);
    return link("./", { task: task.id });
  },
};

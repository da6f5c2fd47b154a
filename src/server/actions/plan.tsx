/** Edits of a plan, which a person may preview before saving. */
import { link } from "../../../views/links.ts";
import { Preview, type StepVerb } from "../../../views/task/plan-edit.tsx";
import { UserError } from "../../base/user-error.ts";
import { changePlan, planAtHand, proposedPlan, stepIn } from "../../engine/actions.ts";
import { editedPlan, globFaults } from "../../engine/planning.ts";
import { freshId } from "../../engine/step/recovery.ts";
import type { Plan, Step } from "../../task/plan.ts";
import { editTowards, mergeEdit, type PlanEdit, splitEdit } from "../../task/plan-edit.ts";
import { parsePlan } from "../../task/plan-file.ts";
import type { Task } from "../../task/state.ts";
import { verbIn } from "../data/plan.ts";
import type { ServerState } from "../server-state.ts";
import type { Action, Form, Outcome } from "./form.ts";
import { giveAnswer, logOf } from "./task.ts";

const preview = ({ root }: ServerState, task: Task, plan: Plan, edit: PlanEdit): Outcome => ({
  id: "preview",
  part: <Preview plan={editedPlan(root, task, plan, edit)} isEdited />,
});

export const editPlan: Action = (serverState, query, form) => {
  const log = logOf(serverState, query);
  const old = planAtHand(log.task);
  const plan = parsePlan(form.all("plan")[0] ?? "", "The plan", (wanted) => globFaults(serverState.root, wanted, old));
  if (form.has("preview")) return preview(serverState, log.task, old, editTowards(old, plan));
  const proposed = proposedPlan(log.task);
  if (proposed) giveAnswer(serverState, log, proposed.id, { allow: true, plan });
  else changePlan(serverState.project, log, editTowards(old, plan));
  return link("./", { task: log.task.id });
};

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

export const editStep: Action = (serverState, query, form) => {
  const log = logOf(serverState, query);
  const { task } = log;
  const edit = (plan: Plan) => EDITS[verbIn(query)](stepIn(plan, query.step), form, plan, task);
  if (form.has("preview")) return preview(serverState, task, planAtHand(task), edit(planAtHand(task)));
  changePlan(serverState.project, log, edit);
  return link("./", { task: task.id });
};

/** The Plan tab, and the edits of a plan, which a person may preview before saving. */

import { link } from "../../../views/links.ts";
import { PlanTab, stepAtHand } from "../../../views/task/plan.tsx";
import {
  Conflicts,
  EditPlan,
  EditStep,
  PlanPreview,
  STEP_VERBS,
  type StepVerb,
  versionOf,
} from "../../../views/task/plan-edit.tsx";
import type { ShownTask } from "../../../views/task/shown.ts";
import type { StepDetails } from "../../../views/task/step.tsx";
import { StepFiles } from "../../../views/task/step-files.tsx";
import { UserError } from "../../base/user-error.ts";
import { shownChanges } from "../../engine/changes/own-changes.ts";
import { lastRevert } from "../../engine/changes/undo.ts";
import { listFiles } from "../../engine/for-each.ts";
import {
  changePlan,
  editOf,
  idsInUse,
  type MayOverwrite,
  PlanConflict,
  planAtHand,
  savePlan,
  skipFiles,
  stepIn,
} from "../../engine/plan-actions.ts";
import { editedPlan, globFaults } from "../../engine/planning.ts";
import { setsOf } from "../../task/changes.ts";
import { forEachOf, type Plan, type Step } from "../../task/plan.ts";
import { mergeEdit, type PlanEdit, splitEdit, unusedId } from "../../task/plan-edit.ts";
import { parsePlan, planToYaml } from "../../task/plan-file.ts";
import { type Revision, STEP_FIELDS } from "../../task/plan-merge.ts";
import { finishedStep, proposedPlan } from "../../task/proposal.ts";
import type { StepState, Task } from "../../task/state.ts";
import type { ActionResult, Actions, Form } from "../form.ts";
import { numberIn, type UrlQuery } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { changedLines } from "../task-data.ts";
import { unblocking } from "../unblock.ts";
import { rolledBackIn } from "./rolled-back.ts";
import { chosenDiff, inTab, taskIn } from "./task.tsx";

const FILES_LISTED = 20;

const verbIn = ({ verb = "" }: UrlQuery): StepVerb => (Object.hasOwn(STEP_VERBS, verb) ? (verb as StepVerb) : "change");

export const planScreen = inTab("plan", planOf);

function planOf(serverState: ServerState, shown: ShownTask, query: UrlQuery) {
  const { task } = shown;
  if (query.view === "files") return filesScreen(serverState, shown, query);
  // The step that failed is no part of the proposal, or is another step there, so it is shown in the task's own plan.
  const proposed = query.view === "failed" ? undefined : proposedPlan(task)?.question.plan;
  const chosen = query.step ?? proposed?.steps.find(({ id }) => !finishedStep(task, id))?.id ?? stepAtHand(task);
  const step = task.steps.get(chosen);
  const plans = serverState.project.journal.ofType("plan_changed", task.id).filter(({ seq }) => seq <= task.seq);
  const details = step && detailsOf(serverState, task, step, query);
  const props = { shown, proposed, chosen, details, edits: plans.length - 1, asList: query.view === "list" };
  return <PlanTab {...props} />;
}

function filesScreen({ root }: ServerState, shown: ShownTask, query: UrlQuery) {
  const step = stepIn(planAtHand(shown.task), query.step);
  const files = listFiles(root, shown.task, step);
  return <StepFiles shown={shown} step={step} files={files} first={numberIn(query.first) ?? 0} />;
}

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

export const editStepScreen = inTab("plan", (serverState, shown, query) => {
  const plan = planAtHand(shown.task);
  const step = plan.steps.find(({ id }) => id === query.step);
  if (step) return <EditStep shown={shown} plan={plan} step={step} verb={verbIn(query)} />;
  // It may have been removed while its form was open.
  return [<p class="notice">The plan has no step “{query.step}” now.</p>, planOf(serverState, shown, {})];
});

function preview(serverState: ServerState, query: UrlQuery, edit: (plan: Plan) => PlanEdit): ActionResult {
  const shown = taskIn(serverState, query);
  const plan = planAtHand(shown.task);
  const edited = editedPlan(serverState.root, shown.task, plan, edit(plan));
  return { id: "preview", part: <PlanPreview shown={shown} plan={edited} isEdited /> };
}

/** Saves an edit. If it would overwrite changes that were made meanwhile, the form shows them and offers to. */
function saving(
  serverState: ServerState,
  query: UrlQuery,
  form: Form,
  save: (may: MayOverwrite) => void,
): ActionResult {
  const log = serverState.log(query.task);
  try {
    unblocking(serverState, log, () => save((conflicts) => form.text("overwrite") === versionOf(conflicts)));
    return link("./", { task: log.task.id });
  } catch (error) {
    if (!(error instanceof PlanConflict)) throw error;
    return { id: "conflicts", part: <Conflicts conflicts={error.conflicts} /> };
  }
}

/** A step's fields as the form has them or, with the prefix `was:`, as it had them when it was shown. */
const fieldsOf = (form: Form, prefix = "") => ({
  goal: form.text(`${prefix}goal`),
  hypothesis: form.text(`${prefix}hypothesis`),
  check: form.text(`${prefix}check`),
  for_each: forEachOf(form.lines(`${prefix}for_each`)),
  scope: form.lines(`${prefix}scope`),
  needs: prefix ? form.lines(`${prefix}needs`) : form.all("needs"),
});

/** A form that does not say what a field held is taken to have shown its present value. */
function revisionOf(step: Step, form: Form, plan: Plan): Revision {
  const withFields = (prefix: string, isGiven: (field: string) => boolean): Plan => {
    const fields = fieldsOf(form, prefix);
    const given = Object.fromEntries(STEP_FIELDS.filter(isGiven).map((field) => [field, fields[field]]));
    return { ...plan, steps: plan.steps.map((one) => (one === step ? { ...step, ...given } : one)) };
  };
  const wasShown = (field: string) => form.has(`was:${field}`);
  return { base: withFields("was:", wasShown), mine: withFields("", (field) => form.has(field) || wasShown(field)) };
}

type StepForm = { step: Step; form: Form; plan: Plan; taken: string[]; mayOverwrite: MayOverwrite };

const EDITS: Record<StepVerb, (sent: StepForm) => PlanEdit> = {
  change: ({ step, form, plan, mayOverwrite }) => editOf(revisionOf(step, form, plan), plan, mayOverwrite),
  add: ({ step: { id }, form, taken }) => ({ steps: [{ id }, { id: unusedId(taken, "step"), ...fieldsOf(form) }] }),
  remove: ({ step }) => ({ remove: [step.id] }),
  split({ step, form, taken }) {
    if (form.lines("goals").length < 2) throw new UserError("A split needs two goals or more. Give one a line.");
    return splitEdit(step, form.lines("goals"), taken);
  },
  merge({ step, form, plan, taken }) {
    if (!form.has("with")) throw new UserError("Tick the steps to merge with this one.");
    const ticked = [step, ...form.all("with").map((id) => stepIn(plan, id))];
    const merged = plan.steps.filter((one) => ticked.includes(one));
    return mergeEdit(merged, taken);
  },
};

export const PLAN_ACTIONS: Actions = {
  "edit-plan"(serverState, query, form) {
    const log = serverState.log(query.task);
    const now = planAtHand(log.task);
    const base = form.has("was:plan") ? parsePlan(form.text("was:plan"), "The plan as it was opened") : now;
    const mine = parsePlan(form.all("plan")[0] ?? "", "The plan", (plan) => globFaults(serverState.root, plan, base));
    if (form.has("preview")) return preview(serverState, query, (plan) => editOf({ base, mine }, plan, () => true));
    return saving(serverState, query, form, (may) => savePlan(serverState.project, log, { base, mine }, may));
  },

  "edit-step"(serverState, query, form) {
    const log = serverState.log(query.task);
    const edit = (mayOverwrite: MayOverwrite) => (plan: Plan) =>
      EDITS[verbIn(query)]({ step: stepIn(plan, query.step), form, plan, taken: idsInUse(log.task), mayOverwrite });
    if (form.has("preview"))
      return preview(
        serverState,
        query,
        edit(() => true),
      );
    return saving(serverState, query, form, (may) => changePlan(serverState.project, log, edit(may)));
  },

  "skip-file"(serverState, { task, step, file = "" }) {
    const log = serverState.log(task);
    unblocking(serverState, log, () => skipFiles(serverState.project, log, step, [file]));
  },
};

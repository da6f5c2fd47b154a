import type { Screen } from "../../../views/frame.tsx";
import { PlanTab, stepAtHand } from "../../../views/task/plan.tsx";
import { EditPlan, EditStep, STEP_VERBS, type StepVerb } from "../../../views/task/plan-edit.tsx";
import type { StepDetails } from "../../../views/task/step.tsx";
import { UserError } from "../../config/user-error.ts";
import { proposedPlan } from "../../engine/actions.ts";
import { lastRevert } from "../../engine/undo.ts";
import { netChanges, setsOf } from "../../task/changes.ts";
import type { Plan, Step } from "../../task/plan.ts";
import { planToYaml } from "../../task/plan-file.ts";
import type { StepState, Task } from "../../task/state.ts";
import { linesOf } from "../data/changes.ts";
import type { Desk } from "../desk.ts";
import { type Query, whole } from "../query.ts";
import { chosenDiff, inTab, taskIn } from "./task.tsx";

const FILES_LISTED = 20;

export function planScreen(desk: Desk, query: Query): Screen {
  const shown = taskIn(desk, query);
  const { task } = shown;
  const proposed = proposedPlan(task)?.question.plan;
  const chosen = query.step ?? proposed?.steps[0]?.id ?? stepAtHand(task);
  const step = task.steps.get(chosen);
  const plans = desk.project.journal.ofType("plan_changed", task.id).filter(({ seq }) => seq <= task.seq);
  const details = step && detailsOf(desk, task, step, query);
  const props = { shown, proposed, chosen, details, edits: plans.length - 1, asList: query.view === "list" };
  return inTab(desk, shown, "plan", <PlanTab {...props} />);
}

function detailsOf(desk: Desk, task: Task, step: StepState, query: Query): StepDetails {
  const changes = netChanges(setsOf(task, step));
  const files = changes.slice(0, FILES_LISTED).map((change) => ({ ...change, lines: linesOf(desk.project, [change]) }));
  return {
    step,
    attempt: whole(query.attempt) ?? step.attempts.length,
    first: whole(query.first),
    changes: { count: changes.length, lines: linesOf(desk.project, changes), files },
    diff: query.file === undefined ? undefined : chosenDiff(desk, changes, query),
    failedAt: desk.project.journal
      .ofType<{ step: string }>("step_failed", task.id)
      .flatMap((event) => (event.step === step.spec.id ? event.seq : [])),
    canRedo: step.status === "undone" && lastRevert(task, step.spec.id)?.by === "undo",
  };
}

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

export function editPlanScreen(desk: Desk, query: Query): Screen {
  const shown = taskIn(desk, query);
  const plan = planAtHand(shown.task);
  const isProposed = plan !== shown.task.plan;
  return inTab(
    desk,
    shown,
    "plan",
    <EditPlan shown={shown} plan={plan} yaml={planToYaml(plan)} isProposed={isProposed} />,
  );
}

export function editStepScreen(desk: Desk, query: Query): Screen {
  const shown = taskIn(desk, query);
  const plan = planAtHand(shown.task);
  const step = stepIn(plan, query.step);
  return inTab(desk, shown, "plan", <EditStep shown={shown} plan={plan} step={step} verb={verbIn(query)} />);
}

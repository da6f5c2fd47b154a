import type { Screen } from "../../../views/frame.tsx";
import { PlanTab, stepAtHand } from "../../../views/task/plan.tsx";
import { EditPlan, EditStep } from "../../../views/task/plan-edit.tsx";
import type { StepDetails } from "../../../views/task/step.tsx";
import { planAtHand, proposedPlan, stepIn } from "../../engine/actions.ts";
import { shownChanges } from "../../engine/own-changes.ts";
import { lastRevert } from "../../engine/undo.ts";
import { setsOf } from "../../task/changes.ts";
import { planToYaml } from "../../task/plan-file.ts";
import type { StepState, Task } from "../../task/state.ts";
import { linesOf } from "../data/changes.ts";
import { verbIn } from "../data/plan.ts";
import type { Desk } from "../desk.ts";
import { numberIn, type Query } from "../query.ts";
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
  const changes = shownChanges(desk.project.checkpoints, setsOf(task, step));
  const files = changes.slice(0, FILES_LISTED).map((change) => ({ ...change, lines: linesOf(desk.project, [change]) }));
  return {
    step,
    attempt: numberIn(query.attempt) ?? step.attempts.length,
    first: numberIn(query.first),
    changes: { count: changes.length, lines: linesOf(desk.project, changes), files },
    diff: query.file === undefined ? undefined : chosenDiff(desk, changes, query),
    failedAt: desk.project.journal
      .ofType<{ step: string }>("step_failed", task.id)
      .flatMap((event) => (event.step === step.spec.id ? event.seq : [])),
    canRedo: step.status === "undone" && lastRevert(task, step.spec.id)?.by === "undo",
  };
}

export function editPlanScreen(desk: Desk, query: Query): Screen {
  const shown = taskIn(desk, query);
  const plan = planAtHand(shown.task);
  const props = { shown, plan, yaml: planToYaml(plan), isProposed: plan !== shown.task.plan };
  return inTab(desk, shown, "plan", <EditPlan {...props} />);
}

export function editStepScreen(desk: Desk, query: Query): Screen {
  const shown = taskIn(desk, query);
  const plan = planAtHand(shown.task);
  const step = stepIn(plan, query.step);
  return inTab(desk, shown, "plan", <EditStep shown={shown} plan={plan} step={step} verb={verbIn(query)} />);
}

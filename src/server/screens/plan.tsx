import type { Screen } from "../../../views/frame.tsx";
import { PlanTab, stepAtHand } from "../../../views/task/plan.tsx";
import { EditPlan, EditStep } from "../../../views/task/plan-edit.tsx";
import type { StepDetails } from "../../../views/task/step.tsx";
import { planAtHand, proposedPlan, stepIn } from "../../engine/actions.ts";
import { shownChanges } from "../../engine/changes/own-changes.ts";
import { lastRevert } from "../../engine/changes/undo.ts";
import { setsOf } from "../../task/changes.ts";
import { planToYaml } from "../../task/plan-file.ts";
import type { StepState, Task } from "../../task/state.ts";
import { linesOf } from "../data/changes.ts";
import { verbIn } from "../data/plan.ts";
import { numberIn, type Query } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { chosenDiff, inTab, taskIn } from "./task.tsx";

const FILES_LISTED = 20;

export function planScreen(serverState: ServerState, query: Query): Screen {
  const shown = taskIn(serverState, query);
  const { task } = shown;
  const proposed = proposedPlan(task)?.question.plan;
  const chosen = query.step ?? proposed?.steps[0]?.id ?? stepAtHand(task);
  const step = task.steps.get(chosen);
  const plans = serverState.project.journal.ofType("plan_changed", task.id).filter(({ seq }) => seq <= task.seq);
  const details = step && detailsOf(serverState, task, step, query);
  const props = { shown, proposed, chosen, details, edits: plans.length - 1, asList: query.view === "list" };
  return inTab(serverState, shown, "plan", <PlanTab {...props} />);
}

function detailsOf(serverState: ServerState, task: Task, step: StepState, query: Query): StepDetails {
  const changes = shownChanges(serverState.project.checkpoints, setsOf(task, step));
  const files = changes
    .slice(0, FILES_LISTED)
    .map((change) => ({ ...change, lines: linesOf(serverState.project, [change]) }));
  return {
    step,
    attempt: numberIn(query.attempt) ?? step.attempts.length,
    first: numberIn(query.first),
    changes: { count: changes.length, lines: linesOf(serverState.project, changes), files },
    diff: query.file === undefined ? undefined : chosenDiff(serverState, changes, query),
    failedAt: serverState.project.journal
      .ofType<{ step: string }>("step_failed", task.id)
      .flatMap((event) => (event.step === step.spec.id ? event.seq : [])),
    canRedo: step.status === "undone" && lastRevert(task, step.spec.id)?.by === "undo",
  };
}

export function editPlanScreen(serverState: ServerState, query: Query): Screen {
  const shown = taskIn(serverState, query);
  const plan = planAtHand(shown.task);
  const props = { shown, plan, yaml: planToYaml(plan), isProposed: plan !== shown.task.plan };
  return inTab(serverState, shown, "plan", <EditPlan {...props} />);
}

export function editStepScreen(serverState: ServerState, query: Query): Screen {
  const shown = taskIn(serverState, query);
  const plan = planAtHand(shown.task);
  const step = stepIn(plan, query.step);
  return inTab(serverState, shown, "plan", <EditStep shown={shown} plan={plan} step={step} verb={verbIn(query)} />);
}

/** What a person needs to know of a plan that waits for approval, in any front end. */
import { count } from "./describe.ts";
import type { PlanQuestion } from "./events.ts";
import type { FileSample } from "./fan-out.ts";
import { type Asked, isFinished, type StepState, type Task, unanswered } from "./state.ts";

export type AskedPlan = Asked & { question: PlanQuestion };

export const asksForPlan = (asked: Asked): asked is AskedPlan => asked.question.kind === "plan";

/** The plan that waits for approval, if one does. */
export const proposedPlan = (task: Task): AskedPlan | undefined => unanswered(task).find(asksForPlan);

/** The step in whose place a planning step is to plan, if it plans anew after a failure. */
export const failedBefore = (task: Task, planner: StepState | undefined): StepState | undefined =>
  planner?.kind === "planning" ? task.steps.get(planner.spec.needs[0] ?? "") : undefined;

/** Why a plan is proposed anew: the step that failed, and what was found. Undefined for any other proposal. */
export function causeOfReplan(task: Task, asked: Asked): { step: StepState; why: string } | undefined {
  const step = failedBefore(task, task.steps.get(asked.step ?? ""));
  return step && { step, why: step.result?.summary ?? "" };
}

/** The step of the task with this id, if it is finished. A proposal lists those too, but they do not run again. */
export function finishedStep(task: Task, id: string): StepState | undefined {
  const step = task.steps.get(id);
  return step && isFinished(step) && task.plan.steps.some((spec) => spec.id === id) ? step : undefined;
}

/** "3 files: a.ts, b.ts, c.ts" */
export const describeFiles = ({ total, first }: FileSample): string =>
  `${count(total, "file")}: ${first.join(", ")}${total > first.length ? ` and ${total - first.length} more` : ""}`;

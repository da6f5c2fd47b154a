import { passed } from "../../task/commands.ts";
import type { Step } from "../../task/plan.ts";
import { isModelsCheckOfReport } from "../reports.ts";
import type { Run } from "../run.ts";
import type { Subject } from "./subject.ts";

/** If more steps than this build on a wrong one, redoing them costs more than judging it would have. */
const STEPS_CHEAP_TO_REDO = 1;

/**
 * The final audit's evaluator will read this step's work with all the rest. Where the model only split its own work to
 * fit the window, reading it twice would cost much and show nothing more. A person's step is a demand of its own, which
 * the audit does not know.
 */
export function isLeftToAudit(run: Run, { own }: Subject): boolean {
  const { plan, planIsPersons, baselines } = run.task;
  if (!own || own.parent !== undefined || planIsPersons) return false;
  const willBeJudged = plan.criteria.some(({ check }) => {
    const baseline = baselines.get(check ?? "");
    return !check || (baseline && passed(baseline)) || isModelsCheckOfReport(run, check);
  });
  const later = buildingOn(plan.steps, own.spec.id);
  return willBeJudged && later.length <= STEPS_CHEAP_TO_REDO && !later.some(({ for_each }) => for_each);
}

/** The steps that need this one, directly or not. */
function buildingOn(steps: Step[], id: string): Step[] {
  const ids = new Set([id]);
  for (const needed of ids) for (const step of steps) if (step.needs.includes(needed)) ids.add(step.id);
  return steps.filter((step) => step.id !== id && ids.has(step.id));
}

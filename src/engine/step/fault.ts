/** Whether a step is there to change files. The facts tell that, and never the wording of the request. */

import { hasFailed } from "../../task/commands.ts";
import type { CommandResult } from "../../task/events.ts";
import type { StepState } from "../../task/state.ts";
import type { Run } from "../run.ts";

export interface FailingCheck {
  /** The check as it failed before the work. */
  check: CommandResult;
  /** Those of its failing tests that matter, if not all do. */
  tests?: string[];
}

/** A check that failed before the work and must pass after it, or else failing tests that the request points to. */
export async function faultOf(run: Run, step: StepState): Promise<FailingCheck | undefined> {
  const { task } = run;
  if (task.readOnly || step.kind === "planning") return undefined;
  const baselinesOf = (commands: (string | undefined)[]) =>
    commands.map((command) => task.baselines.get(command ?? "")).filter(hasFailed);
  if (step.kind === "work") return hasFailed(step.baseline) ? { check: step.baseline } : undefined;
  // A step that mends finished work starts from other files than the baseline saw.
  if (task.planned || step.spec.goal !== task.request) return undefined;
  const [check] = baselinesOf(task.plan.criteria.map(({ check }) => check));
  if (check) return { check };
  // A question may well be about a failing test. Once the model has tried an edit, the question was taken as an order.
  const hasEdited = step.changeSets.some(({ by }) => by === "edit");
  if (isAsked(task.request) && !hasEdited) return undefined;
  // A request that only names code which has failing tests may be for an explanation, until the evaluator says otherwise.
  const wasSentBack = step.attempts.some(({ failures }) => failures.some(({ fixed }) => fixed !== undefined));
  const commands = (task.tests ?? []).filter((command) => hasEdited || wasSentBack || task.request.includes(command));
  for (const check of baselinesOf(commands)) {
    const { names } = await run.checks.faultTestsOf(check);
    if (names.length > 0) return { check, tests: names };
  }
  return undefined;
}

/** Whether a text holds a question mark, in any script. */
const isAsked = (text: string): boolean => /[?？؟](\s|$)/.test(text.replace(/```.*?```|`[^`]*`/gs, ""));

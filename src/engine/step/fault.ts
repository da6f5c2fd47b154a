/** Whether a step is there to change files. The facts tell that, and never the wording of the request. */

import { hasFailed } from "../../task/commands.ts";
import type { CommandResult } from "../../task/events.ts";
import { isAsked, withoutCode } from "../../task/question.ts";
import type { StepState, Task, Turn } from "../../task/state.ts";
import { isEdit } from "../../tools/tools.ts";
import type { Run } from "../run.ts";

export interface FailingCheck {
  /** The check as it failed before the work. */
  check: CommandResult;
  /** Those of its failing tests that matter, if not all do. */
  tests?: string[];
}

/** With less talk than this around its code, a reply is an edit and no explanation. */
const TERSE_CHARS = 400;

/**
 * A check that failed before the work and must pass after it, or else failing tests that the request points to.
 * `reply` is the text that the model has just written, if that is to be read as an edit or as an answer.
 */
export async function faultOf(run: Run, step: StepState, reply?: string): Promise<FailingCheck | undefined> {
  const { task } = run;
  if (task.readOnly || step.kind === "planning") return undefined;
  const baselinesOf = (commands: (string | undefined)[]) =>
    commands.map((command) => task.baselines.get(command ?? "")).filter(hasFailed);
  if (step.kind === "work") return hasFailed(step.baseline) ? { check: step.baseline } : undefined;
  // A step that mends finished work starts from other files than the baseline saw.
  if (task.planned || step.spec.goal !== task.request) return undefined;
  const [check] = baselinesOf(task.plan.criteria.map(({ check }) => check));
  if (check && !task.hasStandingChecks) return { check };
  // A question may well be about a failing test. Once the model has tried an edit, the question was taken as an order.
  const hasEdited = step.changeSets.some(({ by }) => by === "edit");
  if (isAsked(task.request) && !hasEdited) return undefined;
  // A request that only names code which has failing tests may be for an explanation, until the evaluator says otherwise.
  const wasSentBack = step.attempts.some(({ failures }) => failures.some(({ fixed }) => fixed !== undefined));
  // So may one that quotes its tests. It is an order once the model seems to have tried an edit and missed the form.
  const isTerse = reply !== undefined && withoutCode(reply).length < TERSE_CHARS;
  const seemsToEdit = isTerse || (await hasTrouble(run, step));
  // A check that stands for a whole conversation says no more of this request than one that it quotes.
  if (check && (hasEdited || wasSentBack || seemsToEdit)) return { check };
  const quoted = seemsToEdit ? task.request : "";
  const commands = (task.tests ?? []).filter((command) => hasEdited || wasSentBack || quoted.includes(command));
  for (const check of baselinesOf(commands)) {
    const { names } = await run.checks.faultTestsOf(check);
    if (names.length > 0) return { check, tests: names };
  }
  return undefined;
}

export const hasMisplacedEdit = ({ calls }: Turn): boolean =>
  calls.some((call) => isEdit(call) && call.result?.ok === false && !call.result.isHeld);

/** Whether the model slips with tools, or has already tried in this step to change a file and missed the form. */
async function hasTrouble(run: Run, step: StepState): Promise<boolean> {
  const turns = step.attempts.flatMap(({ turns }) => turns);
  return (
    turns.some((turn) => turn.slips || turn.objection || hasMisplacedEdit(turn)) ||
    (await run.inference.modelOf(step)).slips.toolUse === "slipping"
  );
}

/** Whether a task is a question by its form: it may change nothing, or it asks and no edit was tried. */
export const isPlainQuestion = ({ readOnly, request, changeSets }: Task): boolean =>
  readOnly || (isAsked(request) && !changeSets.some(({ by }) => by === "edit"));

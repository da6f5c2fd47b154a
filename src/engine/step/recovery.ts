/** What follows a failure: repair, rollback, a fresh try, another model, a question or a new plan. Each is bounded. */

import { DECIDE_ALONE, replanIt } from "../../context/prompts.ts";
import type { Change } from "../../files/types.ts";
import { netChanges } from "../../task/changes.ts";
import { someOf } from "../../task/describe.ts";
import type { Failure, TaskEvent } from "../../task/events.ts";
import { FAILURE_KINDS, type Route } from "../../task/failure-kinds.ts";
import { unusedId } from "../../task/plan-edit.ts";
import { lastFailure, type RecordedFailure, type StepState, type Task, triesOf } from "../../task/state.ts";
import { rollBack } from "../changes/undo.ts";
import { applyEdit } from "../effects.ts";
import { ask } from "../person.ts";
import type { Run } from "../run.ts";
import { stepEnded } from "./step-result.ts";

const REPAIRS_AN_ATTEMPT = 3;
const PLANNINGS_A_TASK = 3;

/** An attempt that needed more turns than this to come to its check is too costly to make again and again. */
const TURNS_OF_A_TRY = 2;

/** Records a failure with the first route that is still open to it. */
export function fail(run: Run, step: StepState, failure: Failure, ...before: TaskEvent[]): void {
  const route = FAILURE_KINDS[failure.kind].routes.find((route) => isOpenRoute(run, step, failure, route)) ?? "fail";
  recordMove(run, ...before, { type: "step_failed", step: step.spec.id, failure, route });
}

/** Records what a move of a step has come to, unless a person has changed or ended the step meanwhile. */
function recordMove({ log, moves }: Run, ...events: TaskEvent[]): void {
  log.decide(() => {
    moves.check();
    return events;
  });
}

/** Work that outgrew the window is too costly to throw away whole; a plan can go on from it instead. */
const mayTakeBack = ({ attempts, kind }: StepState, { keepsWork }: Failure): boolean =>
  !keepsWork && !(attempts.at(-1)?.keepFrom && kind === "whole");

function isOpenRoute(run: Run, step: StepState, failure: Failure, route: Route): boolean {
  const { task, frontEnd, settings } = run;
  const attempt = step.attempts.at(-1);
  const isNarrow = attempt?.narrow !== undefined;
  const earlier = triesOf(step).flatMap(({ failures, narrow }) => (narrow ? [] : failures));
  const isUnused = !earlier.some((one) => one.route === route);
  switch (route) {
    case "repair":
      return (
        !isNarrow &&
        (attempt?.failures.length ?? 0) < REPAIRS_AN_ATTEMPT &&
        !earlier.some((one) => one.signature === failure.signature)
      );
    case "rollback": {
      // A rollback leads to another try, so it too keeps within a `tries` that is set.
      const isSpent = settings.tries !== undefined && failure.fixed !== undefined && !mayTryAgain(run, step, "full");
      return isUnused && !isNarrow && !isSpent && mayTakeBack(step, failure);
    }
    case "retry": {
      if (failure.kind === "slipping") return true;
      const turns = triesOf(step).find(({ narrow }) => !narrow)?.failures[0]?.turns ?? 0;
      const isWorthIt = isNarrow || (failure.fixed !== undefined && turns <= TURNS_OF_A_TRY && !step.restored);
      return isWorthIt && mayTakeBack(step, failure) && mayTryAgain(run, step, isNarrow ? "narrow" : "full");
    }
    case "escalate":
      return settings.model_escalating !== undefined && !step.isEscalated;
    case "widen":
      // A model that slips with tools would more likely spoil work that passes its tests than complete it.
      return isNarrow && !failure.keepsWork;
    case "clarify":
      return isUnused && frontEnd.person === "present" && step.parent === undefined;
    case "fail":
      return true;
    case "replan":
      return (
        !isNarrow &&
        task.mode !== "fast" &&
        step.kind !== "planning" &&
        step.parent === undefined &&
        plannings(task) < PLANNINGS_A_TASK
      );
  }
}

const plannings = (task: Task) => [...task.steps.values()].filter(({ kind }) => kind === "planning").length;

/** An id that no step of the task has had: `fix`, then `fix-2`. */
export const freshId = (task: Task, stem: string): string => unusedId([...task.steps.keys()], stem);

/** The best try, at the points where a step stops trying afresh. Other steps must not build on one that fails its check. */
function tryToKeep(step: StepState, failure: Failure, route: Route): RecordedFailure | undefined {
  const best = FAILURE_KINDS[failure.kind].blamesWork ? bestTry(step) : undefined;
  const isEnd = route === "replan" || route === "fail";
  return route === "widen" || (isEnd && (step.kind === "whole" || best?.keepsWork)) ? best : undefined;
}

/** Other steps go on from a failed one's files, so those go back. A whole task's last try stays for a person to see. */
function takesBack(step: StepState, failure: Failure, route: Route): boolean {
  // The routes `rollback`, `retry` and `widen` always start afresh.
  if (route !== "replan" && route !== "fail" && route !== "escalate") return true;
  const isWrong = FAILURE_KINDS[failure.kind].blamesWork && mayTakeBack(step, failure);
  return isWrong && (route === "escalate" || step.kind === "work");
}

export async function recover(run: Run, step: StepState, route: Route): Promise<void> {
  const { task, log } = run;
  const id = step.spec.id;
  const failure = lastFailure(step);
  let findings = failure?.findings ?? "";
  if (route === "clarify") {
    const text = `Loa is not getting further. ${findings}\nWhat should it do?`;
    const answer = await ask(run, `${id} ${step.attempts.length} clarify`, { kind: "question", text }, id);
    return log.record({ type: "noted", step: id, text: answer.text ? "Loa asked the user about this." : DECIDE_ALONE });
  }
  const best = failure && tryToKeep(step, failure, route);
  const isInPlace = best && isSameWork(best.work, netChanges(step.changeSets));
  if (failure && !isInPlace && (best || takesBack(step, failure, route))) {
    await takeBack(run, step);
    if (best) await run.effects.exclusively(() => restore(run, step, best));
  }
  if (route !== "replan" && route !== "fail") return recordMove(run, { type: "attempt_dropped", step: id });
  if (best && step.restored) findings = best.findings;

  const planner = { id: freshId(task, "planning"), goal: replanIt(id), needs: [id] };
  const replan: TaskEvent[] = route === "replan" ? [{ type: "step_added", kind: "planning", spec: planner }] : [];
  recordMove(run, await stepEnded(run, step, "failed", findings), ...replan);
}

/** Rolls a step's changes back, and warns of those that it has to leave. */
export async function takeBack(run: Run, step: StepState): Promise<void> {
  const kept = await run.effects.exclusively(() => rollBack(run.project, run.log, step));
  const text = `The rollback of "${step.spec.id}" kept ${someOf(kept, 10)}: a person may have saved that meanwhile.`;
  if (kept.length > 0) run.warnOnce(text);
}

/** A narrow try costs a few dozen generated tokens, and a try with tools some hundreds. */
const DEFAULT_TRIES = { narrow: 24, full: 4 };
/** Later tries are sampled more freely, so that they differ. */
export const VARIED_TEMPERATURE = 1;

/** Unless `tries` is set, the tries' checks may together take as long as one command may. */
export function mayTryAgain({ settings, task }: Run, step: StepState, way: "narrow" | "full"): boolean {
  if (way === "narrow" && hasSwitchedInVain(step)) return false;
  const { length } = triesOf(step).filter(({ narrow }) => (narrow ? "narrow" : "full") === way);
  if (settings.tries) return length < settings.tries;
  const baselines = step.baseline ? [step.baseline] : [...task.baselines.values()];
  const seconds = baselines.reduce((sum, { ms }) => sum + ms / 1000, 0);
  return length < DEFAULT_TRIES[way] && length * seconds < settings.command_timeout_seconds;
}

/** Whether a try was given up for a narrow one, and with its changes taken back there was no narrow question to ask. */
const hasSwitchedInVain = (step: StepState): boolean =>
  triesOf(step).some(({ narrow }, index, all) => !narrow && all[index - 1]?.failures.at(-1)?.kind === "slipping");

export const isSameWork = (a: Change[], b: Change[]): boolean => {
  const hashes = (changes: Change[]) => new Map(changes.map(({ path, after }) => [path, after?.hash]));
  return Bun.deepEquals(hashes(a), hashes(b));
};

/** The failed try that came closest, if any made a failing test pass and broke none. Of equals, the latest. */
export function bestTry({ attempts }: StepState): RecordedFailure | undefined {
  const worth = ({ keepsWork, fixed = 0 }: RecordedFailure) => (keepsWork ? Infinity : fixed);
  return attempts
    .flatMap(({ failures }) => failures)
    .filter((failure) => worth(failure) > 0)
    .reduce<RecordedFailure | undefined>((best, one) => (best && worth(best) > worth(one) ? best : one), undefined);
}

/** Writes a try's changes again, unless one of its files has changed since. The step's later changes are taken back already. */
function restore({ project, log }: Run, step: StepState, { work, number }: RecordedFailure): void {
  const isAsBefore = ({ path, before }: Change) => project.checkpoints.stateOf(path)?.hash === before?.hash;
  if (netChanges(step.changeSets).length > 0 || !work.every(isAsBefore)) return;
  applyEdit(project, log, { step: step.spec.id, call: "", restores: number }, work);
}

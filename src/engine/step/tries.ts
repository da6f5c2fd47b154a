/** Fresh tries at a step whose check fails: how many there may be, and keeping the best. */

import { foldersMadeFor } from "../../files/folders.ts";
import type { Change } from "../../files/types.ts";
import { netChanges } from "../../task/changes.ts";
import { type RecordedFailure, type StepState, triesOf } from "../../task/state.ts";
import { applyChanges } from "../effects.ts";
import type { Run } from "../run.ts";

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
export function restore({ project, log }: Run, step: StepState, { work, number }: RecordedFailure): void {
  const isAsBefore = ({ path, before }: Change) => project.checkpoints.stateOf(path)?.hash === before?.hash;
  if (netChanges(step.changeSets).length > 0 || !work.every(isAsBefore)) return;
  const created = work.filter(({ after }) => after).map(({ path }) => path);
  const folders = foldersMadeFor(project.root, created);
  applyChanges(project, log, {
    type: "editing",
    step: step.spec.id,
    call: "",
    changes: work,
    folders,
    restores: number,
  });
}

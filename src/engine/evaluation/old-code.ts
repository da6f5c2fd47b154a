/**
 * Runs on the old code, for a check that passes now. They take place in a copy of the project, which lacks some of
 * what the real one has. So a failure there counts only if a copy with the work in it passes.
 */

import { counterparts, isFailing, type TestCase, type TestRun, titleOf } from "../../checks/test-runs/test-run.ts";
import { isGenerated } from "../../files/rebuildable.ts";
import { parsePlain } from "../../syntax/command.ts";
import { standing } from "../../task/changes.ts";
import { hasFailed, passed, signatureOf } from "../../task/commands.ts";
import type { CommandResult } from "../../task/events.ts";
import type { ChangeSet } from "../../task/state.ts";
import { QUICK_TESTS_MS } from "../baselines/baseline.ts";
import { testsOf } from "../baselines/watch.ts";
import type { Run } from "../run.ts";
import type { Subject } from "./subject.ts";

/** These runners compile first, so they always leave a build, and a copy has to make it anew. */
const BUILDERS = ["cargo", "maven", "gradle"];

/** Runs a command in a copy that has the work in it. */
export const inCopy = (run: Run, { by }: Subject, command: string) =>
  run.checks.onOldCode({ step: by, command, purpose: "check" }, []);

async function passesInCopy(run: Run, subject: Subject, command: string): Promise<boolean> {
  const control = await inCopy(run, subject, command);
  return control !== undefined && passed(control);
}

/** Why a check's failure before the work may not be the old code's doing, if there is such a doubt. */
export async function doubtOfFailure(run: Run, subject: Subject, before: CommandResult, now: CommandResult) {
  const { command } = before;
  const unknown = "its result on the old code is unknown";
  if (before.scratch && !(await passesInCopy(run, subject, command))) return unknown;

  // A first run may leave what makes the second pass, as tests do that save a missing snapshot.
  const tests = testsOf(run, before) ?? testsOf(run, now);
  const isDear = before.ms > QUICK_TESTS_MS || tests?.runners.some((runner) => BUILDERS.includes(runner));
  const left = leftovers(run.task.changeSets);
  const matters = (path: string) => !(isDear && isGenerated(path));
  const mayHaveLeftState = tests
    ? [...left.held, ...left.ignored].some(matters)
    : !(before.readsOnly || onlyLooks(command));
  if (!mayHaveLeftState) return undefined;
  const again = await run.checks.onOldCode({ step: subject.by, command, purpose: "red" }, subject.changeSets);
  if (again && passed(again)) return "so does a second run on the old code";
  if (!hasFailed(again)) return unknown;
  // What is ignored may be too large for the copy.
  const isFaithful = before.scratch || (signatureOf(again) === signatureOf(before) && !left.ignored.some(matters));
  return isFaithful || (await passesInCopy(run, subject, command)) ? undefined : unknown;
}

/** Whether a command only asks what is in files, as `test -f a && grep -q b a` does. */
const onlyLooks = (command: string): boolean =>
  parsePlain(command.replace(/^\s*! /, ""))?.every(
    ({ words, redirections }) => ["test", "[", "grep"].includes(words[0]?.text ?? "") && redirections.length === 0,
  ) ?? false;

/** The paths that checks wrote: those that a checkpoint holds, and ignored ones. */
function leftovers(changeSets: ChangeSet[]): { held: string[]; ignored: string[] } {
  const last = changeSets.findLastIndex(({ by }) => by !== "check");
  const early = changeSets.slice(0, last < 0 ? undefined : last).filter(({ by }) => by === "check");
  return { held: standing(early).map(({ path }) => path), ignored: early.flatMap(({ uncovered }) => uncovered) };
}

/** Whether a test written in the task fails on the old code, while the old tests do there what they did before. */
export async function newTestFails(
  run: Run,
  subject: Subject,
  { before, now }: { before?: CommandResult; now: CommandResult },
  testFiles: string[],
): Promise<boolean> {
  const { command } = now;
  const old = await run.checks.onOldCode({ step: subject.by, command, purpose: "red" }, subject.changeSets, testFiles);
  const [baseline, red, green] = [before, old, now].map((result) => testsOf(run, result));
  if (!hasFailed(old) || !old.asserted || !red || !green) return false;

  const edited = subject.diff.filter(({ path, before }) => testFiles.includes(path) && before !== null);
  const isEdited = (test: TestCase) => edited.some(({ after }) => after?.includes(titleOf(test)));
  const earlier = counterparts(red, baseline ?? NO_TESTS);
  const haveChanged = red.tests.filter((test) => (earlier.get(test) ?? test).outcome !== test.outcome);
  if (!haveChanged.every(isEdited)) return false;

  const later = counterparts(red, green);
  const witnesses = red.tests.filter((test) => {
    const past = earlier.get(test);
    return test.outcome === "failed" && !(past && isFailing(past));
  });
  const passNow = green.listsAll
    ? witnesses.every((test) => later.get(test)?.outcome === "passed")
    : green.ran !== undefined && green.ran >= (red.ran ?? 0) && green.skipped <= red.skipped;
  return witnesses.length > 0 && passNow && (await passesInCopy(run, subject, command));
}

const NO_TESTS: TestRun = { runners: [], tests: [], complete: false, listsAll: false, starts: 0, skipped: 0 };

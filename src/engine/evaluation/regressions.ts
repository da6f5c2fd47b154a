/** The project's own tests, in the final audit. A new failure sends the work back; an old one is only evidence. */

import { mayHaveLeftTests } from "../../checks/test-runs/command.ts";
import { isFailing, lostTests, standsFor } from "../../checks/test-runs/test-run.ts";
import { clip } from "../../context/budget.ts";
import { endingOf, hasFailed, passed, signatureOf } from "../../task/commands.ts";
import { someOf } from "../../task/describe.ts";
import type { CommandResult, Failure, Flag } from "../../task/events.ts";
import { lastFailure } from "../../task/state.ts";
import { testsOf } from "../baselines/watch.ts";
import type { Run } from "../run.ts";
import { faultOf } from "../step/fault.ts";
import { isGreen, type NewFailures, newFailures, settleUnreached } from "./new-failures.ts";
import { inCopy } from "./old-code.ts";
import { describeLost, failureOf, testsFixed } from "./proof.ts";
import { changesNoFile, type Subject } from "./subject.ts";
import { isJudgeWeak } from "./weak-judge.ts";

const OLD_FAILURE_CHARS = 1200;

export interface TestFindings {
  failures: Failure[];
  /** What the evaluator must look at, and what only the report mentions. */
  doubts: Flag[];
  oldFailures: Flag[];
  evidence: string[];
  /** Whether a test that failed before passes now. */
  turnedGreen: boolean;
  /** Old failures that may show the fault which the request is about. They fail the work unless the evaluator excuses them. */
  suspected?: { names: string[]; failure: Failure };
}

interface Runs extends NewFailures {
  before?: CommandResult;
  now: CommandResult;
}

export async function runProjectTests(run: Run, subject: Subject): Promise<TestFindings> {
  const { task } = run;
  const { criteria, diff } = subject;
  const found: TestFindings = { failures: [], doubts: [], oldFailures: [], evidence: [], turnedGreen: false };
  const isUnchanged = changesNoFile(diff);
  for (const command of (task.tests ?? []).filter((test) => !criteria.some(({ check }) => check === test))) {
    const known = task.baselines.get(command);
    // A command may have mended what no checkpoint holds, such as an installed package.
    const mayDiffer = !isUnchanged || (hasFailed(known) && task.changeSets.some(({ by }) => by === "command"));
    const runs = mayDiffer
      ? await runTwiceIfBroken(run, subject, command)
      : hasFailed(known) && { before: known, now: known, unreached: [], revealed: [] };
    if (!runs) continue;
    await compare(run, subject, found, runs);
    if (hasFailed(runs.before) && found.failures.length === 0)
      await findOpenFault(run, subject, found, runs.before, runs);
  }
  return found;
}

/** A task is not done while a test that shows its fault still fails. */
async function findOpenFault(
  run: Run,
  subject: Subject,
  found: TestFindings,
  before: CommandResult,
  { now, revealed }: Runs,
) {
  const { task } = run;
  const { by, diff } = subject;
  const { names: tied, isCertain } = await run.checks.faultTestsOf(before);
  // The tests of a file that did not load take its place.
  const isTied = (name: string) => tied.some((one) => one === name || one.endsWith(`._FailedTest.${name}`));
  const unloaded = testsOf(run, before)?.tests.filter(({ name }) => isTied(name)) ?? [];
  const heirs = revealed.filter((test) => unloaded.some((entry) => standsFor(entry, test)));
  const names = [...tied.filter((name) => now.failing?.includes(name)), ...heirs.map(({ name }) => name)];
  if (names.length === 0) return;
  const isUnchanged = changesNoFile(diff);
  const headline = `${isUnchanged ? "No file was changed, and " : ""}\`${now.command}\` still fails (${someOf(names, 5)})`;
  const failure = failureOf(run, now, headline, before);

  const step = task.steps.get(by ?? "");
  const isOrdered = step !== undefined && (await faultOf(run, step)) !== undefined;
  // A model that finishes twice with no change may be answering a question, and a person may have said to leave a test.
  const isInsistent = isUnchanged && (!isOrdered || lastFailure(step) !== undefined);
  const isSettled = isCertain && !isInsistent && task.userMessages.length === 0;
  if (isSettled || ((isOrdered || !isUnchanged) && (await isJudgeWeak(run, subject)))) found.failures.push(failure);
  else found.suspected ??= { names, failure };
}

/** A test that fails once may be flaky. */
async function runTwiceIfBroken(run: Run, subject: Subject, command: string): Promise<Runs> {
  const once = async () => {
    const result = await run.checks.execute({ step: subject.by, command, purpose: "check" });
    run.signal.throwIfAborted();
    return result;
  };
  const first = await once();
  const needsNoPast = passed(first) && !first.failing?.length;
  const before = needsNoPast ? run.task.baselines.get(command) : await run.checks.baselineOf(command);
  const found = await settleUnreached(run, subject, first, newFailures(run, before, first));
  const { broken: suspects } = found;
  if (!suspects || first.ended !== "exited") return { ...found, before, now: first };
  const now = await once();
  const again = newFailures(run, before, now);
  const failing = [...(again.broken ?? []), ...again.unreached];
  if (suspects.length === 0 || again.broken?.length === 0) return { ...again, before, now };
  const failedTwice = failing.filter((test) =>
    suspects.some(({ unit, name }) => unit === test.unit && name === test.name),
  );
  if (failedTwice.length > 0) return { ...again, before, now, broken: failedTwice };
  return { ...again, before, now, broken: undefined, unreached: failing };
}

async function compare(run: Run, subject: Subject, found: TestFindings, runs: Runs): Promise<void> {
  const { before, now, broken } = runs;
  const { command } = now;
  found.turnedGreen ||= testsFixed(run, before, now) > 0;
  if (broken) {
    const names = [...new Set(broken.map(({ name }) => name))];
    const which = names.length > 0 ? `has new failures (${someOf(names, 5)})` : `fails now (${endingOf(now)})`;
    found.failures.push(failureOf(run, now, `\`${command}\` ${which}`));
    return;
  }
  if (isGreen(run, now))
    found.evidence.push(
      `\`${command}\` ${hasFailed(before) ? "failed before, and passes now" : "passes"}${counts(before, now)}.`,
    );
  else {
    const doubt = await doubtOfOldFailure(run, subject, runs);
    const detail = doubt ?? "it still fails, with no new failures";
    (doubt ? found.doubts : found.oldFailures).push({ kind: "tests-fail", path: command, detail });
    found.evidence.push(`\`${command}\`: ${detail}:\n${clip(now.digest, OLD_FAILURE_CHARS)}`);
  }
  const [old, tests] = [testsOf(run, before), testsOf(run, now)];
  const lost = old && tests ? lostTests(old, tests) : [];
  const hasFewer = before?.total && now.total !== undefined && now.total < before.total;
  if (hasFewer || lost.length > 0) {
    const detail = hasFewer ? `it runs ${now.total} tests, and ran ${before.total}` : describeLost(lost);
    found.doubts.push({ kind: "fewer-tests", path: command, detail });
  }
}

/** What stands in the way of saying that a failing run has no new failures, if anything does. */
async function doubtOfOldFailure(run: Run, subject: Subject, { before, now, unreached, revealed }: Runs) {
  const unknown = "it fails, and whether it did so before is not known";
  const failedBefore = before && (passed(before) ? !isGreen(run, before) : hasFailed(before));
  if (!before || !failedBefore || unreached.length + revealed.length > 0) return unknown;
  const isSame = signatureOf(before) === signatureOf(now);
  const [old, tests] = [testsOf(run, before), testsOf(run, now)];
  if (!tests?.tests.some(isFailing) || !old?.tests.some(isFailing))
    return isSame ? "it still fails, and names no test" : unknown;
  if (!tests.complete || mayHaveLeftTests(now.command, run.project.root))
    return "it still fails, and may have left tests out";
  if (!before.scratch || before === now) return undefined;

  // The hooks are what keeps an editable install from leading the copy to the new code.
  if (!old.listsAll && old.runners.some((runner) => runner === "pytest" || runner === "unittest")) return unknown;
  // A test may have failed in the copy for want of something that only the real project has.
  const control = isSame ? now : await inCopy(run, subject, now.command);
  return control && signatureOf(control) === signatureOf(now) ? undefined : unknown;
}

const counts = (before: CommandResult | undefined, { total }: CommandResult) =>
  total === undefined || before?.total === undefined ? "" : ` (${total} tests; ${before.total} before)`;

/** The project's own tests. In the final audit, a new failure sends the work back; an old one is only evidence. */

import { mayHaveLeftTests } from "../../checks/test-runs/command.ts";
import {
  freshFailures,
  isFailing,
  lostTests,
  ownNameOf,
  standsFor,
  type TestCase,
} from "../../checks/test-runs/test-run.ts";
import { clip } from "../../context/budget.ts";
import { brokenByStep } from "../../context/prompts.ts";
import { hasWork } from "../../task/changes.ts";
import { describeResult, endingOf, hasFailed, passed, signatureOf } from "../../task/commands.ts";
import { someOf } from "../../task/describe.ts";
import type { CommandResult, Failure, Flag } from "../../task/events.ts";
import type { StepState } from "../../task/state.ts";
import { earlyTests } from "../baselines/baseline.ts";
import type { Run } from "../run.ts";
import { faultOf } from "../step/fault.ts";
import { isJudgeWeak } from "./judge.ts";
import { describeLost, failureOf, inCopy, testsFixed } from "./proof.ts";
import { changesNoFile, type Subject } from "./subject.ts";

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

interface NewFailures {
  /** The tests that the work broke: none by name if the command failed as a whole, undefined if none is known. */
  broken?: TestCase[];
  /** Failing tests that the earlier run may not have got to. */
  unreached: TestCase[];
  /** Failing tests of a file or package that did not load before, and those that moved or failed in other subtests. */
  revealed: TestCase[];
}

/** A test command's results before the work and after it, and the failures that are new. */
interface RunPair extends NewFailures {
  before?: CommandResult;
  now: CommandResult;
}

/**
 * Runs the project's tests after a step that has no check, and returns what to tell the model if it has broken some.
 * A failure is cheapest to mend while its cause is in the context. It is reported once and does not fail the step,
 * since a later step may be the one to mend it; the final audit decides.
 */
export async function newlyBroken(run: Run, step: StepState): Promise<string | undefined> {
  const { task } = run;
  const isAlone = task.steps.values().every((other) => other === step || other.status !== "running");
  for (const { command } of isAlone && hasWork(step.changeSets) ? earlyTests(task, step) : []) {
    const before = task.lastRuns.get(command);
    const now = await run.checks.check(step.spec.id, command);
    if (newFailures(run, before, now).broken) return brokenByStep(command, describeResult(now));
  }
  return undefined;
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
    await findOpenFault(run, subject, found, runs);
  }
  return found;
}

/** A task is not done while a test that shows its fault still fails. */
async function findOpenFault(run: Run, subject: Subject, found: TestFindings, { before, now, revealed }: RunPair) {
  if (!hasFailed(before) || found.failures.length > 0) return;
  const { task } = run;
  const { by, diff } = subject;
  const { names: tied, isCertain } = await run.checks.faultTestsOf(before);
  // If a file that shows the fault did not load before, its failing tests now stand for it.
  const isTied = (name: string) => tied.some((one) => one === name || one.endsWith(`._FailedTest.${name}`));
  const unloaded = run.checks.testsOf(before)?.tests.filter(({ name }) => isTied(name)) ?? [];
  const inUnloaded = revealed.filter((test) => unloaded.some((entry) => standsFor(entry, test)));
  const names = [...tied.filter((name) => now.failing?.includes(name)), ...inUnloaded.map(({ name }) => name)];
  if (names.length === 0) return;
  const isUnchanged = changesNoFile(diff);
  const headline = `${isUnchanged ? "No file was changed, and " : ""}\`${now.command}\` still fails (${someOf(names, 5)})`;
  const failure = failureOf(run, by, now, headline, before);

  const step = task.steps.get(by ?? "");
  const mustChange = step !== undefined && (await faultOf(run, step)) !== undefined;
  // A model that finishes with no change may be answering a question, and a person may have said to leave a test.
  const isSettled = isCertain && !isUnchanged && task.userMessages.length === 0;
  if (isSettled || ((mustChange || !isUnchanged) && (await isJudgeWeak(run, subject)))) found.failures.push(failure);
  else found.suspected ??= { names, failure };
}

/** Runs the tests, and again if some have begun to fail, since those may be flaky. */
async function runTwiceIfBroken(run: Run, subject: Subject, command: string): Promise<RunPair> {
  const first = await run.checks.check(subject.by, command);
  const needsNoBaseline = passed(first) && !first.failing?.length;
  const before = needsNoBaseline ? run.task.baselines.get(command) : await run.checks.baselineOf(command);
  const found = await settleUnreached(run, subject, first, newFailures(run, before, first));
  const { broken: suspects } = found;
  if (!suspects || first.ended !== "exited") return { ...found, before, now: first };
  const now = await run.checks.check(subject.by, command);
  const again = newFailures(run, before, now);
  const failing = [...(again.broken ?? []), ...again.unreached];
  if (suspects.length === 0 || again.broken?.length === 0) return { ...again, before, now };
  const failedTwice = failing.filter((test) =>
    suspects.some(({ unit, name }) => unit === test.unit && name === test.name),
  );
  if (failedTwice.length > 0) return { ...again, before, now, broken: failedTwice };
  return { ...again, before, now, broken: undefined, unreached: failing };
}

async function compare(run: Run, subject: Subject, found: TestFindings, runs: RunPair): Promise<void> {
  const { before, now, broken } = runs;
  const { command } = now;
  found.turnedGreen ||= testsFixed(run, before, now) > 0;
  if (broken) {
    const names = [...new Set(broken.map(({ name }) => name))];
    const which = names.length > 0 ? `has new failures (${someOf(names, 5)})` : `fails now (${endingOf(now)})`;
    found.failures.push(failureOf(run, subject.by, now, `\`${command}\` ${which}`));
    return;
  }
  if (isGreen(run, now))
    found.evidence.push(
      `\`${command}\` ${hasFailed(before) ? "failed before, and passed afterwards" : "passes"}${counts(before, now)}.`,
    );
  else {
    const doubt = await doubtOfOldFailure(run, subject, runs);
    const detail = doubt ?? "it still fails, with no new failures";
    (doubt ? found.doubts : found.oldFailures).push({ kind: "tests-fail", command, detail });
    found.evidence.push(`\`${command}\`: ${detail}:\n${clip(now.digest, OLD_FAILURE_CHARS)}`);
  }
  const [old, tests] = [run.checks.testsOf(before), run.checks.testsOf(now)];
  const lost = old && tests ? lostTests(old, tests) : [];
  const hasFewer = before?.total && now.total !== undefined && now.total < before.total;
  if (hasFewer || lost.length > 0) {
    const detail = hasFewer ? `it runs ${now.total} tests, and ran ${before.total}` : describeLost(lost);
    found.doubts.push({ kind: "fewer-tests", command, detail });
  }
}

/** What stands in the way of saying that a failing run has no new failures, if anything does. */
async function doubtOfOldFailure(run: Run, subject: Subject, { before, now, unreached, revealed }: RunPair) {
  const unknown = "it fails, and whether it did so before is not known";
  const failedBefore = before && (passed(before) ? !isGreen(run, before) : hasFailed(before));
  if (!before || !failedBefore || unreached.length + revealed.length > 0) return unknown;
  const isSame = signatureOf(before) === signatureOf(now);
  const [old, tests] = [run.checks.testsOf(before), run.checks.testsOf(now)];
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

/** A pipe or `|| true` hides the exit status, but not the runner's report. */
function isGreen(run: Run, result: CommandResult): boolean {
  const tests = run.checks.testsOf(result);
  return passed(result) && !(tests?.listsAll && tests.tests.some(isFailing));
}

/** Tells the failures that the work caused from those that were there before, and from those of which that is unknown. */
function newFailures(run: Run, before: CommandResult | undefined, now: CommandResult): NewFailures {
  const none = { unreached: [], revealed: [] };
  const [old, tests] = [run.checks.testsOf(before), run.checks.testsOf(now)];
  const failing = tests?.tests.filter(isFailing) ?? [];
  if (!before || isGreen(run, now)) return none;
  if (passed(before) && !old?.tests.some(isFailing)) return { ...none, broken: failing };
  if (!old || (!old.ran && old.tests.length === 0) || !(passed(before) || hasFailed(before))) return none;
  if (!tests || failing.length === 0) {
    // Tests ran before, and now they do not: the run itself is broken. If they all pass, something else fails.
    return tests?.complete && tests.ran && tests.ran >= (old.ran ?? 0) ? none : { ...none, broken: [] };
  }

  const { broken, ...fresh } = freshFailures(old, tests);
  // A test that moved to another file or suite takes its old failure along.
  const gone = new Set(lostTests(old, tests).filter(isFailing).map(ownNameOf));
  const { absent = [], moved = [] } = Object.groupBy(fresh.absent, (test) =>
    gone.has(ownNameOf(test)) ? "moved" : "absent",
  );
  const revealed = [...fresh.revealed, ...moved];
  const wasReached =
    old.complete && (old.starts >= tests.starts || !mayHaveLeftTests(before.command, run.project.root));
  const known = [...broken, ...(wasReached ? absent : [])];
  return { broken: known.length > 0 ? known : undefined, unreached: wasReached ? [] : absent, revealed };
}

/** Tries the unreached tests on the old code. Those that it does not get to there either stay unreached. */
async function settleUnreached(run: Run, subject: Subject, now: CommandResult, found: NewFailures) {
  const tests = run.checks.testsOf(now);
  if (found.broken || found.unreached.length === 0 || !tests) return found;
  // A test that the task wrote cannot be tried on the old code, so its failure is new.
  const isWritten = (test: TestCase) =>
    subject.diff.some(({ before, after }) => after?.includes(ownNameOf(test)) && !before?.includes(ownNameOf(test)));
  if (found.unreached.some(isWritten)) return { ...found, broken: found.unreached.filter(isWritten) };

  const start = { step: subject.by, command: now.command, purpose: "red" } as const;
  const only = found.unreached.map(({ name }) => name);
  const tried = await run.checks.onOldCode(start, run.task.changeSets, [], only);
  const old = run.checks.testsOf(tried);
  if (!old) return found;
  const { broken, absent } = freshFailures(old, { ...tests, tests: found.unreached });
  const known = [...broken, ...(!old.listsAll && old.complete && old.starts >= tests.starts ? absent : [])];
  return { ...found, broken: known.length > 0 ? known : undefined, unreached: absent };
}

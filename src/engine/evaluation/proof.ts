/** What a criterion's check shows. It proves only if it failed before the work and passes now. */
import { parse } from "node:path";
import { isTestCommand } from "../../checks/test-runs/command.ts";
import { isTestPath } from "../../checks/test-runs/path.ts";
import {
  counterparts,
  countsHold,
  freshFailures,
  isFailing,
  lostTests,
  NO_TESTS,
  ownNameOf,
  skippedUnseen,
  standsFor,
  type TestCase,
  type TestRun,
} from "../../checks/test-runs/test-run.ts";
import { isGenerated } from "../../files/rebuildable.ts";
import { parsePlain } from "../../syntax/command.ts";
import { standing } from "../../task/changes.ts";
import { describeResult, endingOf, hasFailed, NOT_STARTED, passed, signatureOf } from "../../task/commands.ts";
import { someOf } from "../../task/describe.ts";
import type { CommandResult, Failure, Verdict } from "../../task/events.ts";
import type { Criterion } from "../../task/plan.ts";
import type { ChangeSet } from "../../task/state.ts";
import { permitCheck } from "../approvals.ts";
import { checkAsWritten, isSameOutput, QUICK_TESTS_MS } from "../baselines/baseline.ts";
import { outputOf } from "../baselines/watch.ts";
import { isModelsCheckOfReport } from "../reports.ts";
import type { Run } from "../run.ts";
import type { Subject } from "./subject.ts";

/** These runners compile first, so they always leave a build, and a copy has to make it anew. */
const BUILDERS = ["cargo", "maven", "gradle"];

export interface CheckedCriterion {
  /** `open`: only the evaluator can settle it. */
  status: "proved" | "open" | "unmet";
  verdict: Omit<Verdict, "status">;
  failure?: Failure;
}

/** How many tests failed `before` and pass `now`. None count if another test has begun to fail. */
export function testsFixed(run: Run, before: CommandResult | undefined, now: CommandResult): number {
  const [old, tests] = [run.checks.testsOf(before), run.checks.testsOf(now)];
  if (!hasFailed(before)) return 0;
  if (!old || !tests) return passed(now) ? 1 : 0;
  const { broken, absent, revealed } = freshFailures(old, tests);
  if (broken.length + absent.length + revealed.length > 0 || lostTests(old, tests).length > 0) return 0;
  const [failed, failing] = [old.tests.filter(isFailing).length, tests.tests.filter(isFailing).length];
  if (passed(now)) return Math.max(1, failed);
  return failing > 0 ? failed - failing : 0;
}

export function failureOf(
  run: Run,
  by: string | undefined,
  result: CommandResult,
  headline: string,
  before?: CommandResult,
): Failure {
  const briefing = run.task.steps.get(by ?? "")?.attempts.at(-1)?.briefing ?? "";
  const isInPrompt = before?.digest && isSameOutput(before, result) && briefing.includes(before.digest);
  return {
    fixed: testsFixed(run, before, result),
    kind: "unmet",
    headline,
    findings: `${headline}:\n${describeResult(result)}`,
    ...(isInPrompt && { brief: `${headline}, with the same output as before the work.` }),
    signature: signatureOf(result),
  };
}

export async function checkCriteria(run: Run, subject: Subject): Promise<CheckedCriterion[]> {
  const checked: CheckedCriterion[] = [];
  for (const criterion of subject.criteria) {
    // A check that several criteria share runs once, and fails once.
    const same = criterion.check && checked.find(({ verdict }) => verdict.check === criterion.check);
    if (same) checked.push({ status: same.status, verdict: { ...same.verdict, ...criterion } });
    else checked.push(await checkCriterion(run, subject, criterion));
  }
  return checked;
}

async function checkCriterion(run: Run, subject: Subject, criterion: Criterion): Promise<CheckedCriterion> {
  const { check } = criterion;
  const { own, by } = subject;
  if (!check || !(await permitCheck(run, own ? checkAsWritten(run.task, own) : check))) {
    return { status: "open", verdict: { ...criterion, evidence: check ? "was not allowed to run" : "" } };
  }
  const now = await run.checks.check(by, check);
  const [status, evidence] = passed(now)
    ? await whatPassingShows(run, subject, now)
    : (["unmet", `fails: ${endingOf(now)}`] as const);
  const before = own ? own.baseline : run.task.baselines.get(check);
  const failure = passed(now) ? undefined : failureOf(run, by, now, `\`${check}\` fails`, before);
  if (failure && before && [before, now].every(({ exit }) => NOT_STARTED.includes(exit ?? 0)))
    failure.kind = "unrunnable";
  return { status, verdict: { ...criterion, evidence, output: now.output }, failure };
}

const changedTests = ({ diff }: Subject): string[] =>
  diff.filter(({ path, after }) => after !== null && isTestPath(path)).map(({ path }) => path);

async function whatPassingShows(run: Run, subject: Subject, now: CommandResult): Promise<["proved" | "open", string]> {
  const { own, diff } = subject;
  const before = own ? own.baseline : await run.checks.baselineOf(now.command);
  const [oldRun, newRun] = [run.checks.testsOf(before), run.checks.testsOf(now)];
  const gap = gapInTests(oldRun, newRun);
  if (gap) return ["open", `passes, but ${gap}`];
  if (!own && isModelsCheckOfReport(run, now.command)) return ["open", "passes, but cannot tell if a report is right"];

  const tests = changedTests(subject);
  const isOfNewTests =
    hasFailed(before) && !before.asserted && restsOnTests(run, before, tests) && !loadsOldTests(oldRun, newRun, tests);
  if (hasFailed(before) && !isOfNewTests) {
    const doubt = await doubtOfFailure(run, subject, before, now);
    return doubt ? ["open", `passes, but ${doubt}`] : ["proved", "failed before, passed afterwards"];
  }
  const mayHaveNewTest = tests.length > 0 && tests.length < diff.length && (before?.exit !== 0 || mayRunTests(before));
  if (mayHaveNewTest && (await newTestFails(run, subject, before, now)))
    return ["proved", "runs a new test that failed on the old code, and passed afterwards"];
  if (before && passed(before)) return ["open", "passes, as it did before"];
  if (isOfNewTests) return ["open", "passes, but its new test was not seen to fail on the old code"];
  return ["open", "passes, but its result before the work is unknown"];
}

/** Why a run that passes does not show that the tests of the run before pass, if it does not. */
function gapInTests(before: TestRun | undefined, now: TestRun | undefined): string | undefined {
  const hadFailures = before?.tests.some(isFailing);
  if (!now) return hadFailures || before?.ran ? "no test was seen to run" : undefined;
  if (now.tests.some(isFailing) && (now.listsAll || hadFailures)) return "some of its tests fail";
  const lost = before ? [...lostTests(before, now), ...skippedUnseen(before, now)] : [];
  if (lost.length > 0) return describeLost(lost);
  if (!now.complete) return "its tests stopped early";
  if (now.ran === 0) return "no test ran";
  if (!before || (before.listsAll && now.listsAll) || (!hadFailures && now.ran === undefined)) return undefined;
  return countsHold(before, now) ? undefined : "not all of its tests were seen to run";
}

export const describeLost = (lost: TestCase[]): string =>
  `it skips or lacks ${someOf(
    lost.map(({ name }) => name),
    3,
  )}`;

const mayRunTests = (result: CommandResult) =>
  result.total !== undefined || !/^!?\s*(grep|rg|test|\[|git grep)\s/.test(result.command);

/** Whether a check may have failed only because the tests written since were not there yet. */
function restsOnTests(run: Run, before: CommandResult, tests: string[]): boolean {
  if (tests.length === 0 || !mayRunTests(before)) return false;
  if (isTestCommand(before.command)) return true;
  const text = `${before.command}\n${outputOf(run, before)}`;
  return /\bno tests\b|\b0 tests\b/i.test(text) || tests.some((path) => text.includes(parse(path).name));
}

/** Whether a file of tests that could not be loaded passes now, and is none of the `changed` ones. */
function loadsOldTests(before: TestRun | undefined, now: TestRun | undefined, changed: string[]): boolean {
  // unittest gives a module, such as `tests.test_cart`, for a file.
  const isChanged = (file: string) =>
    changed.some((path) => file.split(/[./]/).includes(parse(path).name.split(".")[0] ?? ""));
  const isOld = ({ file, outcome }: TestCase) => outcome === "passed" && file !== undefined && !isChanged(file);
  return now?.tests.some((test) => isOld(test) && before?.tests.some((entry) => standsFor(entry, test))) ?? false;
}

/** Runs a command in a copy that has the work in it. */
export const inCopy = (run: Run, { by }: Subject, command: string) =>
  run.checks.onOldCode({ step: by, command, purpose: "check" }, []);

/** A copy lacks some of what the real project has, so a failure on the old code counts only if this passes. */
async function passesInCopy(run: Run, subject: Subject, command: string): Promise<boolean> {
  const control = await inCopy(run, subject, command);
  return control !== undefined && passed(control);
}

/** Why a check's failure before the work may not be the old code's doing, if there is such a doubt. */
async function doubtOfFailure(run: Run, subject: Subject, before: CommandResult, now: CommandResult) {
  const { command } = before;
  const unknown = "its result on the old code is unknown";
  if (before.scratch && !(await passesInCopy(run, subject, command))) return unknown;

  // A first run may leave what makes the second pass, as tests do that save a missing snapshot.
  const tests = run.checks.testsOf(before) ?? run.checks.testsOf(now);
  const isSlow = before.ms > QUICK_TESTS_MS || tests?.runners.some((runner) => BUILDERS.includes(runner));
  const left = leftovers(run.task.changeSets);
  const matters = (path: string) => !(isSlow && isGenerated(path));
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
async function newTestFails(run: Run, subject: Subject, before: CommandResult | undefined, now: CommandResult) {
  const { command } = now;
  const testFiles = changedTests(subject);
  const old = await run.checks.onOldCode({ step: subject.by, command, purpose: "red" }, subject.changeSets, testFiles);
  const [baseline, red, green] = [before, old, now].map((result) => run.checks.testsOf(result));
  if (!hasFailed(old) || !old.asserted || !red || !green) return false;

  const edited = subject.diff.filter(({ path, before }) => testFiles.includes(path) && before !== null);
  const isEdited = (test: TestCase) => edited.some(({ after }) => after?.includes(ownNameOf(test)));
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

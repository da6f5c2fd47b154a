/** What a criterion's check shows. It proves only if it failed before the work and passes now. */
import { parse } from "node:path";
import { isTestCommand } from "../../checks/test-runs/command.ts";
import { isTestPath } from "../../checks/test-runs/path.ts";
import {
  countsHold,
  freshFailures,
  isFailing,
  lostTests,
  skippedUnseen,
  standsFor,
  type TestCase,
  type TestRun,
} from "../../checks/test-runs/test-run.ts";
import { describeResult, endingOf, hasFailed, NOT_STARTED, passed, signatureOf } from "../../task/commands.ts";
import { someOf } from "../../task/describe.ts";
import type { CommandResult, Failure, Verdict } from "../../task/events.ts";
import type { Criterion } from "../../task/plan.ts";
import { permitCheck } from "../approvals.ts";
import { checkAsWritten } from "../baselines/baseline.ts";
import { outputOf, testsOf } from "../baselines/watch.ts";
import type { Run } from "../run.ts";
import { doubtOfFailure, newTestFails } from "./old-code.ts";
import type { Subject } from "./subject.ts";

export interface Weighed {
  /** `open`: only the evaluator can settle it. */
  status: "proved" | "open" | "unmet";
  verdict: Omit<Verdict, "status">;
  failure?: Failure;
}

/** How many tests failed `before` and pass `now`. None count if another test has begun to fail. */
export function testsFixed(run: Run, before: CommandResult | undefined, now: CommandResult): number {
  const [old, tests] = [testsOf(run, before), testsOf(run, now)];
  if (!hasFailed(before)) return 0;
  if (!old || !tests) return passed(now) ? 1 : 0;
  const { broken, absent, revealed } = freshFailures(old, tests);
  if (broken.length + absent.length + revealed.length > 0 || lostTests(old, tests).length > 0) return 0;
  const [failed, failing] = [old.tests.filter(isFailing).length, tests.tests.filter(isFailing).length];
  if (passed(now)) return Math.max(1, failed);
  return failing > 0 ? failed - failing : 0;
}

export const failureOf = (run: Run, result: CommandResult, headline: string, before?: CommandResult): Failure => ({
  fixed: testsFixed(run, before, result),
  kind: "unmet",
  headline,
  findings: `${headline}:\n${describeResult(result)}`,
  signature: signatureOf(result),
});

export async function weighCriteria(run: Run, subject: Subject): Promise<Weighed[]> {
  const byCheck = new Map<string | undefined, Weighed>();
  const weighed: Weighed[] = [];
  for (const criterion of subject.criteria) {
    const known = criterion.check ? byCheck.get(criterion.check) : undefined;
    const one = known
      ? { status: known.status, verdict: { ...known.verdict, ...criterion } }
      : await weigh(run, subject, criterion);
    byCheck.set(criterion.check, one);
    weighed.push(one);
  }
  return weighed;
}

async function weigh(run: Run, subject: Subject, criterion: Criterion): Promise<Weighed> {
  const { check } = criterion;
  const { own, by } = subject;
  if (!check || !(await permitCheck(run, own ? checkAsWritten(run.task, own) : check))) {
    return { status: "open", verdict: { ...criterion, evidence: check ? "was not allowed to run" : "" } };
  }
  const now = await run.checks.execute({ step: by, command: check, purpose: "check" });
  run.signal.throwIfAborted();
  const [status, evidence] = passed(now)
    ? await whatPassingShows(run, subject, now)
    : (["unmet", `fails: ${endingOf(now)}`] as const);
  const before = own ? own.baseline : run.task.baselines.get(check);
  const failure = passed(now) ? undefined : failureOf(run, now, `\`${check}\` fails`, before);
  if (failure && before && [before, now].every(({ exit }) => NOT_STARTED.includes(exit ?? 0)))
    failure.kind = "unrunnable";
  return { status, verdict: { ...criterion, evidence, output: now.output }, failure };
}

async function whatPassingShows(run: Run, subject: Subject, now: CommandResult): Promise<["proved" | "open", string]> {
  const { own, diff } = subject;
  const before = own ? own.baseline : await run.checks.baselineOf(now.command);
  const gap = gapInTests(testsOf(run, before), testsOf(run, now));
  if (gap) return ["open", `passes, but ${gap}`];

  const tests = diff.filter(({ path, after }) => after !== null && isTestPath(path)).map(({ path }) => path);
  const isOfNewTests =
    hasFailed(before) &&
    !before.asserted &&
    restsOnTests(run, before, tests) &&
    !loadsOldTests(testsOf(run, before), testsOf(run, now), tests);
  if (hasFailed(before) && !isOfNewTests) {
    const doubt = await doubtOfFailure(run, subject, before, now);
    return doubt ? ["open", `passes, but ${doubt}`] : ["proved", "failed before, passes now"];
  }
  const mayHaveNewTest = tests.length > 0 && tests.length < diff.length && (before?.exit !== 0 || mayRunTests(before));
  if (mayHaveNewTest && (await newTestFails(run, subject, { before, now }, tests)))
    return ["proved", "runs a new test that fails on the old code, and passes now"];
  if (before && passed(before)) return ["open", "passes, as it did before"];
  return [
    "open",
    `passes, but ${isOfNewTests ? "its new test was not seen to fail on the old code" : "its result before the work is unknown"}`,
  ];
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

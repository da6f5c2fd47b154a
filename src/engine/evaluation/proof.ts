/** What a criterion's check shows. It proves only if it failed before the work and passes now. */
import { parse } from "node:path";
import type { CommandResult, Failure, Verdict } from "../../task/events.ts";
import type { Criterion } from "../../task/plan.ts";
import { describeResult, endingOf, passed } from "../../tools/execute-shell.ts";
import { isTestCommand } from "../../workspace/test-command.ts";
import { isTestPath } from "../../workspace/test-path.ts";
import { permitCheck } from "../approvals.ts";
import { baselineOf, checkAsWritten, onOldCode, runCheck } from "../baseline.ts";
import type { Run } from "../run.ts";
import type { Subject } from "./subject.ts";

/** A `judged` verdict here is still open: only the evaluator's word makes it so. */
export interface Weighed {
  verdict: Verdict;
  failure?: Failure;
}

/** The shell's codes for a command that is missing or cannot be run. */
const NOT_STARTED = [126, 127];

export const hasFailed = (result?: CommandResult): result is CommandResult =>
  result?.ended === "exited" && result.exit !== 0 && !NOT_STARTED.includes(result.exit ?? 0);

export const failureOf = (result: CommandResult, headline: string): Failure => ({
  kind: "unmet",
  findings: `${headline}:\n${describeResult(result)}`,
  signature: result.command + result.digest.replace(/\d+\.\d+|\d+ ?ms|0x[\da-f]+|:\d+|line \d+/g, ""),
});

export async function weighCriteria(run: Run, subject: Subject): Promise<Weighed[]> {
  const byCheck = new Map<string | undefined, Weighed>();
  const weighed: Weighed[] = [];
  for (const criterion of subject.criteria) {
    const known = criterion.check ? byCheck.get(criterion.check) : undefined;
    const one = known ? { verdict: { ...known.verdict, ...criterion } } : await weigh(run, subject, criterion);
    byCheck.set(criterion.check, one);
    weighed.push(one);
  }
  return weighed;
}

async function weigh(run: Run, subject: Subject, criterion: Criterion): Promise<Weighed> {
  const { check } = criterion;
  const { own, by } = subject;
  if (!check) return { verdict: { ...criterion, status: "judged", evidence: "" } };
  if (!(await permitCheck(run, own ? checkAsWritten(run.task, own) : check))) {
    return { verdict: { ...criterion, status: "judged", evidence: "was not allowed to run" } };
  }
  const now = await runCheck(run, { step: by, command: check, purpose: "check" });
  run.signal.throwIfAborted();
  const verdict = (status: Verdict["status"], evidence: string) => ({
    ...criterion,
    status,
    evidence,
    output: now.output,
  });
  if (!passed(now))
    return { verdict: verdict("unmet", `fails: ${endingOf(now)}`), failure: failureOf(now, `\`${check}\` fails`) };

  const before = own ? own.baseline : await baselineOf(run, check);
  const tests = subject.diff.filter(({ path, after }) => after !== null && isTestPath(path)).map(({ path }) => path);
  if (failedForGood(before) && (before.asserted || !restsOnTests(before, tests))) {
    return { verdict: verdict("proved", "failed before, passes now") };
  }
  if (tests.length > 0 && tests.length < subject.diff.length && (before?.exit !== 0 || mayRunTests(before))) {
    const old = await onOldCode(run, { step: by, command: check, purpose: "red" }, subject.sets, tests);
    if (hasFailed(old) && old.asserted)
      return { verdict: verdict("proved", "its new test fails on the old code, and passes now") };
  }
  if (before && passed(before)) return { verdict: verdict("judged", "passes, as it did before") };
  const doubt = failedForGood(before)
    ? "its new test was not seen to fail on the old code"
    : "its result before the work is unknown";
  return { verdict: verdict("judged", `passes, but ${doubt}`) };
}

/** A copy of the project lacks some of what the real one has, so a failure there must be a test's or a plain "no". */
const failedForGood = (result?: CommandResult): result is CommandResult =>
  hasFailed(result) &&
  (!result.scratch ||
    result.asserted ||
    (result.exit === 1 && !/error|fatal|cannot|not found|no such/i.test(result.digest)));

const mayRunTests = (result: CommandResult) =>
  result.total !== undefined || !/^!?\s*(grep|rg|test|\[|git grep)\s/.test(result.command);

/** Whether a check may have failed only because the tests written since were not there yet. */
function restsOnTests(before: CommandResult, tests: string[]): boolean {
  if (tests.length === 0 || !mayRunTests(before)) return false;
  const text = `${before.command}\n${before.digest}`;
  return (
    isTestCommand(before.command) ||
    /\bno tests\b|\b0 tests\b/i.test(text) ||
    tests.some((path) => text.includes(parse(path).name))
  );
}

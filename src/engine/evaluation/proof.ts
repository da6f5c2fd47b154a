/** What a criterion's check shows. It proves only if it failed before the work and passes now. */
import { readFileSync } from "node:fs";
import { parse } from "node:path";
import { isGenerated, standing } from "../../task/changes.ts";
import { describeResult, endingOf, passed } from "../../task/commands.ts";
import type { CommandResult, Failure, Verdict } from "../../task/events.ts";
import type { Criterion } from "../../task/plan.ts";
import type { ChangeSet } from "../../task/state.ts";
import { isTestCommand } from "../../workspace/test-runs/command.ts";
import { isTestPath } from "../../workspace/test-runs/path.ts";
import { decode } from "../../workspace/text.ts";
import { permitCheck } from "../approvals.ts";
import { baselineOf, checkAsWritten, onOldCode, runCheck } from "../baseline.ts";
import type { Run } from "../run.ts";
import type { Subject } from "./subject.ts";

export interface Weighed {
  /** `open`: only the evaluator can settle it. */
  status: "proved" | "open" | "unmet";
  verdict: Omit<Verdict, "status">;
  failure?: Failure;
}

/** The shell's codes for a command that is missing or cannot be run. */
const NOT_STARTED = [126, 127];

export const hasFailed = (result?: CommandResult): result is CommandResult =>
  result?.ended === "exited" && result.exit !== 0 && !NOT_STARTED.includes(result.exit ?? 0);

/** The same for failures that differ only in timings, addresses and line numbers. */
export const signatureOf = ({ command, digest }: CommandResult): string =>
  command + digest.replace(/\d+\.\d+|\d+ ?ms|0x[\da-f]+|:\d+|line \d+/g, "");

/** How many tests failed `before` and pass `now`. None count if another test has begun to fail. */
export function testsFixed(before: CommandResult | undefined, now: CommandResult): number {
  const [old, failing] = [new Set(before?.failing), new Set(now.failing)];
  if (passed(now)) return hasFailed(before) ? Math.max(1, old.size) : 0;
  return failing.size > 0 && failing.isSubsetOf(old) ? old.size - failing.size : 0;
}

export const failureOf = (result: CommandResult, headline: string, before?: CommandResult): Failure => ({
  fixed: testsFixed(before, result),
  kind: "unmet",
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
  const now = await runCheck(run, { step: by, command: check, purpose: "check" });
  run.signal.throwIfAborted();
  const [status, evidence] = passed(now)
    ? await whatPassingShows(run, subject, check)
    : (["unmet", `fails: ${endingOf(now)}`] as const);
  const before = own ? own.baseline : run.task.baselines.get(check);
  const failure = passed(now) ? undefined : failureOf(now, `\`${check}\` fails`, before);
  if (failure && before && [before, now].every(({ exit }) => NOT_STARTED.includes(exit ?? 0)))
    failure.kind = "unrunnable";
  return { status, verdict: { ...criterion, evidence, output: now.output }, failure };
}

async function whatPassingShows(
  run: Run,
  { own, by, diff, sets }: Subject,
  command: string,
): Promise<["proved" | "open", string]> {
  const before = own ? own.baseline : await baselineOf(run, command);
  const tests = diff.filter(({ path, after }) => after !== null && isTestPath(path)).map(({ path }) => path);
  const isOfNewTests = hasFailed(before) && !before.asserted && restsOnTests(run, before, tests);
  if (hasFailed(before) && !isOfNewTests) {
    // A first run may leave what makes the second pass, as tests do that save a missing snapshot.
    const again = leftFiles(sets) ? await onOldCode(run, { step: by, command, purpose: "red" }, sets) : undefined;
    if (again && passed(again)) return ["open", "passes, but so does a second run on the old code"];
    // A copy of the project lacks some of what the real one has. Its failure counts if a copy with the work passes.
    const control =
      before.scratch && !before.asserted
        ? await onOldCode(run, { step: by, command, purpose: "check" }, [])
        : undefined;
    if (!before.scratch || before.asserted || (control && passed(control)))
      return ["proved", "failed before, passes now"];
  }
  if (tests.length > 0 && tests.length < diff.length && (before?.exit !== 0 || mayRunTests(before))) {
    const old = await onOldCode(run, { step: by, command, purpose: "red" }, sets, tests);
    if (hasFailed(old) && old.asserted) return ["proved", "runs a new test that fails on the old code, and passes now"];
  }
  if (before && passed(before)) return ["open", "passes, as it did before"];
  return [
    "open",
    `passes, but ${isOfNewTests ? "its new test was not seen to fail on the old code" : "its result before the work is unknown"}`,
  ];
}

/** Whether checks wrote files before the work began, other than plain reports and builds. */
function leftFiles(sets: ChangeSet[]): boolean {
  const work = sets.findIndex(({ by }) => by !== "check");
  return standing(sets.slice(0, Math.max(0, work))).some(({ path }) => !isGenerated(path));
}

const mayRunTests = (result: CommandResult) =>
  result.total !== undefined || !/^!?\s*(grep|rg|test|\[|git grep)\s/.test(result.command);

/** Whether a check may have failed only because the tests written since were not there yet. */
function restsOnTests({ project, task }: Run, before: CommandResult, tests: string[]): boolean {
  if (tests.length === 0 || !mayRunTests(before)) return false;
  if (isTestCommand(before.command)) return true;
  const text = `${before.command}\n${decode(readFileSync(project.outputFile(task.id, before.output)))}`;
  return /\bno tests\b|\b0 tests\b/i.test(text) || tests.some((path) => text.includes(parse(path).name));
}

/** The project's own tests, in the final audit. A new failure sends the work back; an old one is only evidence. */
import { clip } from "../../context/budget.ts";
import { endingOf, passed } from "../../task/commands.ts";
import { someOf } from "../../task/describe.ts";
import type { CommandResult, Failure, Flag } from "../../task/events.ts";
import { lastFailure } from "../../task/state.ts";
import { baselineOf, runCheck } from "../baseline.ts";
import { modelFor } from "../inference/model.ts";
import type { Run } from "../run.ts";
import { faultOf } from "../step/fault.ts";
import { faultTestsOf } from "./fault-tests.ts";
import { failureOf, hasFailed, signatureOf, testsFixed } from "./proof.ts";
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

export async function runProjectTests(run: Run, subject: Subject): Promise<TestFindings> {
  const { task } = run;
  const { by, criteria, diff } = subject;
  const found: TestFindings = { failures: [], doubts: [], oldFailures: [], evidence: [], turnedGreen: false };
  const isUnchanged = changesNoFile(diff);
  for (const command of (task.tests ?? []).filter((test) => !criteria.some(({ check }) => check === test))) {
    const known = task.baselines.get(command);
    // A command may have mended what no checkpoint holds, such as an installed package.
    const mayDiffer = !isUnchanged || (hasFailed(known) && task.sets.some(({ by }) => by === "command"));
    const runs = mayDiffer
      ? await runTwiceIfBroken(run, by, command)
      : hasFailed(known) && { before: known, now: known };
    if (!runs) continue;
    compare(found, runs);
    if (hasFailed(runs.before) && found.failures.length === 0)
      await findOpenFault(run, subject, found, runs.before, runs.now);
  }
  return found;
}

/** A task is not done while a test that shows its fault still fails. */
async function findOpenFault(
  run: Run,
  { by, diff }: Subject,
  found: TestFindings,
  before: CommandResult,
  now: CommandResult,
) {
  const { task } = run;
  const { names: tied, isCertain } = await faultTestsOf(run, before);
  const names = tied.filter((name) => now.failing?.includes(name));
  if (names.length === 0) return;
  const isUnchanged = changesNoFile(diff);
  const headline = `${isUnchanged ? "No file was changed, and " : ""}\`${now.command}\` still fails (${someOf(names, 5)})`;
  const failure = failureOf(now, headline, before);

  const step = task.steps.get(by ?? "");
  const isOrdered = step !== undefined && (await faultOf(run, step)) !== undefined;
  // A model that finishes twice with no change may be answering a question, and a person may have said to leave a test.
  const isInsistent = isUnchanged && (!isOrdered || lastFailure(step) !== undefined);
  const isSettled = isCertain && !isInsistent && task.words.length === 0;
  const isJudgeWeak = (await modelFor(run, "evaluating", step)).slips.toolUse === "slipping";
  if (isSettled || (isJudgeWeak && (isOrdered || !isUnchanged))) found.failures.push(failure);
  else found.suspected ??= { names, failure };
}

/** A test that fails once may be flaky. */
async function runTwiceIfBroken(run: Run, step: string | undefined, command: string) {
  const once = async () => {
    const result = await runCheck(run, { step, command, purpose: "check" });
    run.signal.throwIfAborted();
    return result;
  };
  const first = await once();
  const before = passed(first) ? run.task.baselines.get(command) : await baselineOf(run, command);
  const suspects = newFailures(before, first);
  if (!suspects || first.ended !== "exited") return { before, now: first, broken: suspects };
  const now = await once();
  const broken = newFailures(before, now);
  const areOthers = broken?.length && suspects.length > 0 && !broken.some((name) => suspects.includes(name));
  return { before, now, broken: areOthers ? undefined : broken };
}

function compare(
  found: TestFindings,
  { before, now, broken }: { before?: CommandResult; now: CommandResult; broken?: string[] },
): void {
  const { command } = now;
  found.turnedGreen ||= testsFixed(before, now) > 0;
  if (broken) {
    const which = broken.length > 0 ? `has new failures (${someOf(broken, 5)})` : `fails now (${endingOf(now)})`;
    found.failures.push(failureOf(now, `\`${command}\` ${which}`));
    return;
  }
  if (passed(now))
    found.evidence.push(
      `\`${command}\` ${hasFailed(before) ? "failed before, and passes now" : "passes"}${counts(before, now)}.`,
    );
  else {
    const isOld =
      hasFailed(before) &&
      (now.failing?.length
        ? now.failing.every((name) => before.failing?.includes(name))
        : signatureOf(before) === signatureOf(now));
    const detail = isOld
      ? "it still fails, with no new failures"
      : "it fails, and whether it did so before is not known";
    (isOld ? found.oldFailures : found.doubts).push({ kind: "tests-fail", path: command, detail });
    found.evidence.push(`\`${command}\`: ${detail}:\n${clip(now.digest, OLD_FAILURE_CHARS)}`);
  }
  if (before?.total && now.total !== undefined && now.total < before.total) {
    found.doubts.push({
      kind: "fewer-tests",
      path: command,
      detail: `it runs ${now.total} tests, and ran ${before.total}`,
    });
  }
}

/** The tests that fail now and did not before: none by name if the command failed as a whole, undefined if all is well. */
export function newFailures(before: CommandResult | undefined, now: CommandResult): string[] | undefined {
  if (passed(now) || !before) return undefined;
  if (passed(before)) return now.failing ?? [];
  if (!hasFailed(before) || !before.failing?.length) return undefined;
  // Tests ran before, and now none is named: the run itself is broken.
  if (!now.failing?.length) return [];
  const fresh = now.failing.filter((name) => !before.failing?.includes(name));
  return fresh.length > 0 ? fresh : undefined;
}

const counts = (before: CommandResult | undefined, { total }: CommandResult) =>
  total === undefined || before?.total === undefined ? "" : ` (${total} tests; ${before.total} before)`;

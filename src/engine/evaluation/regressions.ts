/** The project's own tests, in the final audit. A new failure sends the work back; an old one is only evidence. */
import { clip } from "../../context/budget.ts";
import { endingOf, passed } from "../../task/commands.ts";
import { someOf } from "../../task/describe.ts";
import type { CommandResult, Failure, Flag } from "../../task/events.ts";
import { baselineOf, runCheck } from "../baseline.ts";
import type { Run } from "../run.ts";
import { failureOf, hasFailed, signatureOf } from "./proof.ts";
import { changesNoFile, type Subject } from "./subject.ts";

const OLD_FAILURE_CHARS = 1200;

export interface TestFindings {
  failures: Failure[];
  /** What the evaluator must look at, and what only the report mentions. */
  doubts: Flag[];
  oldFailures: Flag[];
  evidence: string[];
}

export async function runProjectTests(run: Run, { by, criteria, diff }: Subject): Promise<TestFindings> {
  const { task } = run;
  const found: TestFindings = { failures: [], doubts: [], oldFailures: [], evidence: [] };
  const isUnchanged = changesNoFile(diff);
  for (const command of (task.tests ?? []).filter((test) => !criteria.some(({ check }) => check === test))) {
    const known = task.baselines.get(command);
    if (!isUnchanged) compare(found, await runTwiceIfBroken(run, by, command));
    else if (hasFailed(known)) compare(found, { before: known, now: known });
  }
  return found;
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

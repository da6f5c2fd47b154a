/** The project's own tests, in the final audit. A new failure sends the work back; an old one is only evidence. */
import { clip, someOf } from "../../context/budget.ts";
import type { CommandResult, Failure, Flag } from "../../task/events.ts";
import { endingOf, passed } from "../../tools/execute-shell.ts";
import { baselineOf, runCheck } from "../baseline.ts";
import type { Run } from "../run.ts";
import { failureOf, hasFailed } from "./proof.ts";
import type { Subject } from "./subject.ts";

const OLD_FAILURE_CHARS = 1200;

export async function runProjectTests(run: Run, { by, criteria, diff }: Subject) {
  const { task } = run;
  const found = { failures: [] as Failure[], flags: [] as Flag[], evidence: [] as string[] };
  const stillFails = (result: CommandResult, how: string) =>
    found.evidence.push(`\`${result.command}\` ${how}:\n${clip(result.digest, OLD_FAILURE_CHARS)}`);

  for (const command of (task.tests ?? []).filter((test) => !criteria.some(({ check }) => check === test))) {
    const known = task.baselines.get(command);
    if (diff.every(({ path }) => path.startsWith("artifact:"))) {
      if (hasFailed(known)) stillFails(known, "fails, as it did before");
      continue;
    }
    const once = async () => {
      const result = await runCheck(run, { step: by, command, purpose: "check" });
      run.signal.throwIfAborted();
      return result;
    };
    let now = await once();
    const before = passed(now) ? task.baselines.get(command) : await baselineOf(run, command);
    let broken = newFailures(before, now);
    // A test that fails once may be flaky.
    if (broken && now.ended === "exited") {
      const first = broken;
      now = await once();
      broken = newFailures(before, now);
      if (broken?.length && first.length > 0 && !broken.some((name) => first.includes(name))) broken = undefined;
    }

    if (broken) {
      const which = broken.length > 0 ? `has new failures (${someOf(broken, 5)})` : `fails now (${endingOf(now)})`;
      found.failures.push(failureOf(now, `\`${command}\` ${which}`));
    } else if (passed(now))
      found.evidence.push(`\`${command}\` ${hasFailed(before) ? "failed before, and passes now" : "passes"}.`);
    else if (hasFailed(before)) stillFails(now, "fails, with no new failures");
    else {
      stillFails(now, "fails, and its result before the work is unknown");
      found.flags.push({ kind: "tests-unknown", path: "", detail: `\`${command}\` fails, and has no baseline` });
    }
    if (before?.total && now.total !== undefined && now.total < before.total && !broken) {
      found.flags.push({
        kind: "fewer-tests",
        path: command,
        detail: `it runs ${now.total} tests, and ran ${before.total}`,
      });
    }
  }
  return found;
}

/** The tests that fail now and did not before: none by name if the command failed as a whole, undefined if all is well. */
function newFailures(before: CommandResult | undefined, now: CommandResult): string[] | undefined {
  if (passed(now) || !before) return undefined;
  if (passed(before)) return now.failing ?? [];
  if (!hasFailed(before) || !before.failing?.length) return undefined;
  // Tests ran before, and now none is named: the run itself is broken.
  if (!now.failing?.length) return [];
  const fresh = now.failing.filter((name) => !before.failing?.includes(name));
  return fresh.length > 0 ? fresh : undefined;
}

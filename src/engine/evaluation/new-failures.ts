/** Tells the failures that the work caused from those that were there before, and from those of which that is unknown. */

import { mayHaveLeftTests } from "../../checks/test-runs/command.ts";
import { freshFailures, isFailing, lostTests, type TestCase, titleOf } from "../../checks/test-runs/test-run.ts";
import { hasFailed, passed } from "../../task/commands.ts";
import type { CommandResult } from "../../task/events.ts";
import { testsOf } from "../baselines/watch.ts";
import type { Run } from "../run.ts";
import type { Subject } from "./subject.ts";

export interface NewFailures {
  /** The tests that the work broke: none by name if the command failed as a whole, undefined if none is known. */
  broken?: TestCase[];
  /** Failing tests that the earlier run may not have got to. */
  unreached: TestCase[];
  /** Failing tests of a file or package that did not load before, and those that moved or failed in other subtests. */
  revealed: TestCase[];
}

/** A pipe or `|| true` hides the exit status, but not the runner's report. */
export function isGreen(run: Run, result: CommandResult): boolean {
  const tests = testsOf(run, result);
  return passed(result) && !(tests?.listsAll && tests.tests.some(isFailing));
}

export function newFailures(run: Run, before: CommandResult | undefined, now: CommandResult): NewFailures {
  const none = { unreached: [], revealed: [] };
  const [old, tests] = [testsOf(run, before), testsOf(run, now)];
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
  const gone = new Set(lostTests(old, tests).filter(isFailing).map(titleOf));
  const { absent = [], moved = [] } = Object.groupBy(fresh.absent, (test) =>
    gone.has(titleOf(test)) ? "moved" : "absent",
  );
  const revealed = [...fresh.revealed, ...moved];
  const wasReached =
    old.complete && (old.starts >= tests.starts || !mayHaveLeftTests(before.command, run.project.root));
  const known = [...broken, ...(wasReached ? absent : [])];
  return { broken: known.length > 0 ? known : undefined, unreached: wasReached ? [] : absent, revealed };
}

/** Tries the unreached tests on the old code. Those that it does not get to there either stay unreached. */
export async function settleUnreached(run: Run, subject: Subject, now: CommandResult, found: NewFailures) {
  const tests = testsOf(run, now);
  if (found.broken || found.unreached.length === 0 || !tests) return found;
  // A test that the task wrote has no past.
  const isWritten = (test: TestCase) =>
    subject.diff.some(({ before, after }) => after?.includes(titleOf(test)) && !before?.includes(titleOf(test)));
  if (found.unreached.some(isWritten)) return { ...found, broken: found.unreached.filter(isWritten) };

  const start = { step: subject.by, command: now.command, purpose: "red" } as const;
  const only = found.unreached.map(({ name }) => name);
  const tried = await run.checks.onOldCode(start, run.task.changeSets, [], only);
  const old = testsOf(run, tried);
  if (!old) return found;
  const { broken, absent } = freshFailures(old, { ...tests, tests: found.unreached });
  const known = [...broken, ...(!old.listsAll && old.complete && old.starts >= tests.starts ? absent : [])];
  return { ...found, broken: known.length > 0 ? known : undefined, unreached: absent };
}

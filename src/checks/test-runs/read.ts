/** Makes one test run of what a command printed and the reports that its runners wrote. */
import { splitLines } from "../../files/text.ts";
import { isAsserted, type PrintedRun, plainText, printedRuns } from "./output.ts";
import type { JUnitReport } from "./reports/junit.ts";
import { isFailing, type Report, type TestCase, type TestRun } from "./test-run.ts";

/** Tools that run several packages' tests, and leave out the rest after a failure. */
const GAVE_UP = /ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL/;

const familyOf = (runner: string) => (runner === "tap" ? "node" : runner);
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const countOf = (tests: TestCase[], ...outcomes: string[]) =>
  tests.filter((test) => outcomes.includes(test.outcome)).length;

/**
 * A runner's reports are used if they account for what it printed, and otherwise its text is.
 * `failing` has the failing tests' names as printed, and `asserted` is whether some test really ran and failed, rather
 * than failing to import, collect or compile. There is no `run` if no known runner ran.
 */
export function readTestRun(output: string, reports: (Report | JUnitReport)[] = []) {
  const printed = printedRuns(splitLines(plainText(output)));
  const reportsBy = Map.groupBy(reports, ({ runner }) => runner);
  const parts: TestRun[] = [];
  for (const [runner, texts] of Map.groupBy(printed, ({ runner }) => familyOf(runner))) {
    const own = reportsBy.get(runner) ?? [];
    // Go prints a summary for each package, and has one report for all.
    const starts = runner === "go" ? 1 : sum(texts.map(({ starts }) => starts));
    const hasFailed = texts.some(({ failures }) => failures.length > 0);
    const tests = own.flatMap(({ tests }) => tests);
    if (own.length >= Math.max(1, starts) && (!hasFailed || tests.some(isFailing))) continue;
    reportsBy.delete(runner);
    parts.push(...texts.map((text) => fromText(text, own)));
  }
  parts.push(...[...reportsBy.values()].flat().map(fromReport));

  const counts = parts.map(({ ran }) => ran);
  const run: TestRun = {
    runners: [...new Set(parts.flatMap(({ runners }) => runners))],
    tests: parts.flatMap(({ tests }) => tests),
    complete: parts.every(({ complete }) => complete) && !GAVE_UP.test(output),
    listsAll: parts.every(({ listsAll }) => listsAll),
    starts: sum(parts.map(({ starts }) => starts)),
    ran: counts.length > 0 && counts.every((count) => count !== undefined) ? sum(counts) : undefined,
    skipped: sum(parts.map(({ skipped }) => skipped)),
  };
  const inText = printed.flatMap(({ failures }) => failures);
  const failures = inText.length > 0 ? inText : reports.flatMap((one) => ("failures" in one ? one.failures : []));
  const failing = [...new Set((failures.length > 0 ? failures : run.tests.filter(isFailing)).map(({ name }) => name))];
  return { failing, total: run.ran, asserted: failures.some(isAsserted), run: parts.length > 0 ? run : undefined };
}

function fromReport({ runner, tests, complete }: Report): TestRun {
  const [ran, skipped] = [countOf(tests, "passed", "failed"), countOf(tests, "skipped")];
  return { runners: [runner], tests, complete, listsAll: true, starts: 1, ran, skipped };
}

function fromText(
  { runner, failures, tests, total, skipped, complete, starts }: PrintedRun,
  reports: Report[],
): TestRun {
  const listsAll = tests !== undefined && countOf(tests, "passed", "failed") === total;
  const failing = failures.map(
    ({ unit, name, ran }): TestCase => ({ unit, name, outcome: ran ? "failed" : "unloaded" }),
  );
  return {
    runners: [runner],
    tests: listsAll ? tests : failing,
    complete: complete && reports.every(({ complete }) => complete),
    listsAll,
    starts,
    ran: total,
    skipped,
  };
}

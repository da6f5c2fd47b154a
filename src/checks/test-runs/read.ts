/** Makes one test run of what a command printed and the reports that its runners wrote. */
import { capLine, splitLines } from "../../files/text.ts";
import { placeOf } from "./frames.ts";
import { RUNNERS } from "./runners.ts";
import { isFailing, type Report, type TestCase, type TestFailure, type TestRun } from "./test-run.ts";

/** Bounds what any pattern can spend on one line. */
export const LINE_WIDTH = 1000;
const NOT_IMPORTED =
  /\b(ImportError|ModuleNotFoundError|LoadError|NoClassDefFoundError)\b|Cannot find (module|package)/;
const NOT_DEFINED =
  /is not (defined|a function|a constructor)|(module|type object) '.*' has no attribute|uninitialized constant|undefined method/;

/** How pnpm marks each line of a package's script, as in `packages/cart test: `. */
const PACKAGE_MARK = /^(\S+) test[\w:-]*:(?: |$)/;
const SKIPPED_COUNTS =
  /(\d+) (?:skip|pending|ignored|todo|xfailed|deselected)|(?:[Ss]kipped|todo|expected failures)(?::? |=)(\d+)/g;

/** One runner's share of a test run. */
type RunPart = Omit<TestRun, "runners"> & { runner: string };
type PrintedRun = RunPart & { failures: TestFailure[]; summary: string[] };

/** Output as a terminal would leave it: no colours, no NUL, and of a redrawn line only the last state. */
export function plainText(output: string): string {
  const lastDrawn = (line: string) => line.split("\r").findLast(Boolean) ?? "";
  return Bun.stripANSI(output).replaceAll("\0", "").split("\n").map(lastDrawn).join("\n");
}

export const failuresIn = (output: string): TestFailure[] =>
  printedRuns(splitLines(plainText(output))).flatMap(({ failures }) => failures);

/** One command may have run several runners, in several packages. */
export function printedRuns(plainLines: string[]): PrintedRun[] {
  const lines = plainLines.map((line) => capLine(line.trimEnd(), LINE_WIDTH));
  const packages = new Set(lines.flatMap((line) => /^(\S+) test[\w:-]*\$ /.exec(line)?.[1] ?? []));
  const byPackage = Map.groupBy(lines, (line) => {
    const folder = PACKAGE_MARK.exec(line)?.[1];
    return folder && packages.has(folder) ? folder : undefined;
  });
  return [...byPackage].flatMap(([unit, own]) =>
    runsIn(unit ? own.map((line) => line.replace(PACKAGE_MARK, "")) : own, unit),
  );
}

function runsIn(lines: string[], unit?: string): PrintedRun[] {
  return Object.entries(RUNNERS)
    .filter(([, { sign, summary }]) => lines.some((line) => (sign ?? summary).test(line)))
    .map(([name, runner]) => {
      const summary = lines.filter((line) => runner.summary.test(line));
      const total = (numbers?: RegExp) =>
        numbers ? sum(Array.from(summary.join("\n").matchAll(numbers), ([, a, b]) => Number(a ?? b))) : 0;
      const ran = runner.counts && summary.length > 0 ? total(runner.counts) - total(runner.skipped) : undefined;
      const failures = runner.failures(lines).map((failure) => ({ unit, ...failure }));
      const all = runner.tests?.(lines);
      const listsAll = all !== undefined && countOf(all, "passed", "failed") === ran;
      return {
        runner: name,
        summary,
        failures,
        tests: listsAll ? all : failures.map(asTestCase),
        listsAll,
        starts: lines.filter((line) => (runner.once ?? runner.sign ?? runner.summary).test(line)).length,
        ran,
        skipped: total(SKIPPED_COUNTS),
        complete: summary.length > 0 && !runner.stoppedEarly?.(lines),
      };
    });
}

const asTestCase = ({ unit, name, ran }: TestFailure): TestCase => ({
  unit,
  name,
  outcome: ran ? "failed" : "unloaded",
});

/** Whether a test reached the code under test and failed there. */
function isAsserted({ ran, body }: TestFailure): boolean {
  if (!ran || body.some((line) => NOT_IMPORTED.test(line))) return false;
  // A test that names something which does not exist yet never reached the code under test.
  return !body.some((line) => NOT_DEFINED.test(line)) || body.some((line) => placeOf(line) === "source");
}

/** Tools that run several packages' tests, and leave out the rest after a failure. */
const GAVE_UP = /ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL/;

/** The TAP that a project prints most often comes from Node's runner, whose reports then stand for it. */
const familyOf = (runner: string) => (runner === "tap" ? "node" : runner);
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const countOf = (tests: TestCase[], ...outcomes: string[]) =>
  tests.filter((test) => outcomes.includes(test.outcome)).length;

/**
 * A runner's reports are used if they account for what it printed, and otherwise its text is.
 * `failing` has the failing tests' names as printed, and `asserted` is whether some test really ran and failed, rather
 * than failing to import, collect or compile. There is no `run` if no known runner ran.
 */
export function readTestRun(output: string, reports: Report[] = []) {
  const printed = printedRuns(splitLines(plainText(output)));
  const reportsBy = Map.groupBy(reports, ({ runner }) => runner);
  const parts: RunPart[] = [];
  for (const [runner, texts] of Map.groupBy(printed, ({ runner }) => familyOf(runner))) {
    const own = reportsBy.get(runner) ?? [];
    // Go prints a summary for each package, and has one report for all.
    const starts = runner === "go" ? 1 : sum(texts.map(({ starts }) => starts));
    const hasFailed = texts.some(({ failures }) => failures.length > 0);
    const tests = own.flatMap(({ tests }) => tests);
    if (own.length >= Math.max(1, starts) && (!hasFailed || tests.some(isFailing))) continue;
    reportsBy.delete(runner);
    parts.push(...texts.map((text) => ({ ...text, complete: text.complete && own.every(({ complete }) => complete) })));
  }
  parts.push(...[...reportsBy.values()].flat().map(fromReport));

  const counts = parts.map(({ ran }) => ran);
  const run: TestRun = {
    runners: [...new Set(parts.map(({ runner }) => runner))],
    tests: parts.flatMap(({ tests }) => tests),
    complete: parts.every(({ complete }) => complete) && !GAVE_UP.test(output),
    listsAll: parts.every(({ listsAll }) => listsAll),
    starts: sum(parts.map(({ starts }) => starts)),
    ran: counts.length > 0 && counts.every((count) => count !== undefined) ? sum(counts) : undefined,
    skipped: sum(parts.map(({ skipped }) => skipped)),
  };
  const inText = printed.flatMap(({ failures }) => failures);
  const failures = inText.length > 0 ? inText : reports.flatMap(({ failures = [] }) => failures);
  const failing = [...new Set((failures.length > 0 ? failures : run.tests.filter(isFailing)).map(({ name }) => name))];
  return { failing, total: run.ran, asserted: failures.some(isAsserted), run: parts.length > 0 ? run : undefined };
}

function fromReport({ runner, tests, complete }: Report): RunPart {
  const [ran, skipped] = [countOf(tests, "passed", "failed"), countOf(tests, "skipped")];
  return { runner, tests, complete, listsAll: true, starts: 1, ran, skipped };
}

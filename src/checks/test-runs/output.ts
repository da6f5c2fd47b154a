import { capLine } from "../../files/text.ts";
import { placeOf } from "./frames.ts";
import { RUNNERS } from "./runners.ts";
import type { Failure } from "./sections.ts";
import type { TestCase } from "./test-run.ts";

/** Bounds what any pattern can spend on one line. */
export const LINE_WIDTH = 1000;
const NOT_IMPORTED =
  /\b(ImportError|ModuleNotFoundError|LoadError|NoClassDefFoundError)\b|Cannot find (module|package)/;
const NOT_DEFINED =
  /is not (defined|a function|a constructor)|(module|type object) '.*' has no attribute|uninitialized constant|undefined method/;

/** How pnpm marks each line of a package's script, as in `packages/cart test: `. */
const PACKAGE_MARK = /^(\S+) test[\w:-]*:(?: |$)/;
const SKIPPED =
  /(\d+) (?:skip|pending|ignored|todo|xfailed|deselected)|(?:[Ss]kipped|todo|expected failures)(?::? |=)(\d+)/g;

/** What one runner printed. */
export interface PrintedRun {
  runner: string;
  failures: Failure[];
  summary: string[];
  /** How many times it is known to have been started. */
  starts: number;
  tests?: TestCase[];
  total?: number;
  skipped: number;
  complete: boolean;
}

/** Output as a terminal would leave it: no colours, no NUL, and of a redrawn line only the last state. */
export function plainText(output: string): string {
  const lastDrawn = (line: string) => line.split("\r").findLast(Boolean) ?? "";
  return Bun.stripANSI(output).replaceAll("\0", "").split("\n").map(lastDrawn).join("\n");
}

/** The failures and summaries in these lines. Undefined if no known runner wrote them. */
export function parseTestRun(plainLines: string[]): Pick<PrintedRun, "failures" | "summary"> | undefined {
  const runs = printedRuns(plainLines);
  if (runs.length === 0) return undefined;
  return { failures: runs.flatMap((run) => run.failures), summary: runs.flatMap((run) => run.summary) };
}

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
    .map(([runner, { sign, once, summary: isSummary, counts, skipped, failures, tests, stoppedEarly }]) => {
      const summary = lines.filter((line) => isSummary.test(line));
      const sum = (numbers?: RegExp) =>
        numbers ? [...summary.join("\n").matchAll(numbers)].reduce((n, [, a, b]) => n + Number(a ?? b), 0) : 0;
      return {
        runner,
        summary,
        starts: lines.filter((line) => (once ?? sign ?? isSummary).test(line)).length,
        failures: failures(lines).map((failure) => ({ unit, ...failure })),
        tests: tests?.(lines),
        total: counts && summary.length > 0 ? sum(counts) - sum(skipped) : undefined,
        skipped: sum(SKIPPED),
        complete: summary.length > 0 && !stoppedEarly?.(lines),
      };
    });
}

export function isAsserted({ ran, body }: Failure): boolean {
  if (!ran || body.some((line) => NOT_IMPORTED.test(line))) return false;
  // A test that names something which does not exist yet never reached the code under test.
  return !body.some((line) => NOT_DEFINED.test(line)) || body.some((line) => placeOf(line) === "source");
}

import { capLine, splitLines } from "../text.ts";
import { placeOf } from "./frames.ts";
import { RUNNERS } from "./runners.ts";
import type { Failure } from "./sections.ts";

/** Bounds what any pattern can spend on one line. */
export const LINE_WIDTH = 1000;
const NOT_IMPORTED =
  /\b(ImportError|ModuleNotFoundError|LoadError|NoClassDefFoundError)\b|Cannot find (module|package)/;
const NOT_DEFINED =
  /is not (defined|a function|a constructor)|(module|type object) '.*' has no attribute|uninitialized constant|undefined method/;

export interface TestRun {
  failures: Failure[];
  summary: string[];
  total?: number;
}

/**
 * What a test run says: the failing tests, by names that hold from run to run; how many tests ran, if the runner tells;
 * and whether some test really ran and failed, rather than failing to import, collect or compile.
 */
export function readTestOutput(output: string): { failing: string[]; total?: number; asserted: boolean } {
  const { failures = [], total } = parseTestRun(splitLines(plainText(output))) ?? {};
  return { failing: [...new Set(failures.map(({ name }) => name))], total, asserted: failures.some(isAsserted) };
}

/** Output as a terminal would leave it: no colours, no NUL, and of a redrawn line only the last state. */
export function plainText(output: string): string {
  const lastDrawn = (line: string) => line.split("\r").findLast(Boolean) ?? "";
  return Bun.stripANSI(output).replaceAll("\0", "").split("\n").map(lastDrawn).join("\n");
}

/** Undefined if no known runner wrote these lines. One command may have run several. */
export function parseTestRun(plainLines: string[]): TestRun | undefined {
  const lines = plainLines.map((line) => capLine(line.trimEnd(), LINE_WIDTH));
  const runs = Object.values(RUNNERS)
    .filter((runner) => lines.some((line) => (runner.sign ?? runner.summary).test(line)))
    .map(({ summary: isSummary, counts, skipped, failures }) => {
      const summary = lines.filter((line) => isSummary.test(line));
      const sum = (numbers?: RegExp) =>
        numbers ? [...summary.join("\n").matchAll(numbers)].reduce((n, match) => n + Number(match[1]), 0) : 0;
      const total = counts && summary.length > 0 ? sum(counts) - sum(skipped) : undefined;
      return { summary, total, failures: failures(lines) };
    });
  if (runs.length === 0) return undefined;
  const totals = runs.flatMap((run) => run.total ?? []);
  return {
    failures: runs.flatMap((run) => run.failures),
    summary: runs.flatMap((run) => run.summary),
    total: totals.length > 0 ? totals.reduce((a, b) => a + b) : undefined,
  };
}

function isAsserted({ ran, body }: Failure): boolean {
  if (!ran || body.some((line) => NOT_IMPORTED.test(line))) return false;
  // A test that names something which does not exist yet never reached the code under test.
  return !body.some((line) => NOT_DEFINED.test(line)) || body.some((line) => placeOf(line) === "source");
}

import type { Failure } from "./sections.ts";
import { withoutTables } from "./testify.ts";

const TEST_LINE = /^\s*(?:=== [A-Z]+|--- (FAIL|PASS|SKIP):) +(\S+)/;
const PACKAGE_LINE = /^(ok|FAIL) *\t(\S+)(.*)/;
const COMPILER_LINE = /^\S+\.go:\d+:\d+: |^\t(have|want) /;
const DULL_LINE = /^(PASS|exit status \d+)$|^(goroutine |created by |\? )|^[\w./-]+\(.*\)$/;
const NO_TEST = "";

/** The tests that these are subtests of. */
export const parentsOf = (tests: string[]) => new Set(tests.map((test) => test.replace(/\/?[^/]*$/, "")));

/** The package is named last of all, so its lines are gathered up to there. */
export function goFailures(lines: string[]): Failure[] {
  const failures: Failure[][] = [];
  const compiled: string[] = [];
  let gathered: string[] = [];
  let inTests = false;
  for (const line of lines) {
    const [, outcome, path = "", note = ""] = PACKAGE_LINE.exec(line) ?? [];
    inTests = !outcome && (inTests || TEST_LINE.test(line));
    if (outcome) {
      const name = path.slice(path.lastIndexOf("/") + 1);
      const unbuilt = note.includes("failed]") && [{ name, body: compiled.splice(0), ran: false }];
      if (outcome === "FAIL")
        failures.push((unbuilt || ofPackage(name, gathered)).map((one) => ({ ...one, unit: path })));
      gathered = [];
    } else if (!inTests && COMPILER_LINE.test(line)) compiled.push(line);
    else if (!DULL_LINE.test(line)) gathered.push(line);
  }
  return failures.flat();
}

/** With -v a test's lines come before its verdict. Without, they come after it, indented unless it is an example. */
function ofPackage(name: string, lines: string[]): Failure[] {
  const bodies = new Map<string, string[]>();
  const failed: string[] = [];
  let current = NO_TEST;
  let hasEnded = false;
  /** Printed since a test ended: by later tests or, if the run stops there, by a crash. */
  let stray: string[] = [];
  for (const line of lines) {
    const [, verdict, test] = TEST_LINE.exec(line) ?? [];
    if (test) {
      current = test;
      hasEnded = verdict !== undefined && !test.startsWith("Example");
      if (verdict === "FAIL") failed.push(test);
    }
    if (test || line === "FAIL") stray = [];
    else if (hasEnded && (stray.length > 0 || /^\S/.test(line))) stray.push(line);
    else bodies.getOrInsert(current, []).push(line);
  }
  if (stray.length > 0) bodies.set(current, (bodies.get(current) ?? []).concat(stray));

  // A timeout or an exit ends the package without a verdict on any test.
  if (failed.length === 0) return [{ name, body: bodies.get(current) ?? [], ran: false }];
  const parents = parentsOf(failed);
  return failed
    .filter((test) => bodies.has(test) || !parents.has(test))
    .map((test) => ({ name: `${name}.${test}`, body: withoutTables(bodies.get(test) ?? []), ran: true }));
}

/** Reads what `go test` prints, as text or as JSON. */

import { z } from "zod";
import { parseJson } from "../../config/kinds.ts";
import { sections } from "./sections.ts";
import type { Report, TestCase, TestFailure } from "./test-run.ts";

const TEST_LINE = /^\s*(?:=== [A-Z]+|--- (FAIL|PASS|SKIP):) +(\S+)/;
const PACKAGE_LINE = /^(ok|FAIL) *\t(\S+)(.*)/;
const COMPILER_LINE = /^\S+\.go:\d+:\d+: |^\t(have|want) /;
const DULL_LINE = /^(PASS|exit status \d+)$|^(goroutine |created by |\? )|^[\w./-]+\(.*\)$/;
const NO_TEST = "";

/** The tests that these are subtests of. */
const parentsOf = (tests: string[]) => new Set(tests.map((test) => test.replace(/\/?[^/]*$/, "")));

/** The package is named last of all, so its lines are gathered up to there. */
export function goFailures(lines: string[]): TestFailure[] {
  const failures: TestFailure[][] = [];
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
function ofPackage(name: string, lines: string[]): TestFailure[] {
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

const ROW = /^ +\t[\w :]+(\t|$)/;
/** Longer values are easier to compare in their diff. */
const SHORT_VALUES = 160;

/** Testify prints each failed assertion as a table that says all twice. This keeps its place, message and values once. */
function withoutTables(body: string[]): string[] {
  const entries: string[][] = [];
  for (const line of body) {
    if ((line && !ROW.test(line)) || entries.length === 0) entries.push([]);
    entries.at(-1)?.push(line);
  }
  return entries.flatMap((entry) => (entry[1]?.includes("Error Trace:") ? readTable(entry) : entry));
}

function readTable(rows: string[]): string[] {
  const cells = sections(rows, /^ +\t(\w[\w ]*): *\t(.*)/, /^\S/);
  const cell = (label: string) =>
    cells
      .filter(({ title }) => title[0] === label)
      .flatMap(({ title, body }) => [title[1] ?? "", ...body.map((line) => line.replace(ROW, ""))]);
  const [place, ...callers] = cell("Error Trace").map((frame) => frame.trim());
  const error = cell("Error");
  const diffAt = error.indexOf("Diff:");
  const words = (diffAt < 0 ? error : error.slice(0, diffAt)).map((line) => line.trim().replace(/^actual +/, "actual"));
  const isLong = diffAt >= 0 && words.join(" ").length > SHORT_VALUES;
  const message = [...cell("Messages").map((line) => `(${line})`), ...(isLong ? words.slice(0, 1) : words)];
  return [
    `${place}: ${message.filter(Boolean).join(" ")}`,
    ...(isLong ? error.slice(diffAt + 1) : []),
    ...callers.map((frame) => `at ${frame}`),
  ].map((line) => `    ${line}`);
}

/** A line of `go test -json`. */
const Event = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  Test: z.string().optional(),
  Output: z.string().default(""),
});
const VERDICTS: Record<string, TestCase["outcome"]> = { pass: "passed", fail: "failed", skip: "skipped" };

/** The report, and the text that `go test` would have printed: of tests that pass, nothing unless it `isVerbose`. */
export function readGoEvents(json: string, isVerbose: boolean): { report: Report; text: string } {
  const tests: TestCase[] = [];
  const text: string[] = [];
  const packages = new Map<string, z.infer<typeof Event>[]>();
  let complete = true;

  const endPackage = (unit: string, verdict?: string) => {
    const events = packages.get(unit) ?? [];
    packages.delete(unit);
    const file = unit.slice(unit.lastIndexOf("/") + 1);
    const ends = events.flatMap(({ Action, Test }) =>
      Test && VERDICTS[Action] ? [[Test, VERDICTS[Action]] as const] : [],
    );
    const outcomes = new Map(ends);
    const failed = ends.filter(([, outcome]) => outcome === "failed").map(([test]) => test);
    const parents = parentsOf(failed);
    for (const [test, outcome] of ends)
      if (!parents.has(test)) tests.push({ unit, file, name: `${file}.${test}`, outcome });
    if (verdict === "fail" && failed.length === 0) tests.push({ unit, file, name: file, outcome: "unloaded" });
    // A test binary that gets to its end says FAIL on a line of its own. After a panic or an exit it does not.
    const hasStarted = events.some(({ Test }) => Test);
    if (!verdict || (verdict === "fail" && hasStarted && !events.some(({ Output }) => Output === "FAIL\n")))
      complete = false;

    const isShown = ({ Test, Output }: (typeof events)[number]) =>
      Test ? (outcomes.get(Test) ?? "failed") === "failed" : verdict !== "pass" || Output.startsWith("ok ");
    for (const event of events) if (isVerbose || isShown(event)) text.push(event.Output);
  };

  for (const line of json.split("\n").filter(Boolean)) {
    const event = Event.safeParse(parseJson(line)).data;
    if (!event?.Package) text.push(event ? event.Output : `${line}\n`);
    else if (!event.Test && VERDICTS[event.Action]) endPackage(event.Package, event.Action);
    else packages.getOrInsert(event.Package, []).push(event);
  }
  for (const unit of [...packages.keys()]) endPackage(unit);
  return { report: { runner: "go", tests, complete }, text: text.join("") };
}

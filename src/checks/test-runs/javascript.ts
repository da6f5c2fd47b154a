import { fullName, headings, linesAfter, sections } from "./sections.ts";
import type { TestFailure } from "./test-run.ts";

export function nodeFailures(lines: string[]): TestFailure[] {
  const report = linesAfter(lines, /^✖ failing tests:/);
  const files = headings(report, /^test at (.*):\d+:\d+$/);
  const printed = printedBefore(lines, /^\s*[✔✖▶ℹ﹣]/);
  return sections(report, /^✖ (.*?)(?: \([\d.]+ms\))?$/, /^\S/).map(({ title: [name = ""], body, at }) => {
    // A file that cannot load is reported as a test, and its error is printed where it ran.
    const crashed = body[0]?.trim() === "'test failed'";
    if (crashed) return { name: files[at] || name, body: printed.get(report[at] ?? "") ?? body, ran: false };
    const properties = /^ {4}(generatedMessage|code: 'ERR_ASSERTION|operator|diff):?|^ {2}\}$/;
    return { name: fullName(files[at], name), body: body.filter((line) => !properties.test(line)), ran: true };
  });
}

/** For each result line, where it first occurs, the lines between it and the result before. */
function printedBefore(lines: string[], result: RegExp): Map<string, string[]> {
  const printed = new Map<string, string[]>();
  let from = 0;
  for (const [at, line] of lines.entries()) {
    if (!result.test(line)) continue;
    if (!printed.has(line)) printed.set(line, lines.slice(from, at));
    from = at + 1;
  }
  return printed;
}

export function mochaFailures(lines: string[]): TestFailure[] {
  const report = linesAfter(lines, /^ {2}\d+ failing$/);
  return sections(report, /^ {2}\d+\) (.*)/, /^(npm |-+\|-|=+ Coverage)/).map(({ title, body }) => {
    const all = [...title, ...body];
    const titleLines = all.findIndex((line) => line.endsWith(":")) + 1 || 1;
    const name = fullName(...all.slice(0, titleLines).map((line) => line.trim())).replace(/:$/, "");
    return { name, body: withOneDiff(all.slice(titleLines)), ran: !/"(before|after) (all|each)" hook/.test(name) };
  });
}

/** Mocha adds a diff of its own below the one in the message of Node's `assert`. */
function withOneDiff(body: string[]): string[] {
  const start = body.findIndex((line) => line.trim() === "+ expected - actual");
  const end = body.findIndex((line, at) => at > start && /^ {6}at /.test(line));
  return start >= 0 && end >= 0 && body.includes("+ actual - expected") ? body.toSpliced(start, end - start) : body;
}

export function jestFailures(lines: string[]): TestFailure[] {
  const files = headings(lines, /^ ?(?:FAIL|PASS) +(?:\.\/)?(.*?)(?: \([\d.]+ m?s.*\))?$/);
  return sections(lines, /^ {2}● (.*)/, /^\S|^ (FAIL|PASS) /).flatMap(({ title: [name = ""], body, at }) => {
    if (name === "Console") return [];
    const ran = name !== "Test suite failed to run";
    return [{ name: fullName(files[at], ...(ran ? name.split(" › ") : [])), body, ran }];
  });
}

export function vitestFailures(lines: string[]): TestFailure[] {
  const opening = /^(?: FAIL +(.*?)( \[ .* \])?|⎯+ (Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯+)$/;
  const found = sections(lines, opening, /^⎯|^ Test Files /);
  // Tests with the same error are listed one under the other, above that error.
  let shared: string[] = [];
  return found
    .toReversed()
    .map(({ title: [name, file, stray], body }) => {
      if (body.length > 0) shared = body;
      return { name: name || stray || "", body: shared, ran: !file && !stray };
    })
    .reverse();
}

/** Bun prints an error above the name of its test. */
export function bunFailures(lines: string[]): TestFailure[] {
  const failures: TestFailure[] = [];
  let file = "";
  let body: string[] = [];
  let last: TestFailure | undefined;
  for (const line of lines) {
    if (/^\d+ tests? (failed|skipped):$|^ *\d+ pass$/.test(line)) break;
    const heading = /^(?:::group::)?(\S+\.[cm]?[jt]sx?):$/.exec(line)?.[1];
    const failed = /^(?:\(fail\)|✗) (.*?)(?: \[[\d.]+m?s\])?$/.exec(line)?.[1];
    if (failed) {
      last = { name: fullName(file, failed), body, ran: true };
      failures.push(last);
      body = [];
    } else if (line.startsWith("# Unhandled error")) {
      body = [];
      failures.push({ name: file, body, ran: false });
    } else if (heading || /^(\((pass|skip|todo)\)|[✓»]) /.test(line)) {
      file = heading ?? file;
      body = [];
    } else if (line.startsWith("  ^ this test")) last?.body.push(line);
    else body.push(line);
  }
  return failures;
}

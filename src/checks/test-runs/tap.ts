import { fullName } from "./sections.ts";
import type { TestFailure } from "./test-run.ts";

const RESULT = /^( *)(not )?ok\b(?: \d+)?(?: -)? ?(.*)/;
const DULL_KEY =
  /^(duration_ms|type|location|failureType|code|operator|tapCaught|source|at|stdio|cwd|externalID|command|args|signal|compare):/;

/** TAP as node:test, tap and tape write it. A test that failed only because its subtests did is left out. */
export function tapFailures(lines: string[]): TestFailure[] {
  const failures: TestFailure[] = [];
  let open: { name: string; indent: number; failuresBefore: number }[] = [];
  let printed: string[] = [];
  let comment: string | undefined;
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i] ?? "";
    const subtest = /^( *)# Subtest: (.*)/.exec(line);
    const result = RESULT.exec(line);
    const indent = (subtest ?? result)?.[1]?.length ?? 0;
    if (subtest) {
      open = open.filter((test) => test.indent < indent);
      open.push({ name: subtest[2] ?? "", indent, failuresBefore: failures.length });
    } else if (result) {
      const yaml = yamlAfter(lines, i);
      i += yaml.length;
      const own = open.find((test) => test.indent === indent);
      open = open.filter((test) => test.indent < indent);
      // A file is named without its folder when that differs from one copy of the project to the next.
      const [text = "", directive = ""] = (result[3] ?? "").replace(/^\/\S*\/(?=\S+\.[cm]?[jt]s$)/, "").split(" # ");
      const explained = own && own.failuresBefore < failures.length;
      if (result[2] && !explained && !/^(todo|skip)/i.test(directive)) {
        const crashed = yaml.some((entry) => /^\s*exitCode:/.test(entry));
        const path = open.map((test) => test.name);
        const body = [...(crashed ? printed : []), ...yamlBody(yaml)];
        // Within a test of a file, a line of its own is an assertion, whose text may be the error of the day.
        if (!own && path.length > 1) failures.push({ name: fullName(...path), body: [text, ...body], ran: true });
        else failures.push({ name: fullName(...(own || path.length ? path : [comment]), text), body, ran: !crashed });
      }
      printed = [];
    } else if (!/^\s*(TAP version|1\.\.\d)/.test(line)) {
      printed.push(line.replace(/^# /, ""));
      comment = /^# (.*)/.exec(line)?.[1] ?? comment;
    }
  }
  return failures;
}

function yamlAfter(lines: string[], at: number): string[] {
  const indent = /^( +)---$/.exec(lines[at + 1] ?? "")?.[1];
  if (!indent) return [];
  let end = at + 2;
  while (end < lines.length && lines[end] !== `${indent}...` && (!lines[end] || lines[end]?.startsWith(indent))) end++;
  return lines.slice(at + 1, end + 1);
}

function yamlBody(yaml: string[]): string[] {
  const indent = yaml[0]?.indexOf("-") ?? 0;
  const entries = yaml.slice(1, -1).map((line) => line.slice(indent));
  const hasStack = entries.some((line) => line.startsWith("stack:"));
  let dull = false;
  return entries.filter((line) => {
    if (/^\S/.test(line)) dull = DULL_KEY.test(line) && (hasStack || !/^(at|location):/.test(line));
    return !dull && !/^(error|stack|diff): [|>]/.test(line);
  });
}

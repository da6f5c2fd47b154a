import { isLibraryFrame } from "./frames.ts";
import { linesAfter, sections } from "./sections.ts";
import type { TestFailure } from "./test-run.ts";

const CAPTURED_LINES = 6;

/** Tracebacks are titled by the test's bare name, and the short summary has the full one. Either may be switched off. */
export function pytestFailures(lines: string[]): TestFailure[] {
  const listed = linesAfter(lines, /^=+ short test summary info/).flatMap((line) => {
    const [, kind, name, message = ""] = /^(FAILED|ERROR) ([^\s[]+(?:\[.*?\])?)(?: - (.*))?$/.exec(line) ?? [];
    return name ? [{ name, body: [message], ran: kind === "FAILED" }] : [];
  });
  const byTitle = Map.groupBy(listed.toReversed(), ({ name }) => titleOf(name));
  const unlisted: TestFailure[] = [];
  for (const { title, body } of sections(lines, /^_+ (?!_ )(ERROR (?:collecting|at \w+ of) )?(.+) _+$/, /^={3,} \w/)) {
    const [stage, name = ""] = title;
    const failure = byTitle.get(name.replace("[doctest] ", ""))?.pop();
    if (failure) failure.body = pytestBody(body);
    else unlisted.push({ name, body: pytestBody(body), ran: !stage });
  }
  return [...listed, ...unlisted];
}

function titleOf(id: string): string {
  return id.replace(/^.*?::/, "").replace(/^[^[]*/, (path) => path.replaceAll("::", "."));
}

/** Each of the project's frames on one line with its code, the `E` lines, and the end of what the test printed. */
function pytestBody(body: string[]): string[] {
  const capturedAt = body.findIndex((line) => /^-+ Captured /.test(line));
  const trace = capturedAt < 0 ? body : body.slice(0, capturedAt);
  if (!trace.some((line) => line.startsWith("E "))) return body;
  const frames: string[] = [];
  let pointed = "";
  for (const [i, line] of trace.entries()) {
    if (line.startsWith(">")) pointed = line.slice(1);
    const [, place, short] = /^(\S+:\d+):(?:( in )| ?\w*$)/.exec(line) ?? [];
    if (place && !isLibraryFrame(place)) frames.push(`${place}: ${(short ? (trace[i + 1] ?? "") : pointed).trim()}`);
  }
  const errors = trace.filter((line) => line.startsWith("E ")).map((line) => line.slice(1));
  const indent = /^ */.exec(errors[0] ?? "")?.[0] ?? "";
  const printed = capturedAt < 0 ? [] : body.slice(capturedAt).filter((line) => line && !/^-+ Captured /.test(line));
  return [
    ...frames,
    ...errors.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line.trim())),
    ...printed.slice(-CAPTURED_LINES).map((line) => `printed: ${line}`),
  ];
}

export function unittestFailures(lines: string[]): TestFailure[] {
  return sections(lines, /^(?:FAIL|ERROR): (\S+) \(([^)]+)\)(.*)/, /^(={70}$|Ran \d+ test)/).map(({ title, body }) => {
    const [method = "", owner = "", subtest = ""] = title;
    const name = owner.endsWith(`.${method}`) ? owner : `${owner}.${method}`;
    return { name: name + subtest, body, ran: !/_FailedTest|\.(setUp|tearDown)(Class|Module)$/.test(name) };
  });
}

/** Stable Rust has no machine-readable report, but its text names every test. */
import { sections } from "./sections.ts";
import type { Report, TestCase, TestFailure } from "./test-run.ts";

const TARGET = /^ *(?:Running (?:unittests )?(\S+) \(.*?([^/]+)-[\da-f]+\)|Doc-tests (\S+))$/;
const VERDICT = /^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED|ignored)\b/;
const OUTCOMES: Record<string, TestCase["outcome"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

const withoutLine = (name: string) => name.replace(/ \(line \d+\)/, "");

export function cargoFailures(lines: string[]): TestFailure[] {
  const printed = sections(lines, /^---- (.*) stdout ----$/, /^(failures|successes):$/);
  const bodies = new Map(printed.map(({ title, body }) => [title[0], body]));
  return sections(lines, /^failures:$/, /^(?! {4}\S)/)
    .flatMap((list) => list.body.map((line) => line.trim()))
    .map((name) => {
      const body = (bodies.get(name) ?? [])
        .filter((line) => !/^(stack backtrace:|note: .*RUST_BACKTRACE| +\d+: )/.test(line))
        .map((line) => line.replace(/^thread '.*?' (\(\d+\) )?/, ""));
      return { name: withoutLine(name), body, ran: !body.includes("Couldn't compile the test.") };
    });
}

/** Without --no-fail-fast, cargo stops at the first target that fails. Documentation tests come last. */
export function cargoStoppedEarly(lines: string[]): boolean {
  const count = (pattern: RegExp) => lines.filter((line) => pattern.test(line)).length;
  const hasCrashed = count(/^running \d+ tests?$/) > count(/^test result: /);
  return hasCrashed || (count(/^error: (doc)?test failed, to rerun/) > 0 && count(/^error: \d+ targets? failed/) === 0);
}

/** Every test, by target. Crates may have targets of one name, and these are told apart by their order. */
export function cargoTests(lines: string[]): Report["tests"] {
  const seen = new Map<string, number>();
  return sections(lines, TARGET, /^test result: /).flatMap(({ title: [file = "", target, documented], body }) => {
    const place = `${target || documented} ${file}`;
    seen.set(place, (seen.get(place) ?? 0) + 1);
    const unit = `${place} ${seen.get(place)}`;
    // Tests end in any order.
    return body.toSorted().flatMap((line) => {
      const [, name = "", verdict = ""] = VERDICT.exec(line) ?? [];
      const outcome = OUTCOMES[verdict];
      return outcome ? [{ unit, name: withoutLine(name), outcome }] : [];
    });
  });
}

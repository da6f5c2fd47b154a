import { goFailures } from "./go.ts";
import { bunFailures, jestFailures, mochaFailures, nodeFailures, vitestFailures } from "./javascript.ts";
import { pytestFailures, unittestFailures } from "./python.ts";
import { type Failure, linesAfter, sections } from "./sections.ts";
import { tapFailures } from "./tap.ts";

export interface Runner {
  /** A line that only this runner prints. Its summary, unless given. */
  sign?: RegExp;
  /** The lines that sum a run up. */
  summary: RegExp;
  /** The numbers, within those lines, that add up to the tests that ran. Skipped ones do not count where that can be told. */
  counts?: RegExp;
  /** Numbers that `counts` includes although those tests did not run. */
  skipped?: RegExp;
  failures(lines: string[]): Failure[];
}

export const RUNNERS: Record<string, Runner> = {
  pytest: {
    sign: /^=+ (short test summary info|FAILURES|ERRORS) =|^(=+ )?(\d+ (x?passed|x?failed|errors?|skipped|deselected)\b.*|no tests ran) in [\d.]+s( \(.*\))?( =+)?$/,
    summary: /^(=+ )?(\d+ (x?passed|x?failed|errors?|skipped|deselected)\b.*|no tests ran) in [\d.]+s/,
    counts: /(\d+) (?:passed|failed|xpassed)/g,
    failures: pytestFailures,
  },
  unittest: {
    sign: /^Ran \d+ tests? in [\d.]+s$/,
    summary: /^Ran \d+ tests? in |^(OK|FAILED)( \(.*\))?$/,
    counts: /Ran (\d+)/g,
    skipped: /skipped=(\d+)/g,
    failures: unittestFailures,
  },
  go: { summary: /^(ok {2}|FAIL)\t\S+/, failures: goFailures },
  cargo: { summary: /^test result: /, counts: /(\d+) (?:passed|failed)/g, failures: cargoFailures },
  node: {
    summary: /^ℹ (pass \d|(fail|skipped|cancelled) [1-9])/,
    counts: /(?:pass|fail) (\d+)/g,
    failures: nodeFailures,
  },
  tap: {
    sign: /^TAP version \d|^1\.\.\d+$/,
    summary: /^# (pass +\d|(fail|skipped|cancelled) +[1-9]|\{ total)/,
    counts: /(?:pass|fail):? +(\d+)/g,
    failures: tapFailures,
  },
  mocha: {
    sign: /^ {2}\d+ passing \(/,
    summary: /^ {2}\d+ (passing|failing|pending)/,
    counts: /(\d+) (?:passing|failing)/g,
    failures: mochaFailures,
  },
  jest: { summary: /^Tests: +\d.*total$/, counts: /(\d+) (?:passed|failed)/g, failures: jestFailures },
  vitest: { summary: /^ {6}Tests {2}(\d|no tests)/, counts: /(\d+) (?:passed|failed)/g, failures: vitestFailures },
  bun: {
    sign: /^Ran \d+ tests? across \d/,
    summary: /^ *\d+ (pass|fail|skip|errors?)$/,
    counts: /(\d+) (?:pass|fail)/g,
    failures: bunFailures,
  },
  maven: {
    summary: /^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$/,
    counts: /run: (\d+)/g,
    skipped: /Skipped: (\d+)/g,
    failures: mavenFailures,
  },
  rspec: {
    summary: /^\d+ examples?, \d+ failures?/,
    counts: /(\d+) example/g,
    skipped: /(\d+) pending/g,
    failures: rspecFailures,
  },
};

function cargoFailures(lines: string[]): Failure[] {
  const printed = sections(lines, /^---- (.*) stdout ----$/, /^(failures|successes):$/);
  const bodies = new Map(printed.map(({ title, body }) => [title[0], body]));
  return sections(lines, /^failures:$/, /^(?! {4}\S)/)
    .flatMap((list) => list.body.map((line) => line.trim()))
    .map((name) => {
      const body = (bodies.get(name) ?? [])
        .filter((line) => !/^(stack backtrace:|note: .*RUST_BACKTRACE| +\d+: )/.test(line))
        .map((line) => line.replace(/^thread '.*?' (\(\d+\) )?/, ""));
      return { name: name.replace(/ \(line \d+\)/, ""), body, ran: !body.includes("Couldn't compile the test.") };
    });
}

function mavenFailures(lines: string[]): Failure[] {
  const opening = /^(?:\[ERROR\] )?(?!\[|Tests run)(\S.*?)(?: --)? {1,2}Time elapsed: .*<<< (?:FAILURE|ERROR)!$/;
  return sections(lines, opening, /^(\[[A-Z]+\]|Results ?:|Running )/).map(({ title: [name = ""], body }) => ({
    name,
    body,
    // A class that could not be set up is named alone.
    ran: !/^[\w.]*\.[A-Z]\w*$/.test(name),
  }));
}

function rspecFailures(lines: string[]): Failure[] {
  const closing = /^(Finished in |Pending:|Top \d)/;
  const unloaded = sections(lines, /^An error occurred (?:while loading (\S+)\.|(in a .* hook))(?: |\.|$)/, closing);
  const failed = sections(linesAfter(lines, /^Failures:$/), /^ {2}\d+\) (.*)/, closing);
  return [
    ...unloaded.map(({ title, body }) => ({ name: title.join(""), body, ran: false })),
    ...failed.map(({ title, body }) => ({ name: title.join(""), body, ran: true })),
  ];
}

import { cargoFailures, cargoStoppedEarly, cargoTests } from "./cargo.ts";
import { goFailures } from "./go.ts";
import { bunFailures, jestFailures, mochaFailures, nodeFailures, vitestFailures } from "./javascript.ts";
import { pytestFailures, unittestFailures } from "./python.ts";
import { type Failure, linesAfter, sections } from "./sections.ts";
import { tapFailures } from "./tap.ts";
import type { TestCase } from "./test-run.ts";

export interface Runner {
  /** A line that only this runner prints. The default is `summary`. */
  sign?: RegExp;
  /** The lines that sum a run up. */
  summary: RegExp;
  /** A line that it prints once each time that it is started. The default is `sign`. */
  once?: RegExp;
  /** The numbers, within those lines, that add up to the tests that ran. Skipped ones do not count where that can be told. */
  counts?: RegExp;
  /** Numbers that `counts` includes although those tests did not run. */
  skipped?: RegExp;
  failures(lines: string[]): Failure[];
  /** Every test, if the text names those that pass too. */
  tests?(lines: string[]): TestCase[];
  /** Whether the text shows that the runner did not get to all of its tests. */
  stoppedEarly?(lines: string[]): boolean;
}

const says = (sign: RegExp) => (lines: string[]) => lines.some((line) => sign.test(line));

export const RUNNERS: Record<string, Runner> = {
  pytest: {
    sign: /^=+ (short test summary info|FAILURES|ERRORS) =|^(=+ )?(\d+ (x?passed|x?failed|errors?|skipped|deselected)\b.*|no tests ran) in [\d.]+s( \(.*\))?( =+)?$/,
    summary: /^(=+ )?(\d+ (x?passed|x?failed|errors?|skipped|deselected)\b.*|no tests ran) in [\d.]+s/,
    once: /^(=+ )?(\d+ [a-z]+\b.*|no tests ran) in [\d.]+s/,
    counts: /(\d+) (?:passed|failed|xpassed)/g,
    failures: pytestFailures,
    stoppedEarly: says(/^!+ .* !+$/),
  },
  unittest: {
    sign: /^Ran \d+ tests? in [\d.]+s$/,
    summary: /^Ran \d+ tests? in |^(OK|FAILED)( \(.*\))?$/,
    counts: /Ran (\d+)/g,
    skipped: /skipped=(\d+)/g,
    failures: unittestFailures,
  },
  go: {
    summary: /^(ok {2}|FAIL)\t\S+/,
    failures: goFailures,
    stoppedEarly: says(/^(panic: |fatal error: |exit status )/),
  },
  cargo: {
    summary: /^test result: /,
    counts: /(\d+) (?:passed|failed)/g,
    failures: cargoFailures,
    tests: cargoTests,
    stoppedEarly: cargoStoppedEarly,
  },
  node: {
    summary: /^ℹ (pass \d|(fail|skipped|todo|cancelled) [1-9])/,
    once: /^ℹ pass /,
    counts: /(?:pass|fail) (\d+)/g,
    failures: nodeFailures,
  },
  tap: {
    sign: /^TAP version \d|^1\.\.\d+$/,
    summary: /^# (pass +\d|(fail|skipped|todo|cancelled) +[1-9]|\{ total)/,
    once: /^1\.\.\d+$/,
    counts: /(?:pass|fail):? +(\d+)/g,
    failures: tapFailures,
    stoppedEarly: says(/^ *Bail out!/),
  },
  mocha: {
    sign: /^ {2}\d+ passing \(/,
    summary: /^ {2}\d+ (passing|failing|pending)/,
    counts: /(\d+) (?:passing|failing)/g,
    failures: mochaFailures,
  },
  jest: {
    summary: /^Tests: +\d.*total$/,
    counts: /(\d+) (?:passed|failed)/g,
    failures: jestFailures,
    stoppedEarly: says(/^Test Suites: .* \d+ of \d+ total$/),
  },
  vitest: { summary: /^ {6}Tests {2}(\d|no tests)/, counts: /(\d+) (?:passed|failed)/g, failures: vitestFailures },
  bun: {
    sign: /^Ran \d+ tests? across \d/,
    summary: /^ *\d+ (pass|fail|skip|errors?)$/,
    counts: /(\d+) (?:pass|fail)/g,
    failures: bunFailures,
    stoppedEarly: says(/^Bailed out after/),
  },
  maven: {
    summary: /^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$/,
    counts: /run: (\d+)/g,
    skipped: /Skipped: (\d+)/g,
    failures: mavenFailures,
    stoppedEarly: says(/ \.* SKIPPED$/),
  },
  rspec: {
    summary: /^\d+ examples?, \d+ failures?/,
    counts: /(\d+) example/g,
    skipped: /(\d+) pending/g,
    failures: rspecFailures,
    stoppedEarly: says(/occurred outside of examples$/),
  },
};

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

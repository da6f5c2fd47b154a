/** A test run as a value, and what two of them say side by side. No I/O. */

export const OUTCOMES = ["passed", "failed", "skipped", "unloaded"] as const;

export interface TestCase {
  /** The folder, package, module or crate that the runner ran it in, where that is known. */
  unit?: string;
  file?: string;
  /** With its suites, as the runner prints it. */
  name: string;
  /** `unloaded` stands for a file, package or suite that failed before its tests could run. */
  outcome: (typeof OUTCOMES)[number];
  /** Its subtests that failed, where the runner does not count them as tests of their own. */
  failedSubtests?: string[];
}

/** One failure, as a test runner or a compiler reported it. */
export interface TestFailure {
  name: string;
  /** The package that it belongs to, if the text tells. */
  unit?: string;
  body: string[];
  /** False when it came from loading, compiling or setting up, and no test was run. */
  ran: boolean;
}

/** What one start of one runner gave. */
export interface Report {
  runner: string;
  tests: TestCase[];
  /** Whether the runner went through all the tests that it could load. */
  complete: boolean;
  /** What the failing tests said, if the report holds that. */
  failures?: TestFailure[];
}

export interface TestRun {
  runners: string[];
  tests: TestCase[];
  complete: boolean;
  /** Whether `tests` has every test. Most runners' text names only those that fail. */
  listsAll: boolean;
  /** How many times a runner was started. A script that ends at a failure starts fewer. */
  starts: number;
  /** How many tests passed or failed, if that is known, and how many were skipped. */
  ran?: number;
  skipped: number;
}

export const NO_TESTS: TestRun = { runners: [], tests: [], complete: false, listsAll: false, starts: 0, skipped: 0 };

export const isFailing = ({ outcome }: TestCase): boolean => outcome === "failed" || outcome === "unloaded";

/** A test's own name, without its suites and parameters: a word to look for in its file. */
export const ownNameOf = ({ name }: TestCase): string =>
  name.includes(" > ")
    ? name.replace(/.* > /, "")
    : name.replace(/(?<=::.*)\[.*|\(.*/, "").replace(/.*(::|\.)|\/.*/g, "");

/** Looks up in `other` the tests of `run`. Tests that share all of their identity are paired in order. */
export function counterparts(run: TestRun, other: TestRun): Map<TestCase, TestCase | undefined> {
  const arePlaced = [run, other].every(({ tests }) => tests.every(({ unit }) => unit !== undefined));
  const identity = ({ unit, file, name }: TestCase) => (arePlaced ? [unit, file, name].join("\0") : name);
  const waiting = Map.groupBy(other.tests.toReversed(), identity);
  return new Map(run.tests.map((test) => [test, waiting.get(identity(test))?.pop()]));
}

/** Whether a test is among those that an `unloaded` entry kept from running. */
export function standsFor(unloaded: TestCase, test: TestCase): boolean {
  if (unloaded.outcome !== "unloaded") return false;
  if (unloaded.unit !== undefined && test.unit !== undefined && unloaded.unit !== test.unit) return false;
  const place = unloaded.file ?? unloaded.name;
  return [test.file, test.name].some(
    (path = "") => path.startsWith(place) && /^($|[./: ])/.test(path.slice(place.length)),
  );
}

/** The tests that ran `before`, and are `now` skipped or gone. */
export function lostTests(before: TestRun, now: TestRun): TestCase[] {
  if (!now.listsAll) return [];
  const unloaded = now.tests.filter(({ outcome }) => outcome === "unloaded");
  return [...counterparts(before, now)].flatMap(([old, test]) => {
    if (old.outcome === "skipped" || (test && test.outcome !== "skipped")) return [];
    if (old.outcome !== "unloaded") return unloaded.some((entry) => standsFor(entry, old)) ? [] : [old];
    // Text does not always tell which file a failure to load belongs to.
    const own = now.tests.filter((test) => (old.file === undefined && !before.listsAll) || standsFor(old, test));
    return own.some(({ outcome }) => outcome !== "skipped") ? [] : [old];
  });
}

/** The tests that are `now` skipped, in a file that failed `before` without reaching them. */
export function skippedUnseen(before: TestRun, now: TestRun): TestCase[] {
  const failing = before.tests.filter(isFailing);
  const isBesideFailure = (test: TestCase) =>
    failing.some((old) => standsFor(old, test) || (!before.complete && old.file === test.file));
  return [...counterparts(now, before)].flatMap(([test, old]) =>
    before.listsAll && !old && test.outcome === "skipped" && isBesideFailure(test) ? test : [],
  );
}

/** For runs that do not name their passing tests: whether the numbers show that no test has dropped out. */
export function countsHold(before: TestRun, now: TestRun): boolean {
  if (now.ran === undefined) return false;
  const loadedSince = before.tests.some(({ outcome }) => outcome === "unloaded") ? 1 : 0;
  return now.ran >= (before.ran ?? 0) + loadedSince && now.skipped <= before.skipped;
}

/** Whether a test failed before in each subtest in which it fails now. */
const failsAs = (old: TestCase, { failedSubtests = [] }: TestCase): boolean =>
  isFailing(old) && failedSubtests.every((one) => old.failedSubtests?.includes(one));

/** Other names alone are not enough, since a subtest's name may hold what differs in every run. */
const failsInMoreSubtests = (old: TestCase, { failedSubtests = [] }: TestCase): boolean =>
  failedSubtests.length > (old.failedSubtests?.length ?? Infinity);

/**
 * The tests that fail `now` and are not known to have failed `before`. The `broken` ones passed, were skipped, or failed
 * in fewer subtests. The `revealed` ones were in a file or package that did not load, or failed in other subtests.
 * The earlier run does not name the `absent` ones.
 */
export function freshFailures(before: TestRun, now: TestRun) {
  const unloaded = before.tests.filter(({ outcome }) => outcome === "unloaded");
  const fresh: Record<"broken" | "revealed" | "absent", TestCase[]> = { broken: [], revealed: [], absent: [] };
  for (const [test, old] of counterparts(now, before)) {
    if (!isFailing(test) || (old && failsAs(old, test))) continue;
    if (old) fresh[!isFailing(old) || failsInMoreSubtests(old, test) ? "broken" : "revealed"].push(test);
    else if (test.outcome === "failed" && unloaded.some((entry) => standsFor(entry, test))) fresh.revealed.push(test);
    else fresh.absent.push(test);
  }
  return fresh;
}

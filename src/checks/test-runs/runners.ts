/**
 * The test runners whose printed output Loa reads. To add one, describe its output in `RUNNERS`, match its command in
 * `TEST_COMMAND`, and tell `commandOfProject` which files show that a project uses it.
 *
 * A new language also needs its words for a missing import or name in read.ts, and its folder of libraries in frames.ts.
 * A runner that writes a machine-readable report, as Maven and Gradle do, is read in reports/ instead.
 */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { namesIn, packageScripts, textOrEmpty } from "../project-files.ts";
import { cargoFailures, cargoStoppedEarly, cargoTests } from "./cargo.ts";
import { goFailures } from "./go.ts";
import { bunFailures, jestFailures, mochaFailures, nodeFailures, vitestFailures } from "./javascript.ts";
import { pytestFailures, unittestFailures } from "./python.ts";
import { linesAfter, sections } from "./sections.ts";
import { tapFailures } from "./tap.ts";
import type { TestCase, TestFailure } from "./test-run.ts";

interface TestRunner {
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
  failures(lines: string[]): TestFailure[];
  /** Every test, if the text names those that pass too. */
  tests?(lines: string[]): TestCase[];
  /** Whether the text shows that the runner did not get to all of its tests. */
  stoppedEarly?(lines: string[]): boolean;
}

const says = (sign: RegExp) => (lines: string[]) => lines.some((line) => sign.test(line));

export const RUNNERS: Record<string, TestRunner> = {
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

/** The commands that start a runner, each with its words joined by spaces. */
export const TEST_COMMAND = [
  /^(pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|_mocha|ava|tap|tape|jasmine|rspec|phpunit|ctest|bats|prove)( |$)/,
  /^(npm|pnpm|yarn|bun|turbo|lerna)( ((--filter|-F|-C|--dir|--prefix|--cwd|-w|--workspace|workspace) [^-\s]\S*|-\S+|run|run-script|recursive|workspaces|foreach))* (t|test(:\S+)?|jest|vitest|mocha)( |$)/,
  /^(go|cargo( \+\S+)?|deno|dotnet|mix|swift|dart|flutter|zig build|meson|bazel|composer|playwright) (test|nextest)( |$)/,
  /^(node|tsx) (\S+ )*--test( |$)/,
  /^(g?make|just|rake|mvnw?|gradlew?) (\S+ )*(\S+:)?(tests?([-_]\S+)?|check|verify|spec)( |$)/,
  /^(python[\d.]* \S*manage\.py test|((ba)?sh |python[\d.]* )?(\S*\/)?(run[-_]?)?tests?\.(sh|py))( |$)/,
];

/** The command that runs a project's tests, as its files tell. */
export function commandOfProject(root: string): string | undefined {
  const has = (...names: string[]) => names.some((name) => existsSync(join(root, name)));
  const script = packageScripts(root).test;
  if (script && !script.includes("no test specified")) {
    if (has("bun.lock", "bun.lockb")) return "bun run test";
    return has("pnpm-lock.yaml") ? "pnpm test" : has("yarn.lock") ? "yarn test" : "npm test";
  }
  if (has("go.mod")) return "go test ./...";
  if (has("Cargo.toml")) return "cargo test";
  if (has("pom.xml")) return `${has("mvnw") ? "./mvnw" : "mvn"} -B test`;
  if (has("build.gradle", "build.gradle.kts")) return `${has("gradlew") ? "./gradlew" : "gradle"} test`;
  if (has(".rspec", "spec/spec_helper.rb")) return has("Gemfile") ? "bundle exec rspec" : "rspec";
  const makefile = textOrEmpty(join(root, "GNUmakefile")) || textOrEmpty(join(root, "Makefile"));
  const target = ["test", "check"].find((name) => new RegExp(`^${name} *:(?!=)`, "m").test(makefile));
  return pythonCommand(root) ?? (target && `make ${target}`);
}

function pythonCommand(root: string): string | undefined {
  const isTest = (name: string) => /^(test.*|.*_test)\.py$/.test(name);
  const inPackages = namesIn(root)
    .filter((name) => existsSync(join(root, name, "__init__.py")))
    .flatMap((name) => [`${name}/tests`, `${name}/test`]);
  const folder = ["tests", "test", ".", ...inPackages].find((name) => namesIn(join(root, name)).some(isTest));
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map((name) => textOrEmpty(join(root, name))).join();
  const configured =
    settings.includes("pytest") || namesIn(root).some((name) => /^(pytest\.ini|conftest\.py)$/.test(name));
  const venv = [".venv", "venv", "env"].find((name) => existsSync(join(root, name, "bin/python")));
  const python = venv ? `${venv}/bin/python` : "python3";
  const installed = venv ? existsSync(join(root, venv, "bin/pytest")) : Bun.which("pytest") !== null;
  // Pytest finds tests that lie deeper, in a package's own folders.
  if (configured || (installed && (folder || venv))) return `${python} -m pytest -q`;
  if (!folder) return undefined;
  const isPackage = folder === "." || existsSync(join(root, folder, "__init__.py"));
  if (isPackage) return `${python} -m unittest`;
  // The name of a package comes from the repository, and so is never put into a command.
  return inPackages.includes(folder) ? undefined : `${python} -m unittest discover -s ${folder}`;
}

function mavenFailures(lines: string[]): TestFailure[] {
  const opening = /^(?:\[ERROR\] )?(?!\[|Tests run)(\S.*?)(?: --)? {1,2}Time elapsed: .*<<< (?:FAILURE|ERROR)!$/;
  return sections(lines, opening, /^(\[[A-Z]+\]|Results ?:|Running )/).map(({ title: [name = ""], body }) => ({
    name,
    body,
    // A class that could not be set up is named alone.
    ran: !/^[\w.]*\.[A-Z]\w*$/.test(name),
  }));
}

function rspecFailures(lines: string[]): TestFailure[] {
  const closing = /^(Finished in |Pending:|Top \d)/;
  const unloaded = sections(lines, /^An error occurred (?:while loading (\S+)\.|(in a .* hook))(?: |\.|$)/, closing);
  const failed = sections(linesAfter(lines, /^Failures:$/), /^ {2}\d+\) (.*)/, closing);
  return [
    ...unloaded.map(({ title, body }) => ({ name: title.join(""), body, ran: false })),
    ...failed.map(({ title, body }) => ({ name: title.join(""), body, ran: true })),
  ];
}

/** Sets a check up to run as in the user's shell, and reads the tests that it ran. */

import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf, orNothing, UserError } from "../../base/user-error.ts";
import { packageScripts, textOrEmpty } from "../../checks/project-files.ts";
import { mainCheckoutOf, repointed, variablesOfCopy } from "../../checks/scratch-paths.ts";
import { asksToBail, leadsToTests } from "../../checks/test-runs/command.ts";
import { readTestRun } from "../../checks/test-runs/read.ts";
import { collectReports, installHooks } from "../../checks/test-runs/reports/hooks.ts";
import { junitReports } from "../../checks/test-runs/reports/junit.ts";
import { NO_TESTS, type Report, type TestCase, type TestRun } from "../../checks/test-runs/test-run.ts";
import { childEnvironment } from "../../config/secrets.ts";
import { type TemporaryFolder, temporaryFolder } from "../../files/scratch.ts";
import { decode } from "../../files/text.ts";
import type { CommandOptions } from "../../shell/command.ts";
import type { CommandResult, CommandStart } from "../../task/events.ts";
import type { RunContext } from "../run-context.ts";
import { outputInSession } from "../session.ts";
import { fingerprintOf } from "./reuse.ts";

const JVM_BUILD = /\b(mvnw?|gradlew?)\b|BUILD (SUCCESS|FAIL)/;
/** A file's time comes from a clock that may lag by a tick. */
const CLOCK_TICK_MS = 20;

export class CheckWatch implements Disposable {
  /** The command as it is run: in a copy, paths into the project lead into the copy. */
  readonly command: string;
  readonly options: NonNullable<CommandOptions["check"]>;
  readonly #hooks?: TemporaryFolder;
  readonly #fingerprint?: string;
  readonly #since = Date.now() - CLOCK_TICK_MS;
  #reports: Report[] = [];

  /** `root` is where it runs: the project, or a copy. `only` names the tests that matter, if not all do. */
  constructor(
    readonly run: RunContext,
    { command, readsOnly }: CommandStart,
    readonly root: string,
    only?: string[],
  ) {
    const { project, task, settings } = run;
    const isCopy = root !== project.root;
    const own = childEnvironment();
    const passedOn = Object.fromEntries(settings.check_variables.map((name) => [name, process.env[name]]));
    const env = { ...passedOn, ...(isCopy && variablesOfCopy(own, project.root, root)) };
    const from = [isCopy ? project.root : [], mainCheckoutOf(project.root) ?? []].flat();
    const isProjectTests = task.tests?.includes(command) ?? false;
    const isCriterion = task.plan.criteria.some(({ check }) => check === command);
    if (task.attended && (isProjectTests || isCriterion) && !isCopy && !readsOnly)
      this.#fingerprint = fingerprintOf(root);
    const reports = isProjectTests || leadsToTests(command, root);
    // The copy is there to reach the tests that an earlier failure kept from running.
    const unchained = only ? command.replaceAll(" && ", "; ") : command;
    this.command = isCopy ? repointed(unchained, project.root, root) : command;

    // A criterion's check only has to pass. Of the project's tests, an old failure must not hide a new one.
    const keepGoing = isProjectTests && !isCriterion;
    const hookOptions = { reports, keepGoing, only, moved: from.length > 0 ? { from, to: root } : undefined };
    let hooked: Record<string, string> | undefined;
    try {
      if (!readsOnly && (reports || hookOptions.moved)) this.#hooks = temporaryFolder(project.root);
      hooked = this.#hooks && installHooks(this.#hooks.path, { ...own, ...env }, hookOptions);
    } catch (error) {
      this.#hooks?.[Symbol.dispose]();
      // Text can stand in for the reports, but nothing else leads imports to the right code.
      if (hookOptions.moved)
        throw new UserError(`Cannot set the check up: ${messageOf(error)}. Set TMPDIR to a folder with room.`);
    }
    const folder = hooked && this.#hooks?.path;
    this.options = {
      env: { ...env, ...hooked },
      folder,
      restore: (printed) => {
        if (!folder) return printed;
        const { reports, output } = collectReports(folder, root, command, printed);
        this.#reports = reports;
        return output;
      },
    };
  }

  /** What the journal keeps of the tests. Every test's outcome is too much for it, and is kept beside the output. */
  read(output: string, number: number): Pick<CommandResult, "failing" | "total" | "asserted" | "fingerprint"> {
    const { root, command } = this;
    const built = JVM_BUILD.test(`${command}\n${output}`) ? junitReports(root, output, this.#since) : [];
    const { run: tests, failing, ...counts } = readTestRun(output, [...this.#reports, ...built]);
    if (tests) {
      for (const test of tests.tests) test.name = this.run.mask(test.name.replaceAll(`${root}/`, ""));
      tests.complete &&= tests.listsAll || failing.length === 0 || !asksToBail(command, root);
      // The command has run, so its result must be recorded even on a full disk. `loadTests` makes do without the file.
      orNothing(() => writeFileSync(testsFile(this.run, number), JSON.stringify(tests), { mode: 0o600 }));
    }
    return { ...counts, failing: failing.map(this.run.mask), fingerprint: this.#fingerprint };
  }

  [Symbol.dispose](): void {
    this.#hooks?.[Symbol.dispose]();
  }
}

const testsFile = (run: RunContext, output: number) => outputInSession(run, output).replace(/\.log$/, ".tests.json");

/** Reads the tests that `CheckWatch` saved for a check. */
export function loadTests(run: RunContext, result: CommandResult): TestRun | undefined {
  const saved = orNothing((): TestRun => JSON.parse(readFileSync(testsFile(run, result.output), "utf8")));
  const tests = saved ?? testsInRecord(result);
  return tests && { ...tests, complete: tests.complete && result.ended === "exited" };
}

/** The journal has the failures and a count, which is all that an earlier release kept. */
function testsInRecord({ failing = [], total, asserted, exit }: CommandResult): TestRun | undefined {
  if (failing.length === 0 && total === undefined) return undefined;
  const tests = failing.map((name): TestCase => ({ name, outcome: asserted ? "failed" : "unloaded" }));
  return { ...NO_TESTS, tests, complete: exit === 0, ran: total };
}

/** All that a check printed. */
export const outputOf = (run: RunContext, { output }: CommandResult): string =>
  decode(readFileSync(outputInSession(run, output)));

const FILES_READ = 20;

/** Tells a person when a check may fail only because Loa withholds a secret variable from it. */
export function warnOfWithheld(run: RunContext, { command, output, digest }: CommandResult): void {
  const { project, task, settings } = run;
  const given = new Set([...Object.keys(childEnvironment()), ...settings.check_variables]);
  const withheld = Object.keys(process.env).filter((name) => !given.has(name) && !name.startsWith("LOA_"));
  if (withheld.length === 0) return;

  // A check may fail without naming what it missed, so its scripts and the files in its trace are read too.
  const called = `${command} ${packageScripts(project.root)[command.split(" ").at(-1) ?? ""] ?? ""}`;
  const paths = [...new Set(`${called} ${digest}`.match(/[\w./-]+\.[a-z]+\b|\.\/[\w/-]+/g))].slice(0, FILES_READ);
  const files = [...paths, ...(/\bmake\b/.test(called) ? ["Makefile"] : [])].map((path) => resolve(project.root, path));
  const text = [called, ...[project.outputFile(task.id, output), ...files].map(textOrEmpty)].join("\n");
  // Libraries for settings often give a variable's name in small letters.
  const isNamed = (name: string) =>
    new RegExp(`\\b${RegExp.escape(name)}\\b`, name.includes("_") ? "i" : "").test(text);
  const wanted = withheld.filter(isNamed).sort();
  if (wanted.length === 0) return;
  run.warnOnce(
    `\`${command}\` fails, and may need ${wanted.join(", ")}, which Loa withholds as secret. To pass it on, add it to the setting check_variables: --check-variables ${wanted.join(",")}`,
  );
}

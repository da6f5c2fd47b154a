/** Sets a check up to run as in the user's shell, and reads the tests that it ran. */

import { readFileSync, writeFileSync } from "node:fs";
import { messageOf, UserError } from "../../base/user-error.ts";
import { mainCheckoutOf, repointed, variablesOfCopy } from "../../checks/scratch-paths.ts";
import { asksToBail, leadsToTests } from "../../checks/test-runs/command.ts";
import { readTestRun } from "../../checks/test-runs/read.ts";
import { collectReports, installHooks } from "../../checks/test-runs/reports/hooks.ts";
import { junitReports } from "../../checks/test-runs/reports/junit.ts";
import type { Report, TestRun } from "../../checks/test-runs/test-run.ts";
import { childEnvironment } from "../../config/secrets.ts";
import { type TemporaryFolder, temporaryFolder } from "../../files/scratch.ts";
import { decode } from "../../files/text.ts";
import type { CommandOptions } from "../../shell/command.ts";
import type { CommandResult, CommandStart } from "../../task/events.ts";
import type { RunContext } from "../run-context.ts";

const JVM_BUILD = /\b(mvnw?|gradlew?)\b|BUILD (SUCCESS|FAIL)/;
/** A file's time comes from a clock that may lag by a tick. */
const CLOCK_TICK_MS = 20;

export class CheckWatch implements Disposable {
  /** The command as it is run: in a copy, paths into the project lead into the copy. */
  readonly command: string;
  readonly options: NonNullable<CommandOptions["check"]>;
  readonly #hooks?: TemporaryFolder;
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
    const reports = isProjectTests || leadsToTests(command, root);
    // The copy is there to reach the tests that an earlier failure kept from running.
    const unchained = only ? command.replaceAll(" && ", "; ") : command;
    this.command = isCopy ? repointed(unchained, project.root, root) : command;

    // A criterion's check only has to pass. Of the project's tests, an old failure must not hide a new one.
    const keepGoing = isProjectTests && !task.plan.criteria.some(({ check }) => check === command);
    const wishes = { reports, keepGoing, only, moved: from.length > 0 ? { from, to: root } : undefined };
    let hooked: Record<string, string> | undefined;
    try {
      if (!readsOnly && (reports || wishes.moved)) this.#hooks = temporaryFolder(project.root);
      hooked = this.#hooks && installHooks(this.#hooks.path, { ...own, ...env }, wishes);
    } catch (error) {
      this.#hooks?.[Symbol.dispose]();
      // Text can stand in for the reports, but nothing else leads imports to the right code.
      if (wishes.moved)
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
  read(output: string, number: number): Pick<CommandResult, "failing" | "total" | "asserted"> {
    const { root, command } = this;
    const built = JVM_BUILD.test(`${command}\n${output}`) ? junitReports(root, output, this.#since) : [];
    const { run: tests, failing, ...counts } = readTestRun(output, [...this.#reports, ...built]);
    const lasting = (name: string) => this.run.mask(name.replaceAll(`${root}/`, ""));
    if (tests) {
      for (const test of tests.tests) test.name = lasting(test.name);
      tests.complete &&= tests.listsAll || failing.length === 0 || !asksToBail(command, root);
      try {
        writeFileSync(testsFile(this.run, number), JSON.stringify(tests), { mode: 0o600 });
      } catch {
        // The command has run, so its result must be recorded even on a full disk. `testsOf` makes do without.
      }
    }
    return { ...counts, failing: failing.map(this.run.mask) };
  }

  [Symbol.dispose](): void {
    this.#hooks?.[Symbol.dispose]();
  }
}

const testsFile = ({ project, task }: RunContext, output: number) =>
  project.outputFile(task.id, output).replace(/\.log$/, ".tests.json");

/** The tests that a check ran. Undefined if it started no runner that Loa can read. */
export function testsOf(run: RunContext, result: CommandResult | undefined): TestRun | undefined {
  if (!result) return undefined;
  let tests: TestRun;
  try {
    tests = JSON.parse(readFileSync(testsFile(run, result.output), "utf8"));
  } catch {
    // An earlier release recorded only the failures and a count.
    const { failing = [], total, asserted } = result;
    if (failing.length === 0 && total === undefined) return undefined;
    const named = failing.map((name) => ({ name, outcome: asserted ? ("failed" as const) : ("unloaded" as const) }));
    tests = {
      runners: [],
      tests: named,
      complete: result.exit === 0,
      listsAll: false,
      starts: 0,
      ran: total,
      skipped: 0,
    };
  }
  return { ...tests, complete: tests.complete && result.ended === "exited" };
}

/** All that a check printed. */
export const outputOf = ({ project, task }: RunContext, { output }: CommandResult): string =>
  decode(readFileSync(project.outputFile(task.id, output)));

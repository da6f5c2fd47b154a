/** What the checks said before the work. Only against that does a passing check prove anything. */

import { asUserError } from "../../base/user-error.ts";
import { detectTestCommand } from "../../checks/test-runs/command.ts";
import type { TestRun } from "../../checks/test-runs/test-run.ts";
import { type Block, textOf } from "../../context/blocks.ts";
import { type Budget, clip, shareOf } from "../../context/budget.ts";
import { isGenerated } from "../../files/rebuildable.ts";
import { hasWork, netChanges } from "../../task/changes.ts";
import { describeResult, hasFailed, passed } from "../../task/commands.ts";
import type { CommandResult, CommandStart, TaskEvent } from "../../task/events.ts";
import type { ChangeSet, StepState, Task } from "../../task/state.ts";
import { permitCheck } from "../approvals.ts";
import type { Effects, ExecuteOptions } from "../effects.ts";
import { type FaultTests, faultTestsOf } from "../evaluation/fault-tests.ts";
import type { RunContext } from "../run-context.ts";
import { stillPassing } from "./reuse.ts";
import { CheckWatch, loadTests, warnOfWithheld } from "./watch.ts";

/** About as long as a local model takes over one turn. */
export const QUICK_TESTS_MS = 20_000;

/** The commands of the final audit. */
export const auditCommands = ({ plan, tests = [] }: Pick<Task, "plan" | "tests">): string[] => [
  ...new Set([...plan.criteria.flatMap(({ check }) => check ?? []), ...tests]),
];

/** The baselines of the tests that also run after this step: quick ones that passed, in a plan that the model wrote. */
export function earlyTests(
  { tests = [], baselines, planIsPersons }: Task,
  { kind, spec, parent }: StepState,
): CommandResult[] {
  if (kind !== "work" || spec.check || parent !== undefined || planIsPersons) return [];
  return tests
    .flatMap((command) => baselines.get(command) ?? [])
    .filter((result) => passed(result) && result.ms < QUICK_TESTS_MS);
}

/** A step's check as the plan has it, which is what a person approves: with `{file}`, for all files at once. */
export const checkAsWritten = (task: Task, step: StepState): string =>
  (step.parent === undefined ? step : task.steps.get(step.parent))?.spec.check ?? "";

const keyOf = ({ step, command }: Pick<CommandStart, "step" | "command">) => `${step ?? ""}\n${command}`;

/** Runs the checks, and owns the baselines until they are on the record. */
export class Checks {
  /** Baselines under way, by step and command. */
  readonly #baselines = new Map<string, Promise<CommandResult>>();
  /** By the number of the baseline's output. */
  readonly #faultTests = new Map<number, Promise<FaultTests>>();
  readonly #tests = new WeakMap<CommandResult, TestRun | undefined>();

  constructor(
    private readonly run: RunContext,
    private readonly effects: Effects,
  ) {}

  /** Runs a check on the work as it stands. Throws if the run was stopped meanwhile. */
  async check(step: string | undefined, command: string): Promise<CommandResult> {
    const result = await this.#execute({ step, command, purpose: "check" });
    this.run.signal.throwIfAborted();
    return result;
  }

  /** The tests that a check ran. Undefined if it started no runner that Loa can read. */
  testsOf(result: CommandResult | undefined): TestRun | undefined {
    return result && this.#tests.getOrInsertComputed(result, () => loadTests(this.run, result));
  }

  /** `only` names the tests that matter, if not all do. */
  async #execute(start: CommandStart, options?: ExecuteOptions, only?: string[]) {
    const result = await this.effects.execute(start, {
      ...options,
      ...(this.run.task.readOnly && { confine: "read-only" }),
      watch: (start, root) => new CheckWatch(this.run, start, root, only),
    });
    if (hasFailed(result)) warnOfWithheld(this.run, result);
    return result;
  }

  /**
   * Queues the baselines that are still missing, and returns them. Edits wait in the same queue, so none lands first.
   * One that needs approval is left out unless `mayAsk`. That is set with the first effect, since a question needs no tests.
   */
  async startBaselines(step: StepState, { mayAsk }: { mayAsk: boolean }) {
    const { task } = this.run;
    await chooseTests(this.run, mayAsk);
    const { id, check } = step.spec;
    const own = check && !step.baseline && !hasWork(step.changeSets) ? [{ step: id, command: check }] : [];
    const missing = hasWork(task.changeSets)
      ? []
      : auditCommands(task).filter((command) => !task.baselines.has(command));
    const wanted: Pick<CommandStart, "step" | "command">[] = [
      ...missing.filter((command) => command !== own[0]?.command).map((command) => ({ command })),
      ...own,
    ];

    const started: Promise<CommandResult>[] = [];
    for (const start of wanted) {
      const written = start.step ? checkAsWritten(task, step) : start.command;
      if (!(await permitCheck(this.run, written, mayAsk))) continue;
      const key = keyOf(start);
      const result = this.#baselines.get(key) ?? this.#execute({ ...start, purpose: "baseline" });
      this.#baselines.set(key, result);
      result.then(
        () => this.#baselines.delete(key),
        (error) => this.run.endWith(error),
      );
      started.push(result);
    }
    return started;
  }

  /** A command's result on the code as the task found it. One that was named late runs in a copy of that code. */
  async baselineOf(command: string): Promise<CommandResult | undefined> {
    const known = this.run.task.baselines.get(command) ?? this.#baselines.get(keyOf({ command }));
    return known ?? this.onOldCode({ command, purpose: "baseline" }, this.run.task.changeSets);
  }

  /** Runs a command in a copy of the project from which these changes, but for those to `keep`, are taken back. */
  async onOldCode(start: CommandStart, changeSets: ChangeSet[], keep: string[] = [], only?: string[]) {
    const undone = netChanges(changeSets).filter(({ path }) => !keep.includes(path));
    const copyWith = new Map(undone.map(({ path, before }) => [path, before]));
    // What the task's commands built is the new code too. No checkpoint holds its past, so every copy goes without it.
    for (const { by, uncovered } of this.run.task.changeSets)
      for (const path of by === "command" ? uncovered : []) if (isGenerated(path)) copyWith.set(path, null);
    return this.#execute(start, { copyWith }, only).catch((error) => {
      const text = `\`${start.command}\` was not tried on the old code: ${asUserError(error).message}`;
      return void this.run.log.record({ type: "warned", text });
    });
  }

  faultTestsOf(baseline: CommandResult): Promise<FaultTests> {
    const find = () => this.run.project.memory.withIndex((index) => faultTestsOf(this.run, index, baseline));
    return this.#faultTests.getOrInsertComputed(baseline.output, find);
  }
}

/** The project's tests: those in the settings or, with no `--check`, the ones that Loa finds. */
async function chooseTests(run: RunContext, mayAsk: boolean): Promise<void> {
  const { task, settings, project } = run;
  if (task.tests) return;
  let commands = task.readOnly ? [] : settings.checks;
  const found =
    !task.readOnly &&
    commands.length + task.checks.length === 0 &&
    (detectTestCommand(project.root, task.request) ?? testsOfSession(run));
  const plain = (command = "") => command.replace(/^\S*python[\d.]* -m /, "");
  // A criterion may spell the same tests another way, and they need not run twice.
  if (found && !task.plan.criteria.some(({ check }) => check !== found && plain(check) === plain(found))) {
    const isAllowed = await permitCheck(run, found, mayAsk);
    if (isAllowed === undefined) return;
    commands = isAllowed ? [found] : [];
  }
  const reused = hasWork(task.changeSets) ? [] : stillPassing(run, auditCommands({ ...task, tests: commands }));
  const chosen = { type: "tests_chosen", commands, ...(reused.length > 0 && { reused }) } as const;
  run.log.decide(({ tests }) => (tests ? [] : [chosen]));
}

/** The test command that the session used last, which the person may have quoted or the model named. */
function testsOfSession({ project, task }: RunContext): string | undefined {
  return task.earlier
    .flatMap(({ task: id }) => project.journal.ofType<TaskEvent & { type: "tests_chosen" }>("tests_chosen", id))
    .findLast(({ commands }) => commands.length > 0)?.commands[0];
}

const DURATION = /[\d.]+ ?m?s\b|duration_ms:? [\d.]+/g;
const withoutDurations = (text: string) => text.replace(DURATION, "");
/** A shorter output costs no more than a reference to it, and may stand in a conversation by chance. */
const LEAST_REFERRED_CHARS = 80;

/** Whether two runs ended alike and printed the same, but for how long they took. */
export const isSameOutput = (a: CommandResult, b: CommandResult): boolean =>
  a.exit === b.exit && withoutDurations(a.digest) === withoutDurations(b.digest);

/** Two commands may run the same tests, and print their failures in another form. */
const isSameFailure = (a: CommandResult, b: CommandResult): boolean =>
  isSameOutput(a, b) || (Boolean(a.failing?.length) && Bun.deepEquals(a.failing, b.failing));

/**
 * What the baselines that matter to a step have said, less those that the model was `told` before. A failure that the
 * earlier `conversation` shows is not quoted again.
 */
export function baselineNews(
  { task }: RunContext,
  step: StepState,
  budget: Budget,
  told: Set<string>,
  conversation: Block[] = [],
) {
  const own =
    step.kind === "work"
      ? [step.baseline, ...earlyTests(task, step)]
      : auditCommands(task).map((command) => task.baselines.get(command));
  const results = own.flatMap((result) => (result && !told.has(result.command) ? [result] : []));
  // A step that mends finished work is told how the checks fail now.
  const isOutdated = step.kind === "whole" && step.spec.goal !== task.request;
  const failed = isOutdated ? [] : results.filter((result) => !passed(result));
  const twinOf = (result: CommandResult) => failed.find((other) => isSameFailure(other, result));
  const failures = failed.filter((result) => twinOf(result) === result);
  const lines = results.map((result) => {
    const runs = `Loa runs \`${result.command}\` when you finish`;
    if (step.kind === "work" && result !== step.baseline) return `${runs}, and shows you any new failure.`;
    const intro = `${runs}. Before ${step.kind === "work" ? "this step" : "any change"} it`;
    if (passed(result)) return `${intro} passed.`;
    const twin = twinOf(result);
    if (twin !== result) return `${intro} failed${twin ? " in the same way" : ""}.`;
    const room = shareOf(budget, "baselineFailures") / failures.length;
    const output = clip(describeResult(result), room);
    // The footer holds the output's number, which is new each time.
    const digest = withoutDurations(output.split("\n").slice(0, -1).join("\n"));
    const isShown = (block: Block) => withoutDurations(textOf(block)).includes(digest);
    if (digest.length >= LEAST_REFERRED_CHARS && conversation.some(isShown)) return `${intro} failed as shown above.`;
    return `${intro} failed:\n${output}`;
  });
  const failure = failures.map(({ digest }) => digest).join("\n") || undefined;
  return { text: lines.join("\n"), told: results.map(({ command }) => command), failure };
}

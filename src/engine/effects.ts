/** Every change to the project goes through here: the intent is recorded, then it happens, then its result is. */
import { mkdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { CommandResult, CommandStart, TaskEvent } from "../task/events.ts";
import { checksOf, covers } from "../task/plan.ts";
import type { Task } from "../task/state.ts";
import { dropBytecode } from "../workspace/bytecode.ts";
import type { Found } from "../workspace/checkpoints.ts";
import type { Confinement } from "../workspace/confine.ts";
import { digestOutput } from "../workspace/digest.ts";
import { runCommand } from "../workspace/process.ts";
import { scratchCopy } from "../workspace/scratch.ts";
import { readTestOutput } from "../workspace/test-output.ts";
import type { Change, FileState } from "../workspace/types.ts";
import type { Project } from "./project.ts";
import type { Run } from "./run.ts";
import type { TaskLog } from "./task-log.ts";

const DIGEST_CHARS = 3000;

export interface ExecuteOptions {
  timeoutSeconds?: number;
  maxChars?: number;
  confine?: Confinement;
  /** Run in a copy of the project, in which these paths are in these states. */
  copyWith?: Map<string, FileState>;
}

/** Runs a command that is approved already, and records what it changed. */
export function execute(run: Run, given: CommandStart, options: ExecuteOptions = {}): Promise<CommandResult> {
  const { project, log, task, settings, signal } = run;
  const { maxChars = DIGEST_CHARS, timeoutSeconds = settings.command_timeout_seconds, copyWith } = options;
  const start = { ...given, ...(copyWith && { scratch: true }) };
  return run.exclusively(async () => {
    signal.throwIfAborted();
    await project.checkpoints.scan();
    using copy = copyWith && (await scratchCopy(project.root, project.checkpoints, copyWith));
    const root = copy?.path ?? project.root;
    log.intend({ type: "command_started", ...start });
    const logFile = project.outputFile(task.id, task.commands);
    mkdirSync(dirname(logFile), { recursive: true });
    const confine = options.confine ?? (settings.sandbox ? "project" : undefined);
    const jobs = start.purpose === "call" ? run.jobs : undefined;
    const ran = await runCommand(start.command, {
      cwd: root,
      timeoutSeconds,
      signal,
      logFile,
      confine,
      jobs,
      mask: run.mask,
    });

    const { exit, ended, ms, job, output } = ran;
    const digest = digestOutput(output, { passed: exit === 0, maxChars, root }).trimEnd();
    const partial = digest.length < output.trimEnd().length * 0.9;
    const tests = start.purpose === "call" ? undefined : readTestOutput(output);
    const result = { ...start, exit, ended, ms, job, output: task.commands, digest, partial, ...tests };
    await project.checkpoints.scan((found) => {
      dropBytecode(
        project.root,
        found.changes.map(({ path }) => path),
      );
      log.record(commandEnded(task, result, found, output));
    });
    return result;
  });
}

function commandEnded(task: Task, result: CommandResult, { changes, uncovered }: Found, output: string): TaskEvent {
  const isCheck = [...checksOf(task.plan), ...(task.tests ?? [])].includes(result.command.trim());
  const named = namesIn(`${result.command}\n${output.slice(0, 200_000)}`, result.command);
  const loose = changes.map(({ path }) => path).filter((path) => !named(path));
  return { type: "command_ended", result, changes, loose, uncovered, byProduct: result.purpose !== "call" || isCheck };
}

/** Whether a command or its output names a path. That is all that ties a change to it, rather than to a person. */
function namesIn(text: string, command: string): (path: string) => boolean {
  const wordsOf = (text: string) => text.split(/[\s"'`;|&<>()=:,]+/).filter((word) => /\w/.test(word));
  const names = new Set(wordsOf(text).map((word) => basename(word)));
  const places = [...new Set(wordsOf(command))].filter((word) => /[*/]/.test(word)).slice(0, 50);
  return (path) => names.has(basename(path)) || command.includes(path) || places.some((place) => covers(place, path));
}

/** Records the intent of these changes and makes them. Returns the paths that someone else had changed first. */
export function applyChanges(project: Project, log: TaskLog, intent: TaskEvent & { changes: Change[] }): string[] {
  log.intend(intent);
  return finishChanges(project, log, intent.changes);
}

function finishChanges(project: Project, log: TaskLog, changes: Change[]): string[] {
  const { skipped } = project.checkpoints.apply(changes);
  dropBytecode(
    project.root,
    changes.map(({ path }) => path),
  );
  log.record({ type: "applied", skipped });
  return skipped;
}

/** After a crash: file changes are completed, and a command is closed with what it did. It is never run again. */
export async function settleEffect(project: Project, log: TaskLog): Promise<void> {
  const { inDoubt, commands } = log.task;
  if (!inDoubt) return;
  if ("changes" in inDoubt) return void finishChanges(project, log, inDoubt.changes);
  const result: CommandResult = {
    ...inDoubt.command,
    exit: null,
    ended: "interrupted",
    ms: 0,
    output: commands,
    digest: "",
  };
  const named = namesIn(result.command, result.command);
  await project.checkpoints.scan(({ changes, uncovered }) => {
    // Any time may have passed, so what the command does not name counts as a person's work, and undo leaves it.
    const unsure = changes.map(({ path }) => path).filter((path) => !named(path));
    const found = { changes: changes.filter(({ path }) => named(path)), uncovered: [...uncovered, ...unsure] };
    log.record(commandEnded(log.task, result, found, ""));
  });
}

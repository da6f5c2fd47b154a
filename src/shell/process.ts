import { existsSync } from "node:fs";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/user-error.ts";
import { type CommandOptions, ShellCommand, saveLog } from "./command.ts";
import type { Jobs } from "./jobs.ts";

interface RunOptions extends CommandOptions {
  timeoutSeconds: number;
  signal: AbortSignal;
  /** Takes over what the command leaves running. Without it, that is killed. */
  jobs?: Jobs;
}

export interface ProcessResult {
  /** Null unless it `exited`. Death by a signal is 128 plus the signal's number, as in a shell. */
  exit: number | null;
  ended: "exited" | "timeout" | "stopped" | "unstartable";
  output: string;
  ms: number;
  /** The id of the job that holds what the command left running. */
  job?: string;
}

/** How long a command may tidy up between SIGTERM and SIGKILL. Git, for one, removes its lock files. */
const TIDY_MS = 1000;
/** How long a process may be slow to end before it counts as left running. */
const LINGER_MS = 60;
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Runs a shell command with no terminal and no input, and returns when the shell exits.
 *
 *     const { exit, output } = await runCommand("npm test", { cwd, timeoutSeconds: 600, signal, logFile });
 */
export async function runCommand(text: string, options: RunOptions): Promise<ProcessResult> {
  const start = performance.now();
  const ms = () => Math.round(performance.now() - start);
  const notRun = (ended: "stopped" | "unstartable", why: string): ProcessResult => ({
    exit: null,
    ended,
    output: saveLog(why, options),
    ms: ms(),
  });
  if (options.signal.aborted) return notRun("stopped", "");
  if (!existsSync(options.cwd)) return notRun("unstartable", `The folder ${options.cwd} does not exist.`);
  let command: ShellCommand;
  try {
    command = new ShellCommand(text, options);
  } catch (error) {
    return notRun("unstartable", `The command could not start: ${messageOf(error)}`);
  }

  const { shell, tree } = command;
  const exited = await within(options.timeoutSeconds * 1000, shell.exited, options.signal);
  const ended = exited ? "exited" : options.signal.aborted ? "stopped" : "timeout";
  if (!exited) tree.interrupt();
  // Waiting also lets a filter such as `> >(tee log)` pass on the last of the output.
  const isOver = await tree.endsWithin(exited ? LINGER_MS : TIDY_MS);
  const job = exited && !isOver ? options.jobs?.adopt(command) : undefined;
  if (!job) tree.end();
  const exit = exited ? (shell.exitCode ?? 128 + constants.signals[shell.signalCode as NodeJS.Signals]) : null;
  return { exit, ended, output: command.read(), ms: ms(), ...(job && { job }) };
}

/** Whether `work` ends in time, and before the signal. */
function within(ms: number, work: Promise<unknown>, signal: AbortSignal): Promise<boolean> {
  const timer = new AbortController();
  const late = sleep(Math.min(ms, MAX_TIMER_MS), false, { signal: AbortSignal.any([signal, timer.signal]) });
  return Promise.race([work.then(() => true), late.catch(() => false)]).finally(() => timer.abort());
}

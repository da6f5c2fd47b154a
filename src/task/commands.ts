/** How a command's result reads. */
import type { CommandResult } from "./events.ts";

export const passed = ({ ended, exit }: CommandResult): boolean => ended === "exited" && exit === 0;

/** The shell's codes for a command that is missing or cannot be run. */
export const NOT_STARTED = [126, 127];

/** Whether it ran to its end and reported a failure. One that timed out or could not start has neither passed nor failed. */
export const hasFailed = (result?: CommandResult): result is CommandResult =>
  result?.ended === "exited" && result.exit !== 0 && !NOT_STARTED.includes(result.exit ?? 0);

/** The same for failures that differ only in timings, addresses and line numbers. */
export const signatureOf = ({ command, digest }: CommandResult): string =>
  command + digest.replace(/\d+\.\d+|\d+ ?ms|0x[\da-f]+|:\d+|line \d+/g, "");

export function endingOf({ ended, exit, ms }: CommandResult): string {
  return {
    exited: exit === null ? "killed by a signal" : `exit ${exit}`,
    timeout: `timed out after ${Math.round(ms / 1000)} s`,
    stopped: "stopped by the user, outcome unknown",
    unstartable: "could not start",
    interrupted: "interrupted, outcome unknown; look at what it did before you run it again",
  }[ended];
}

/** The line that follows a command's output. `whole` says where to find all of an output that was shortened. */
export const footerOf = (result: CommandResult, whole = `read_output ${result.output}`): string =>
  `[${endingOf(result)}${result.partial ? `; whole output: ${whole}` : ""}]`;

/** A command's output and its end, as the model reads them. */
export const describeResult = (result: CommandResult): string => `${result.digest}\n${footerOf(result)}`.trimStart();

/** How a command's result reads. */
import type { CommandResult } from "./events.ts";

export const passed = ({ ended, exit }: CommandResult): boolean => ended === "exited" && exit === 0;

export function endingOf({ ended, exit, ms }: CommandResult): string {
  return {
    exited: exit === null ? "killed by a signal" : `exit ${exit}`,
    timeout: `timed out after ${Math.round(ms / 1000)} s`,
    stopped: "stopped by the user, outcome unknown",
    unstartable: "could not start",
    interrupted: "interrupted, outcome unknown; look at what it did before you run it again",
  }[ended];
}

/** A command's output and its end, as the model reads them. */
export function describeResult(result: CommandResult): string {
  const rest = result.partial ? `; whole output: read_output ${result.output}` : "";
  return `${result.digest}\n[${endingOf(result)}${rest}]`.trimStart();
}

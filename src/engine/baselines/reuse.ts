/**
 * In a conversation, one turn ends with the checks and the next would begin with them, on the same files. So a check
 * that has just passed serves as the next baseline. A failure never does: it could prove work that mended nothing.
 */
import { scanFiles } from "../../files/scan.ts";
import { passed } from "../../task/commands.ts";
import type { CommandResult, TaskEvent } from "../../task/events.ts";
import type { RunContext } from "../run-context.ts";
import { outputInSession } from "../session.ts";

/** What no file shows, such as a database or an installed package, changes too in time. */
const FRESH_MS = 30 * 60_000;

/** Differs once a file that is not ignored has been written, added or removed. */
export function fingerprintOf(root: string): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const { path, size, ctimeMs } of scanFiles(root)) hasher.update(`${path}\0${size}\0${ctimeMs}\0`);
  return hasher.digest("hex");
}

/** The session's last run of each of these commands, if it passed on the files as they are now. */
export function stillPassing(run: RunContext, commands: string[]): CommandResult[] {
  const { project, log } = run;
  const runs = log
    .syncSession()
    .flatMap(({ id }) => project.journal.ofType<TaskEvent & { type: "command_ended" }>("command_ended", id))
    .sort((a, b) => a.time - b.time);
  const passes = commands.flatMap((command) => {
    const last = runs.findLast(({ result }) => result.command === command && !result.scratch);
    if (!last || Date.now() - last.time > FRESH_MS) return [];
    const { step: _, ...result } = last.result;
    // A task that was resumed after its follow-up has outputs whose numbers now mean others.
    const isFound = outputInSession(run, result.output) === project.outputFile(last.stream, result.output);
    return isFound && result.fingerprint && passed(result) && !result.failing?.length ? result : [];
  });
  const now = passes.length > 0 && fingerprintOf(project.root);
  return passes.filter(({ fingerprint }) => fingerprint === now);
}

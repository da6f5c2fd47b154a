/** Judges a shell command before it runs, from its text and the files that it names. */

import { closestWith, isInside } from "../files/paths.ts";
import { MAX_CHECKPOINTED_BYTES } from "../files/rescan.ts";
import { parsePlain } from "../syntax/command.ts";
import { lossOf } from "./destructive.ts";
import { realPath, UNKNOWN } from "./paths.ts";
import { readingOf } from "./readers.ts";
import { rulesFor } from "./rules.ts";
import { type ProgramRun, runsOf } from "./runs.ts";
import { filesBelow, firstSecretOf } from "./secrets.ts";
import { type Holdings, unsavedLoss } from "./unsaved-loss.ts";

interface CommandRisk {
  /** It is sure to do nothing but read files of the project that are not secret. */
  readOnly: boolean;
  /** A sentence on what would be lost that undo cannot bring back. */
  destructive?: string;
  /** The secret file that it names, or that a recursive search would print. */
  secret?: string;
  /** What "Always allow" would save; empty if the command cannot be saved safely. */
  rules: string[];
}

export function assessCommand(
  command: string,
  projectRoot: string,
  holdings: Holdings = { maxBytes: MAX_CHECKPOINTED_BYTES },
): CommandRisk {
  const root = realPath(process.cwd(), projectRoot);
  const runs = runsOf(command, root);
  const destructive =
    runs
      .values()
      .map((run) => lossOf(run, runs, root))
      .find(Boolean) ?? unsavedLoss(runs, root, holdings);
  const secret = firstSecretOf(runs, root);
  if (destructive || secret)
    return { readOnly: false, ...(destructive && { destructive }), ...(secret && { secret }), rules: [] };
  return {
    readOnly: startsByBareNames(command) && runs.every((run) => onlyReads(run, root)),
    rules: rulesFor(command),
  };
}

/** `./ls` and `PATH=. ls` run a program of the project's, whatever its name. */
const startsByBareNames = (command: string) =>
  parsePlain(command)?.every(({ words }) => /^[a-z\d]+$/.test(words[0]?.text ?? "")) ?? false;

function onlyReads({ program, args, cwd, reads, writes, matched }: ProgramRun, root: string): boolean {
  const reading = readingOf(program, args);
  if (!reading || writes.some((path) => path !== "/dev/null")) return false;
  if ([cwd, ...reads, ...matched, ...(program === "echo" ? [] : args)].some((word) => word.includes(UNKNOWN)))
    return false;
  // A file named like an option becomes one when a glob puts it on the command line.
  if (matched.some((path) => path.startsWith("./-"))) return false;
  const paths = [".", ...reading.paths, ...reads, ...matched].filter((path) => path !== "/dev/null");
  if (!paths.every((path) => isInside(root, realPath(cwd, path)))) return false;
  // A project can bring a bare repository along, and git would run the programs that its config names.
  const bare = program === "git" && closestWith(cwd, "HEAD");
  if (bare && isInside(root, bare)) return false;
  const below = reading.recursion && filesBelow(cwd, reading.paths, reading.recursion);
  return !below || (below.complete && below.files.every((path) => isInside(root, path)));
}

/** Whether a command is certain to change nothing, so that it needs no checkpoint and no turn. */
export function surelyOnlyReads(command: string, root: string): boolean {
  const plain = command.replace(/^\s*! /, "");
  return parsePlain(plain) !== undefined && assessCommand(plain, root).readOnly;
}

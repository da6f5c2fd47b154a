/** Says what a run would lose that undo cannot bring back. It guards against accidents; it is not a sandbox. */

import { isAbsolute, relative } from "node:path";
import { isInside, REPOSITORY_FOLDERS } from "../files/paths.ts";
import { parseOptions } from "../syntax/shell-options.ts";
import { isScratch, ownPath, realPath, UNKNOWN } from "./paths.ts";
import { type ProgramRun, UNPARSED_PROGRAM } from "./runs.ts";
import { changesOf } from "./touches.ts";
import { versionControlLoss } from "./version-control.ts";
import { FOUND } from "./wrappers.ts";

const BY_NAME = "It kills processes by name or port, which can hit other programs. Stop your own job by its id.";
const ALWAYS: [program: RegExp, loss: string][] = [
  [/^(sudo|doas|su|pkexec)$/, "It runs with another user's rights, where undo does not reach."],
  [/^(pkill|killall5?|skill|kill-port)$/, BY_NAME],
  [/^(mkfs(\..+)?|mke2fs|mkswap|wipefs|blkdiscard|[sc]?fdisk|parted)$/, "It can erase a disk."],
  [/^(shutdown|reboot|poweroff|halt)$/, "It stops the machine, and all unsaved work with it."],
];
const FINDS_PROCESSES = /^(pgrep|pidof|ps|lsof|fuser|ss|netstat)$/;
const HARMLESS_DEVICE = /^\/dev\/(null|zero|stdout|stderr|tty|fd\/\d+)$/;

const isGuarded = (path: string) =>
  /^\.loa(\/|$|\.json$)/.test(path) || path.split("/").some((name) => REPOSITORY_FOLDERS.includes(name));

/** `all` are the runs of the whole command, this one among them. */
export function lossOf(run: ProgramRun, all: ProgramRun[], root: string): string | undefined {
  const { program, args } = run;
  if (program === UNPARSED_PROGRAM) return "It is too long or too deeply nested to tell what it would do.";
  const killsByName =
    (program === "kill" &&
      args.some((arg) => arg.includes(UNKNOWN)) &&
      all.some((other) => FINDS_PROCESSES.test(other.program))) ||
    (program === "fuser" && parseOptions(args).has("-k --kill"));
  if (killsByName) return BY_NAME;
  if (program === "kill" && args.slice(1).includes("-1")) return "It kills every process of this user.";
  const always = ALWAYS.find(([pattern]) => pattern.test(program))?.[1];
  return always ?? versionControlLoss(run, root) ?? fileLoss(run, root);
}

function fileLoss(run: ProgramRun, root: string): string | undefined {
  const { removes = [], writes = [], recursive } = changesOf(run);
  const isKnown = (word: string) => !word.startsWith(UNKNOWN) && (isAbsolute(word) || !run.cwd.includes(UNKNOWN));
  if (recursive && !removes.every(isKnown))
    return "It removes folders that are known only once it runs. Name them outright.";

  function beyondUndo(verb: string, word: string, path: string): string | undefined {
    const shown = (isInside(root, path) ? relative(root, path) : path).replaceAll(UNKNOWN, "…").replace(FOUND, "…");
    if (isInside(root, path)) return isGuarded(shown) ? `It ${verb} ${shown}, which undo cannot restore.` : undefined;
    // From a project that itself lives in /tmp, `../other` is a neighbour, not a scratch file.
    const climbsOut = run.cwd === root && /^(\.\/)?\.\./.test(word);
    if (HARMLESS_DEVICE.test(path) || (isScratch(path, root) && !climbsOut)) return undefined;
    return `It ${verb} ${shown}, outside the project, where undo does not reach.`;
  }

  for (const word of removes.filter((word) => word !== "" && isKnown(word))) {
    const path = ownPath(run.cwd, word);
    if (isInside(path, root)) return `It removes the whole project${path === root ? "" : `, with all of ${path}`}.`;
    const loss = beyondUndo("removes", word, path);
    if (loss) return loss;
  }
  return [...writes, ...run.writes]
    .filter(isKnown)
    .map((word) => beyondUndo("writes to", word, realPath(run.cwd, word)))
    .find(Boolean);
}

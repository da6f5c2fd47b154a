/** Says what a command would destroy inside the project that no checkpoint can restore. */
import { join, relative } from "node:path";
import { isInside } from "../files/paths.ts";
import { isRebuildable } from "../files/rebuildable.ts";
import { type Unsaved, unsavedAt } from "../files/unsaved.ts";
import { someOf } from "../task/describe.ts";
import { folderEntries, ownPath, realPath, statOf, UNKNOWN } from "./paths.ts";
import type { ProgramRun } from "./runs.ts";
import { changesOf, Places } from "./touches.ts";

const MAX_SHOWN = 3;
const WHY = { ignored: "ignored", large: "too large", repository: "a repository" };

/** What decides, beside the files themselves, whether undo could bring a file back. */
export interface Holdings {
  /** The largest file that a checkpoint takes now. */
  maxBytes: number;
  /** Whether the task made this itself, so that it may remove it again. */
  isOwn?(unsaved: Unsaved): boolean;
  /** Files that may hold all that is left of something that the task removed. */
  lastCopies?: string[];
}

export function unsavedLoss(runs: ProgramRun[], root: string, holdings: Holdings): string | undefined {
  const doomed = new Places(root, doomedBy(runs, root));
  const copy = holdings.lastCopies?.find((path) => doomed.has(path));
  if (copy) return `It destroys ${copy}, which may be the last copy of a file that no checkpoint holds.`;
  const lost = unsavedAt(root, doomed.tops, holdings.maxBytes)
    .filter((unsaved) => doomed.has(unsaved.path) && !holdings.isOwn?.(unsaved))
    .take(MAX_SHOWN + 1)
    .map(({ path, why }) => `${path} (${WHY[why]})`)
    .toArray();
  if (lost.length === 0) return undefined;
  return `It destroys what undo cannot restore: ${someOf(lost.slice(0, MAX_SHOWN), MAX_SHOWN)}${lost.length > MAX_SHOWN ? " and more" : ""}.`;
}

/** The paths whose content is gone afterwards. A move keeps it, unless it leads to a place where that is lost. */
function doomedBy(runs: ProgramRun[], root: string): string[] {
  let doomed: string[] = [];
  for (const run of runs.toReversed()) {
    const { program, cwd } = run;
    const { removes = [], overwrites = [], transfers = [], recursive } = changesOf(run);
    const isLostAt = (path: string) =>
      !isInside(root, path) ||
      isRebuildable(relative(root, path)) ||
      doomed.some((later) => isInside(later, path) || isInside(path, later));
    const movedAway = transfers.flatMap(({ from, to }) =>
      program === "mv" && !to.startsWith(UNKNOWN) && isLostAt(ownPath(cwd, to)) ? ownPath(cwd, from) : [],
    );
    const removed = (program === "mv" ? [] : removes)
      .filter(Boolean)
      .map((word) => ownPath(cwd, word))
      .filter((path) => recursive || !statOf(path)?.isDirectory());
    const replaced = [...overwrites, ...run.overwrites]
      .map((word) => realPath(cwd, word))
      .filter((path) => !statOf(path)?.isDirectory());
    const covered = transfers.flatMap(({ from, to, replaces }) =>
      replaces ? replacedBy(realPath(cwd, from), realPath(cwd, to)) : [],
    );
    // What an earlier part of the command has moved aside is no longer there to be replaced.
    const aside = transfers.flatMap(({ from }) => (program === "mv" ? ownPath(cwd, from) : []));
    doomed = doomed.filter((later) => !aside.some((path) => isInside(path, later)));
    doomed = doomed.concat(movedAway, removed, replaced, covered);
  }
  return doomed;
}

/** A folder that is copied onto another replaces only the files that both have. */
function replacedBy(source: string, target: string): string[] {
  const stats = statOf(target);
  if (!stats?.isDirectory()) return stats ? [target] : [];
  return folderEntries(source).flatMap((entry) =>
    entry.isSymbolicLink() ? [] : replacedBy(join(source, entry.name), join(target, entry.name)),
  );
}

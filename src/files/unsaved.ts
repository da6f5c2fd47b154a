/** Finds what no checkpoint holds and no build makes again: ignored files, large files and repositories. */

import { closeSync, constants, openSync, readSync, type Stats } from "node:fs";
import { orNothing } from "../base/user-error.ts";
import { CACHE_FOLDERS, IgnoreRules, MARKERS } from "./ignore-rules.ts";
import { foldersAbove, isPrivate, pathIn } from "./paths.ts";
import { isCompiled, isRebuildable } from "./rebuildable.ts";
import { isTooDeep, listFolder } from "./scan.ts";
import { tryStat } from "./stamps.ts";

export interface Unsaved {
  path: string;
  stats: Stats;
  why: "ignored" | "large" | "repository";
}

/**
 * The unsaved things at and below these paths of the project. A checkpoint takes no file of over `maxBytes`.
 * With `all`, what looks rebuildable counts too.
 */
export function* unsavedAt(root: string, paths: string[], maxBytes: number, { all = false } = {}): Generator<Unsaved> {
  const wanted = new Set(paths);
  const onTheWay = new Set(paths.flatMap(foldersAbove));

  /** In an ignored folder there are no `outer` rules, since none can let a file in again. */
  function* walk(folder: string, outer: IgnoreRules | undefined, isInWanted: boolean): Generator<Unsaved> {
    const names = namesIn(`${root}/${folder}`);
    if (folder && MARKERS.some((name) => names.has(name))) return;
    const rules = isTooDeep(folder) ? undefined : outer?.within(root, folder, names);
    for (const [name, isFolder] of names) {
      const path = pathIn(folder, name);
      const isWanted = isInWanted || wanted.has(path);
      if (!(isWanted || onTheWay.has(path))) continue;
      const isIgnored = !rules || rules.ignores(folder, name, isFolder);
      if (isFolder && !isPrivate(name)) {
        // A `vendor` that is not ignored is the project's own, and may hold a repository.
        if (all || !(isIgnored && isRebuildable(`${path}/`)))
          yield* walk(path, isIgnored ? undefined : rules, isWanted);
        else if (isWanted && !CACHE_FOLDERS.includes(name)) yield* keptAtTopOf(root, path);
        continue;
      }
      const stats = isWanted && tryStat(`${root}/${path}`);
      if (!stats) continue;
      if (isPrivate(name)) yield { path, stats, why: "repository" };
      else if (isIgnored || stats.size > maxBytes) {
        const counts = all || !(isRebuildable(path) || isCompiled(name, names));
        if (counts && holdsData(`${root}/${path}`, stats)) yield { path, stats, why: isIgnored ? "ignored" : "large" };
      }
    }
  }

  if (paths.length > 0) yield* walk("", IgnoreRules.defaults(), wanted.has(""));
}

/** A build folder such as `out` or `bin` may still hold a repository or a database at its top. */
function* keptAtTopOf(root: string, folder: string): Generator<Unsaved> {
  for (const name of namesIn(`${root}/${folder}`).keys()) {
    const why = isPrivate(name) ? "repository" : /\.(db|sqlite3?|duckdb)$/.test(name) && "ignored";
    const stats = why && tryStat(`${root}/${folder}/${name}`);
    if (stats) yield { path: `${folder}/${name}`, stats, why };
  }
}

const namesIn = (folder: string): Map<string, boolean> => orNothing(() => listFolder(folder).names) ?? new Map();

/** Links, empty files and compiled programs hold no data that could be lost. */
function holdsData(file: string, stats: Stats): boolean {
  if (!stats.isFile() || stats.size === 0) return false;
  if (!(stats.mode & constants.S_IXUSR)) return true;
  const start = Buffer.alloc(4);
  try {
    const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    readSync(fd, start);
    closeSync(fd);
  } catch {
    return true;
  }
  return start.toString("latin1") !== "\x7fELF";
}

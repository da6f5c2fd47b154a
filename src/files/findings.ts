/** Sorts what a command changed into what undo can restore and what it can only report. */
import type { Stats } from "node:fs";
import { basename } from "node:path";
import { sameState } from "./file-state.ts";
import { CACHE_FOLDERS } from "./ignore-rules.ts";
import { identityOf, type ScannedEntry } from "./last-scan.ts";
import type { Store } from "./store.ts";
import type { Change, FileState, FolderChange } from "./types.ts";

export interface Found {
  changes: Change[];
  /** What changed and cannot be restored. A folder's path ends in "/". */
  uncovered: string[];
  folders?: FolderChange[];
}

const isCache = (name: string) => CACHE_FOLDERS.includes(name) || /\.py[co]$|^\.coverage$/.test(name);
const stateOf = (seen?: ScannedEntry): FileState => (seen?.hash ? { hash: seen.hash, mode: seen.mode } : null);

export class Findings {
  readonly #changes: Change[] = [];
  readonly #folders: FolderChange[] = [];
  readonly #unrestorable = new Set<string>();
  /** New paths whose files are older than the last scan, and the inodes of stored files that lost a path. */
  readonly #movedIn: { change: Change; ino: number }[] = [];
  readonly #movedAway = new Set<number>();
  /** By `identityOf`: the files that replaced a stored one, and the paths of unstored files that are gone. */
  readonly #replacements = new Map<string, FileState>();
  readonly #vanished = new Map<string, string>();

  /** `since` is when the last scan started. */
  constructor(
    readonly store: Store,
    readonly since: number,
  ) {}

  /** A file that is there now, and may differ from the last scan. */
  file(path: string, old: ScannedEntry | undefined, seen: ScannedEntry, stats: Stats): void {
    if (old?.isFolder) this.unrestorable(path, old);
    const was = old?.isFolder ? undefined : old;
    if (!seen.hash || (was && !was.hash)) {
      if (was?.stamp !== seen.stamp) this.#unrestorable.add(path);
      return;
    }
    if (was?.ino !== seen.ino) {
      if (was) this.#movedAway.add(was.ino);
      if (was) this.#replacements.set(identityOf(seen), stateOf(seen));
      if (stats.nlink > 1) this.store.noteMadeLink(path, seen.ino);
    }
    const change = { path, before: stateOf(was), after: stateOf(seen) };
    if (sameState(change.before, change.after)) return;
    const isOlder = stats.birthtimeMs > 0 && stats.birthtimeMs < this.since;
    if (!was && isOlder && stats.nlink === 1) this.#movedIn.push({ change, ino: seen.ino });
    else this.#changes.push(change);
  }

  /** A file in a `folder` that the last scan left out. */
  unhidden(folder: string, stats: Stats): void {
    if (stats.ctimeMs >= this.since) this.#unrestorable.add(`${folder}/`);
  }

  /** A file whose content is stored is gone. */
  removed(path: string, old: ScannedEntry): void {
    this.#movedAway.add(old.ino);
    this.#changes.push({ path, before: stateOf(old), after: null });
  }

  /** A file whose content is not stored is gone. */
  vanished(path: string, old: ScannedEntry): void {
    if (!path.includes("\ufffd")) this.#vanished.set(identityOf(old), path);
  }

  unrestorable(path: string, { isFolder }: ScannedEntry): void {
    if (!isCache(basename(path))) this.#unrestorable.add(isFolder ? `${path}/` : path);
  }

  folder(path: string, before: number | null, after: number | null): void {
    if (path && before !== after) this.#folders.push({ path, before, after });
  }

  /** Call it once, when the whole project has been compared: only then can moves be recognised. */
  conclude(): Found {
    for (const { change, ino } of this.#movedIn) {
      // A file moved in from an ignored place, or from outside, may be the only copy: undo must not delete it.
      if (this.#movedAway.has(ino)) this.#changes.push(change);
      else this.#unrestorable.add(change.path);
    }
    for (const [identity, path] of this.#vanished) {
      // It was moved over another file. Undo will put that one back, so it must also put this one back.
      const before = this.#replacements.get(identity);
      if (before && this.#unrestorable.delete(path)) this.#changes.push({ path, before, after: null });
    }
    return {
      changes: this.#changes.sort((a, b) => (a.path < b.path ? -1 : 1)),
      uncovered: [...this.#unrestorable].sort(),
      ...(this.#folders.length > 0 && { folders: this.#folders }),
    };
  }
}

/** Sorts what a command changed into what undo can take back and what it can only name. */
import type { Stats } from "node:fs";
import { basename } from "node:path";
import { sameState } from "./file-state.ts";
import { CACHE_FOLDERS } from "./ignore-rules.ts";
import { identityOf, type Seen } from "./last-scan.ts";
import type { Store } from "./store.ts";
import type { Change, FileState, FolderChange } from "./types.ts";

export interface Found {
  changes: Change[];
  /** What changed and cannot be restored. A folder's path ends in "/". */
  uncovered: string[];
  folders?: FolderChange[];
}

const isCache = (name: string) => CACHE_FOLDERS.includes(name) || /\.py[co]$|^\.coverage$/.test(name);
const stateOf = (seen?: Seen): FileState => (seen?.hash ? { hash: seen.hash, mode: seen.mode } : null);

export class Findings {
  readonly #changes: Change[] = [];
  readonly #folders: FolderChange[] = [];
  readonly #uncovered = new Set<string>();
  /** New paths whose files are older than the last scan, and the inodes of covered files that lost a path. */
  readonly #arrivals: { change: Change; ino: number }[] = [];
  readonly #departures = new Set<number>();
  /** By `identityOf`: the files that took a covered one's place, and the paths of uncovered files that are gone. */
  readonly #usurpers = new Map<string, FileState>();
  readonly #vanished = new Map<string, string>();

  /** `since` is when the last scan started. */
  constructor(
    readonly store: Store,
    readonly since: number,
  ) {}

  /** A file that is there now, and may differ from the last scan. */
  file(path: string, old: Seen | undefined, seen: Seen, stats: Stats): void {
    if (old?.isFolder) this.uncovered(path, old);
    const was = old?.isFolder ? undefined : old;
    if (!seen.hash || (was && !was.hash)) {
      if (was?.stamp !== seen.stamp) this.#uncovered.add(path);
      return;
    }
    if (was?.ino !== seen.ino) {
      if (was) this.#departures.add(was.ino);
      if (was) this.#usurpers.set(identityOf(seen), stateOf(seen));
      if (stats.nlink > 1) this.store.noteMadeLink(path, seen.ino);
    }
    const change = { path, before: stateOf(was), after: stateOf(seen) };
    if (sameState(change.before, change.after)) return;
    const isOlder = stats.birthtimeMs > 0 && stats.birthtimeMs < this.since;
    if (!was && isOlder && stats.nlink === 1) this.#arrivals.push({ change, ino: seen.ino });
    else this.#changes.push(change);
  }

  /** A file in a `folder` that the last scan left out. */
  unhidden(folder: string, stats: Stats): void {
    if (stats.ctimeMs >= this.since) this.#uncovered.add(`${folder}/`);
  }

  /** A covered file that is gone. */
  removed(path: string, old: Seen): void {
    this.#departures.add(old.ino);
    this.#changes.push({ path, before: stateOf(old), after: null });
  }

  /** An uncovered file that is gone. */
  vanished(path: string, old: Seen): void {
    if (!path.includes("\ufffd")) this.#vanished.set(identityOf(old), path);
  }

  uncovered(path: string, { isFolder }: Seen): void {
    if (!isCache(basename(path))) this.#uncovered.add(isFolder ? `${path}/` : path);
  }

  folder(path: string, before: number | null, after: number | null): void {
    if (path && before !== after) this.#folders.push({ path, before, after });
  }

  /** Call it once, when the whole project has been compared: only then can moves be told. */
  conclude(): Found {
    for (const { change, ino } of this.#arrivals) {
      // A file moved in from an ignored place, or from outside, may be the only copy: undo must not delete it.
      if (this.#departures.has(ino)) this.#changes.push(change);
      else this.#uncovered.add(change.path);
    }
    for (const [identity, path] of this.#vanished) {
      // It was moved over another file. Undo will put that one back, so it must also put this one back.
      const before = this.#usurpers.get(identity);
      if (before && this.#uncovered.delete(path)) this.#changes.push({ path, before, after: null });
    }
    return {
      changes: this.#changes.sort((a, b) => (a.path < b.path ? -1 : 1)),
      uncovered: [...this.#uncovered].sort(),
      ...(this.#folders.length > 0 && { folders: this.#folders }),
    };
  }
}

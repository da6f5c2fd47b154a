import type { Stats } from "node:fs";
import { Pace } from "../base/pace.ts";
import { contentOf, isFileOrLink, statInProject } from "./file-state.ts";
import { Findings, type Found } from "./findings.ts";
import { entryOf, LastScan, type ScannedEntry } from "./last-scan.ts";
import { pathIn, tolerating } from "./paths.ts";
import { type Folder, scanFolders } from "./scan.ts";
import { isFresh } from "./stamps.ts";
import type { Store } from "./store.ts";

export const MAX_CHECKPOINTED_BYTES = 8 * 1024 * 1024;
const SMALL_FILE_BYTES = 64 * 1024;

/** The largest file that a store takes. Past half its capacity it takes only small ones, so data cannot crowd out code. */
export const maxFileBytes = (capacity: number, used: number): number =>
  Math.min(MAX_CHECKPOINTED_BYTES, Math.max(capacity / 2 - used, Math.min(SMALL_FILE_BYTES, capacity - used)));

/** One comparison of the project with the last scan. Until `commit`, the last scan stays as it was. */
export class Rescan {
  /** The top-most paths that are ignored, too large or a repository. */
  readonly leftOut: string[] = [];
  readonly #started: number;
  readonly #last: LastScan;
  /** Undefined when no command has run. The changes are then a person's, and nobody needs a list of them. */
  readonly #findings: Findings | undefined;
  #storeBytes = 0;

  constructor(
    private readonly root: string,
    private readonly store: Store,
    private readonly capacity: number,
    reporting: boolean,
  ) {
    this.#started = store.now();
    this.#last = new LastScan(store);
    this.#findings = reporting && this.#last.started ? new Findings(store, this.#last.started) : undefined;
  }

  /** Undefined if it was given up. */
  async run(isGivenUp: () => boolean): Promise<Found | undefined> {
    const [work, pace] = [this.#compareAll(), new Pace()];
    // No transaction stays open while other work runs, since that work may use the store too.
    while (this.store.transaction(() => this.#slice(work, pace))) {
      await pace.rest();
      if (isGivenUp()) return undefined;
    }
    return this.#findings?.conclude() ?? { changes: [], uncovered: [] };
  }

  commit(): void {
    this.#last.replace(this.#started, { byPerson: !this.#findings });
  }

  /** Works for a few milliseconds, and tells whether there is more to do. */
  #slice(work: Generator<void>, pace: Pace): boolean {
    this.#storeBytes = this.store.size();
    while (!work.next().done) if (pace.due) return true;
    return false;
  }

  *#compareAll(): Generator<void> {
    const last = this.#last;
    for (const folder of scanFolders(this.root)) {
      if (!last.matches(folder)) yield* this.#compare(folder);
      last.unvisited.delete(folder.path);
      const most = maxFileBytes(this.capacity, this.#storeBytes);
      const large = folder.files.filter(({ stats }) => stats.size > most);
      for (const { name } of large.concat(folder.leftOut, folder.repositories))
        this.leftOut.push(pathIn(folder.path, name));
      yield;
    }
    if (!this.#findings) return;
    for (const folder of last.unvisited.keys()) {
      for (const [name, old] of last.namesIn(folder)) yield this.#noteGone(pathIn(folder, name), old);
      const stats = this.#stat(folder);
      if (stats !== null) this.#findings.folder(folder, last.modeOf(folder), stats?.isDirectory() ? stats.mode : null);
    }
  }

  *#compare(folder: Folder): Generator<void> {
    const [last, findings] = [this.#last, this.#findings];
    const before = last.namesIn(folder.path);
    const after = new Map<string, ScannedEntry>();
    const hiddenBefore = findings && last.leftOutAbove(folder.path);
    if (!hiddenBefore) findings?.folder(folder.path, last.modeOf(folder.path), folder.stats.mode);
    for (const { name, stats } of folder.files) {
      const path = pathIn(folder.path, name);
      const seen = this.#save(path, stats, before.get(name));
      after.set(name, seen);
      if (hiddenBefore) findings.unhidden(hiddenBefore, stats);
      else findings?.file(path, before.get(name), seen, stats);
      yield;
    }
    for (const { name, stats } of folder.leftOut) {
      const [path, old, seen] = [pathIn(folder.path, name), before.get(name), entryOf(stats)];
      after.set(name, seen);
      if (old?.hash) this.#noteGone(path, old);
      else if (old ? old.stamp !== seen.stamp : stats.ctimeMs >= (last.started ?? 0))
        findings?.unrestorable(path, seen);
    }
    for (const { name, stats } of folder.repositories) {
      const seen = { ...entryOf(stats), stamp: "" };
      after.set(name, seen);
      if (!hiddenBefore && before.get(name)?.ino !== seen.ino) findings?.unrestorable(pathIn(folder.path, name), seen);
    }
    for (const [name, old] of before) if (!after.has(name)) yield this.#noteGone(pathIn(folder.path, name), old);

    if (folder.isEmpty && !findings) this.store.keepFolder(folder.path);
    last.stage(folder, after);
  }

  /** Stores a file's content, unless the last scan did or the limits forbid it. */
  #save(path: string, stats: Stats, old?: ScannedEntry): ScannedEntry {
    const seen = entryOf(stats);
    if (old?.hash && old.stamp === seen.stamp && !old.fresh) return old;
    if (stats.size > maxFileBytes(this.capacity, this.#storeBytes)) return seen;
    let content: Uint8Array;
    try {
      content = contentOf(`${this.root}/${path}`, stats.mode);
    } catch {
      return seen;
    }
    seen.hash = this.store.put(content);
    if (seen.hash !== old?.hash) this.#storeBytes += content.length;
    if (isFresh(stats, this.#started)) seen.fresh = true;
    return seen;
  }

  /** Notes a name that the scan no longer lists. It may only have become ignored, so the disk is asked. */
  #noteGone(path: string, old: ScannedEntry): void {
    const findings = this.#findings;
    if (!findings) return;
    const stats = this.#stat(path);
    if (stats === null || !old.hash) {
      if (!stats || entryOf(stats).stamp !== old.stamp) findings.unrestorable(path, old);
      if (stats === undefined) findings.vanished(path, old);
    } else if (stats && isFileOrLink(stats)) findings.file(path, old, this.#save(path, stats, old), stats);
    else findings.removed(path, old);
  }

  /** Undefined if nothing is there, and null if Loa may not look there. */
  #stat(path: string): Stats | undefined | null {
    const found = tolerating(/^EACCES$/, () => ({ stats: statInProject(this.root, path) }));
    return found ? found.stats : null;
  }
}

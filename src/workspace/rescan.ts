import type { Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { contentOf, isFileOrLink, sameState, statInProject } from "./file-state.ts";
import { CACHE_FOLDERS } from "./ignore-rules.ts";
import { codeOf, foldersAbove, pathIn, statIfThere } from "./paths.ts";
import { type Folder, scanFolders } from "./scan.ts";
import type { Store } from "./store.ts";
import type { Change, FileState, FolderChange } from "./types.ts";

export interface Found {
  changes: Change[];
  /** What changed and cannot be restored. A folder's path ends in "/". */
  uncovered: string[];
  folders?: FolderChange[];
}

export interface Limits {
  fileBytes: number;
  /** Once the store is half this size, only small files are added, so that a data set cannot crowd out the code. */
  totalBytes: number;
}

const SMALL_FILE_BYTES = 64 * 1024;
const SLICE_MS = 15;
const CACHE_NAME = new RegExp(`^(?:${CACHE_FOLDERS.map(RegExp.escape).join("|")}|.*\\.py[co]|\\.coverage)$`);

/** One name as a scan saw it. It has a hash if its content is stored. A `fresh` stamp proves nothing later. */
type Seen = { stamp: string; ino: number; mode: number; isFolder?: true; hash?: string; fresh?: true };
type Listing = Map<string, Seen>;

const stampOf = (stats: Stats): string => `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino} ${stats.mode}`;
/** The parts of a stamp that a rename leaves as they are. */
const identityOf = ({ stamp }: Seen): string => stamp.split(" ").toSpliced(2, 1).join(" ");
const stateOf = (seen?: Seen): FileState => (seen?.hash ? { hash: seen.hash, mode: seen.mode } : null);

/** Changes if anything in the folder does, so that an unchanged folder costs one comparison. */
function signatureOf({ files, leftOut, repository, isEmpty }: Folder): string {
  const numbers = new Float64Array(5 * (files.length + leftOut.length));
  let names = `${isEmpty} ${files.length}${repository ? ` ${repository.ino}` : ""}`;
  let at = 0;
  for (const { name, stats } of files.concat(leftOut)) {
    names += `/${name}`;
    numbers[at++] = stats.size;
    numbers[at++] = stats.mtimeMs;
    numbers[at++] = stats.ctimeMs;
    numbers[at++] = stats.ino;
    numbers[at++] = stats.mode;
  }
  return Bun.hash(numbers, Bun.hash(names)).toString(36);
}

/** A stored signature starts with the folder's own mode. */
const modeIn = (signature?: string): number | null => Number.parseInt(signature ?? "", 10) || null;

/** One comparison of the project with the last scan. Until `commit`, the last scan stays as it was. */
export class Rescan {
  readonly #root: string;
  readonly #store: Store;
  readonly #limits: Limits;
  readonly #started: number;
  readonly #lastStarted: number;
  /** Whether the changes are a command's. If not, they are a person's, and nobody needs the list. */
  readonly #reporting: boolean;
  /** The signatures of the last scan's folders that this one has not met. */
  readonly #unmet: Map<string, string>;
  readonly #changes: Change[] = [];
  readonly #folders: FolderChange[] = [];
  readonly #uncovered = new Set<string>();
  /** New paths whose files are older than the last scan, and the inodes of covered files that lost a path. */
  readonly #arrivals: { change: Change; ino: number }[] = [];
  readonly #departures = new Set<number>();
  /** By `identityOf`: the files that took a covered one's place, and the paths of uncovered files that are gone. */
  readonly #usurpers = new Map<string, FileState>();
  readonly #vanished = new Map<string, string>();
  readonly #leftOutBefore = new Map<string, Set<string>>();
  #storeBytes = 0;

  constructor(root: string, store: Store, limits: Limits, reporting: boolean) {
    this.#root = root;
    this.#store = store;
    this.#limits = limits;
    this.#started = store.now();
    this.#lastStarted = store.db.query<{ time: number }, []>("select time from last_scan").get()?.time ?? 0;
    this.#reporting = reporting && this.#lastStarted > 0;
    this.#unmet = new Map(store.db.query("select path, signature from folders").values() as [string, string][]);
    store.db.run("delete from staged");
  }

  /** Undefined if it was given up. */
  async run(isGivenUp: () => boolean): Promise<Found | undefined> {
    const work = this.#compareAll();
    // No transaction stays open while other work runs, since that work may use the store too.
    while (this.#store.transaction(() => this.#slice(work))) {
      await new Promise(setImmediate);
      if (isGivenUp()) return undefined;
    }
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

  commit(): void {
    const { db } = this.#store;
    this.#store.transaction(() => {
      for (const path of this.#unmet.keys()) {
        db.query("delete from folders where path = ?").run(path);
        if (!this.#reporting) db.query("delete from kept_folders where path = ?").run(path);
      }
      db.run("insert or replace into folders select * from staged; delete from staged");
      db.query("update last_scan set time = ?").run(this.#started);
    });
  }

  /** Works for a few milliseconds, and tells whether there is more to do. */
  #slice(work: Generator<void>): boolean {
    this.#storeBytes = this.#store.size();
    const until = performance.now() + SLICE_MS;
    while (!work.next().done) if (performance.now() > until) return true;
    return false;
  }

  *#compareAll(): Generator<void> {
    for (const folder of scanFolders(this.#root)) {
      const signature = `${statIfThere(`${this.#root}/${folder.path}`)?.mode} ${signatureOf(folder)}`;
      if (signature !== this.#unmet.get(folder.path)) yield* this.#compare(folder, signature);
      this.#unmet.delete(folder.path);
      yield;
    }
    if (!this.#reporting) return;
    for (const folder of this.#unmet.keys()) {
      const listing = this.#listing(folder);
      for (const [name, old] of listing) yield this.#noteGone(pathIn(folder, name), old);
      const stats = this.#stat(folder);
      if (stats !== null) this.#noteFolder(folder, stats?.isDirectory() ? stats.mode : null);
    }
  }

  *#compare(folder: Folder, signature: string): Generator<void> {
    const before = this.#listing(folder.path);
    const after: Listing = new Map();
    const hiddenBefore = this.#reporting ? this.#leftOutAbove(folder.path) : undefined;
    if (this.#reporting && !hiddenBefore) this.#noteFolder(folder.path, modeIn(signature));
    for (const { name, stats } of folder.files) {
      const path = pathIn(folder.path, name);
      const seen = this.#cover(path, stats, before.get(name));
      after.set(name, seen);
      if (!hiddenBefore) this.#note(path, before.get(name), seen, stats);
      else if (stats.ctimeMs >= this.#lastStarted) this.#uncovered.add(`${hiddenBefore}/`);
      yield;
    }
    for (const { name, stats } of folder.leftOut) {
      const seen: Seen = { stamp: stampOf(stats), ino: stats.ino, mode: stats.mode };
      if (stats.isDirectory()) seen.isFolder = true;
      after.set(name, seen);
      if (!this.#reporting) continue;
      const old = before.get(name);
      if (old?.hash) this.#noteGone(pathIn(folder.path, name), old);
      else if (old ? old.stamp !== seen.stamp : stats.ctimeMs >= this.#lastStarted) {
        this.#noteUncovered(pathIn(folder.path, name), seen);
      }
    }
    if (folder.repository) {
      const { ino, mode } = folder.repository;
      const seen: Seen = { stamp: "", ino, mode, ...(folder.repository.isDirectory() && { isFolder: true }) };
      after.set(".git", seen);
      if (this.#reporting && !hiddenBefore && before.get(".git")?.ino !== ino)
        this.#noteUncovered(pathIn(folder.path, ".git"), seen);
    }
    for (const [name, old] of before) if (!after.has(name)) yield this.#noteGone(pathIn(folder.path, name), old);

    if (folder.isEmpty && !this.#reporting) this.#store.keepFolder(folder.path);
    const trusted = !after.values().some((seen) => seen.fresh);
    this.#store.db
      .query("insert into staged values (?, ?, ?)")
      .run(folder.path, trusted ? signature : `${modeIn(signature)}`, JSON.stringify([...after]));
  }

  /** Stores a file's content, unless the last scan did or the limits forbid it. */
  #cover(path: string, stats: Stats, old?: Seen): Seen {
    const seen: Seen = { stamp: stampOf(stats), ino: stats.ino, mode: stats.mode };
    if (old?.hash && old.stamp === seen.stamp && !old.fresh) return old;
    const { fileBytes, totalBytes } = this.#limits;
    const room = (stats.size > SMALL_FILE_BYTES ? totalBytes / 2 : totalBytes) - this.#storeBytes;
    if (stats.size > Math.min(fileBytes, room)) return seen;
    let content: Uint8Array;
    try {
      content = contentOf(`${this.#root}/${path}`, stats.mode);
    } catch {
      return seen;
    }
    seen.hash = this.#store.put(content);
    if (seen.hash !== old?.hash) this.#storeBytes += content.length;
    // A rewrite within the same tick of the clock leaves the stamp as it is. Some filesystems tick in two seconds.
    if (stats.ctimeMs >= this.#started - (stats.ctimeMs % 1000 === 0 ? 2000 : 0)) seen.fresh = true;
    return seen;
  }

  /** Notes how a file that is there now differs from the last scan. */
  #note(path: string, old: Seen | undefined, seen: Seen, stats: Stats): void {
    if (!this.#reporting) return;
    if (old?.isFolder) this.#noteUncovered(path, old);
    const was = old?.isFolder ? undefined : old;
    if (!seen.hash || (was && !was.hash)) {
      if (was?.stamp !== seen.stamp) this.#uncovered.add(path);
      return;
    }
    if (was?.ino !== seen.ino) {
      if (was) this.#departures.add(was.ino);
      if (was) this.#usurpers.set(identityOf(seen), stateOf(seen));
      if (stats.nlink > 1) this.#store.noteMadeLink(path, seen.ino);
    }
    const change = { path, before: stateOf(was), after: stateOf(seen) };
    if (sameState(change.before, change.after)) return;
    const isOlder = stats.birthtimeMs > 0 && stats.birthtimeMs < this.#lastStarted;
    if (!was && isOlder && stats.nlink === 1) this.#arrivals.push({ change, ino: seen.ino });
    else this.#changes.push(change);
  }

  /** Notes a name that the scan no longer lists. It may only have become ignored, so the disk is asked. */
  #noteGone(path: string, old: Seen): void {
    if (!this.#reporting) return;
    const stats = this.#stat(path);
    if (stats === null || !old.hash) {
      if (!stats || stampOf(stats) !== old.stamp) this.#noteUncovered(path, old);
      if (stats === undefined && !path.includes("\ufffd")) this.#vanished.set(identityOf(old), path);
    } else if (stats && isFileOrLink(stats)) {
      this.#note(path, old, this.#cover(path, stats, old), stats);
    } else {
      this.#departures.add(old.ino);
      this.#changes.push({ path, before: stateOf(old), after: null });
    }
  }

  #noteFolder(path: string, after: number | null): void {
    const before = modeIn(this.#unmet.get(path));
    if (path && before !== after) this.#folders.push({ path, before, after });
  }

  #noteUncovered(path: string, { isFolder }: Seen): void {
    if (!CACHE_NAME.test(basename(path))) this.#uncovered.add(isFolder ? `${path}/` : path);
  }

  /** Undefined if nothing is there, and null if there is no telling. */
  #stat(path: string): Stats | undefined | null {
    try {
      return statInProject(this.#root, path);
    } catch (error) {
      if (codeOf(error) === "EACCES") return null;
      throw error;
    }
  }

  #listing(folder: string): Listing {
    const row = this.#store.db
      .query<{ entries: string }, [string]>("select entries from folders where path = ?")
      .get(folder);
    return new Map(row ? JSON.parse(row.entries) : []);
  }

  /** The folder at or above this one that the last scan left out. Files in it are new to Loa, but not new. */
  #leftOutAbove(folder: string): string | undefined {
    if (this.#unmet.has(folder)) return undefined;
    return [...foldersAbove(folder), folder].find((path) => {
      const parent = path.includes("/") ? dirname(path) : "";
      const names = this.#leftOutBefore.getOrInsertComputed(
        parent,
        () =>
          new Set(
            this.#listing(parent)
              .entries()
              .flatMap(([name, seen]) => (seen.isFolder ? [name] : [])),
          ),
      );
      return names.has(basename(path));
    });
  }
}

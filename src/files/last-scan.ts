/** What the checkpoints' last scan saw, as the store keeps it: a row for each folder. */
import type { Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { numberFrom } from "../config/sqlite.ts";
import { foldersAbove } from "./paths.ts";
import type { Folder } from "./scan.ts";
import type { Store } from "./store.ts";

/**
 * A file or folder as a scan saw it. It has a hash if its content is stored. It is `fresh` if it changed so shortly
 * before the scan that a later change might leave the same stamp.
 */
export type ScannedEntry = { stamp: string; ino: number; mode: number; isFolder?: true; hash?: string; fresh?: true };

export const entryOf = (stats: Stats): ScannedEntry => ({
  stamp: `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino} ${stats.mode}`,
  ino: stats.ino,
  mode: stats.mode,
  ...(stats.isDirectory() && { isFolder: true }),
});

/** The parts of a stamp that a rename leaves as they are. */
export const identityOf = ({ stamp }: ScannedEntry): string => stamp.split(" ").toSpliced(2, 1).join(" ");

/** The folder's own mode, and a hash that changes if anything in it does. */
function signatureOf({ stats, files, leftOut, repositories, isEmpty }: Folder): string {
  const entries = files.concat(leftOut);
  const head = [isEmpty, files.length, ...repositories.map(({ stats }) => stats.ino)].join(" ");
  const names = Bun.hash([head, ...entries.map(({ name }) => name)].join("/"));
  const numbers: number[] = [];
  for (const { stats } of entries) numbers.push(stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino, stats.mode);
  return `${stats.mode} ${Bun.hash(new Float64Array(numbers), names).toString(36)}`;
}

/** The last scan, while a new one is compared with it. It stays as it was until `replace`. */
export class LastScan {
  /** When it began, by the filesystem's clock. Undefined before the first scan. */
  readonly started: number | undefined;
  /** The signatures of the folders that the new scan has not visited. It takes out each one that it visits. */
  readonly unvisited: Map<string, string>;
  readonly #leftOut = new Map<string, Set<string>>();

  constructor(private readonly store: Store) {
    this.started = numberFrom(store.db, "select time from last_scan") || undefined;
    this.unvisited = new Map(store.db.query("select path, signature from folders").values() as [string, string][]);
    store.db.run("delete from staged");
  }

  /** Whether a folder is surely as it was, at the cost of one comparison. */
  matches(folder: Folder): boolean {
    return this.unvisited.get(folder.path) === signatureOf(folder);
  }

  /** The mode that a folder had. Ask while it is unvisited. */
  modeOf(folder: string): number | null {
    return Number.parseInt(this.unvisited.get(folder) ?? "", 10) || null;
  }

  namesIn(folder: string): Map<string, ScannedEntry> {
    const row = this.store.db
      .query<{ entries: string }, [string]>("select entries from folders where path = ?")
      .get(folder);
    return new Map(row ? JSON.parse(row.entries) : []);
  }

  /** The folder at or above this one that was left out. Its files may be old, though no scan has seen them. */
  leftOutAbove(folder: string): string | undefined {
    if (this.unvisited.has(folder)) return undefined;
    const foldersIn = (parent: string) =>
      new Set([...this.namesIn(parent)].flatMap(([name, seen]) => (seen.isFolder ? name : [])));
    return [...foldersAbove(folder), folder].find((path) =>
      this.#leftOut.getOrInsertComputed(path.includes("/") ? dirname(path) : "", foldersIn).has(basename(path)),
    );
  }

  /** Saves what the new scan saw in a folder, for `replace`. With a fresh entry, it gets a signature that cannot match. */
  stage(folder: Folder, names: Map<string, ScannedEntry>): void {
    const isFresh = names.values().some((seen) => seen.fresh);
    const signature = isFresh ? `${folder.stats.mode}` : signatureOf(folder);
    this.store.db.query("insert into staged values (?, ?, ?)").run(folder.path, signature, JSON.stringify([...names]));
  }

  /** Puts the new scan in its place. An empty folder that a person removed need no longer be kept. */
  replace(started: number, { byPerson }: { byPerson: boolean }): void {
    const { db } = this.store;
    this.store.transaction(() => {
      for (const path of this.unvisited.keys()) {
        db.query("delete from folders where path = ?").run(path);
        if (byPerson) db.query("delete from kept_folders where path = ?").run(path);
      }
      db.run("insert or replace into folders select * from staged; delete from staged");
      db.query("update last_scan set time = ?").run(started);
    });
  }
}

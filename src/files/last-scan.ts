/** What the checkpoints' last scan saw, as the store keeps it: a row for each folder. */
import type { Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { numberFrom } from "../config/sqlite.ts";
import { foldersAbove } from "./paths.ts";
import { type Folder, repositoryInodes } from "./scan.ts";
import { hashOfStats } from "./stamps.ts";
import type { Store } from "./store.ts";

/** One name as a scan saw it. It has a hash if its content is stored. A `fresh` stamp proves nothing later. */
export type Seen = { stamp: string; ino: number; mode: number; isFolder?: true; hash?: string; fresh?: true };

export const seenOf = (stats: Stats): Seen => ({
  stamp: `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino} ${stats.mode}`,
  ino: stats.ino,
  mode: stats.mode,
  ...(stats.isDirectory() && { isFolder: true }),
});

/** The parts of a stamp that a rename leaves as they are. */
export const identityOf = ({ stamp }: Seen): string => stamp.split(" ").toSpliced(2, 1).join(" ");

const signatures = new WeakMap<Folder, string>();

/** The folder's own mode, and a hash that changes if anything in it does. */
function signatureOf(folder: Folder): string {
  const { stats, files, leftOut, isEmpty } = folder;
  const entries = files.concat(leftOut);
  const head = `${isEmpty} ${files.length}${repositoryInodes(folder)}`;
  const names = Bun.hash([head, ...entries.map(({ name }) => name)].join("/"));
  const hash = hashOfStats(
    entries.map((entry) => entry.stats),
    names,
  );
  return `${stats.mode} ${hash.toString(36)}`;
}

/** The last scan, while a new one is compared with it. It stays as it was until `replace`. */
export class LastScan {
  /** By the filesystem's clock, or 0 if there has been none. */
  readonly started: number;
  readonly #store: Store;
  /** The signatures of the folders that the new scan has not met. */
  readonly #unmet: Map<string, string>;
  readonly #leftOut = new Map<string, Set<string>>();

  constructor(store: Store) {
    this.#store = store;
    this.started = numberFrom(store.db, "select time from last_scan");
    this.#unmet = new Map(store.db.query("select path, signature from folders").values() as [string, string][]);
    store.db.run("delete from staged");
  }

  /** Whether a folder is surely as it was, at the cost of one comparison. */
  matches(folder: Folder): boolean {
    return this.#unmet.get(folder.path) === signatures.getOrInsertComputed(folder, signatureOf);
  }

  markMet(folder: string): void {
    this.#unmet.delete(folder);
  }

  unmet(): Iterable<string> {
    return this.#unmet.keys();
  }

  /** The mode that a folder had. Ask before it is marked as met. */
  modeOf(folder: string): number | null {
    return Number.parseInt(this.#unmet.get(folder) ?? "", 10) || null;
  }

  namesIn(folder: string): Map<string, Seen> {
    const row = this.#store.db
      .query<{ entries: string }, [string]>("select entries from folders where path = ?")
      .get(folder);
    return new Map(row ? JSON.parse(row.entries) : []);
  }

  /** The folder at or above this one that was left out. Files in it are new to Loa, but not new. */
  leftOutAbove(folder: string): string | undefined {
    if (this.#unmet.has(folder)) return undefined;
    const foldersIn = (parent: string) =>
      new Set([...this.namesIn(parent)].flatMap(([name, seen]) => (seen.isFolder ? name : [])));
    return [...foldersAbove(folder), folder].find((path) =>
      this.#leftOut.getOrInsertComputed(path.includes("/") ? dirname(path) : "", foldersIn).has(basename(path)),
    );
  }

  /** Sets aside what the new scan saw in a folder. One with a fresh stamp gets a signature that cannot match. */
  stage(folder: Folder, names: Map<string, Seen>): void {
    const isFresh = names.values().some((seen) => seen.fresh);
    const signature = isFresh ? `${folder.stats.mode}` : signatures.getOrInsertComputed(folder, signatureOf);
    this.#store.db.query("insert into staged values (?, ?, ?)").run(folder.path, signature, JSON.stringify([...names]));
  }

  /** Puts the new scan in its place. An empty folder that a person removed need no longer be kept. */
  replace(started: number, { byPerson }: { byPerson: boolean }): void {
    const { db } = this.#store;
    this.#store.transaction(() => {
      for (const path of this.#unmet.keys()) {
        db.query("delete from folders where path = ?").run(path);
        if (byPerson) db.query("delete from kept_folders where path = ?").run(path);
      }
      db.run("insert or replace into folders select * from staged; delete from staged");
      db.query("update last_scan set time = ?").run(started);
    });
  }
}

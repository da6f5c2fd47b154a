import { Database } from "bun:sqlite";
import { chmodSync, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDiskFull, messageOf, orNothing, UserError } from "../base/user-error.ts";
import { createIfNew, formatOf, numberFrom, prepareToKeep, shrink, synced } from "../config/sqlite.ts";
import { codeOf } from "./paths.ts";

const FORMAT = 1;
const DROPS_A_STEP = 500;

const SCHEMA = `
  create table blobs (hash text not null unique, zstd blob not null);
  -- The last scan, a row for each folder; and the rows of a scan that is not committed yet.
  create table folders (path text not null unique, signature text not null, entries text not null);
  create index signatures on folders (path, signature);
  create table staged (path text not null unique, signature text not null, entries text not null);
  create table last_scan (time real not null);
  insert into last_scan values (0);
  -- Folders that a person left empty, which an undo must not tidy away.
  create table kept_folders (path text primary key) without rowid;
  -- Hard links that a command made. Undo breaks them: writing through one would change the other file.
  create table made_links (path text primary key, ino real not null) without rowid;
  pragma user_version = ${FORMAT};`;

/** The store cannot be used. No edit is safe without it, so this ends a run. */
export class StoreFault extends UserError {}

export const hashOf = (bytes: Uint8Array): string => Bun.CryptoHasher.hash("sha256", bytes, "hex");

/** The checkpoint database: contents by their SHA-256, and what the last scan saw. */
export class Store {
  readonly db: Database;
  readonly #file: string;
  /** In a read-only store, what is put lives here, so that a dry run can plan a merge and show it. */
  readonly #unsaved?: Map<string, Uint8Array>;

  constructor(folder: string, readonly: boolean) {
    this.#file = join(folder, "checkpoints.db");
    if (readonly) this.#unsaved = new Map();
    try {
      if (!readonly) mkdirSync(folder, { recursive: true, mode: 0o700 });
      const absent = readonly && !existsSync(this.#file);
      this.db = absent ? new Database(":memory:") : new Database(this.#file, { readonly, create: !readonly });
      this.db.run("pragma busy_timeout = 30000; pragma trusted_schema = off");
      if (absent) this.db.run(SCHEMA);
      if (formatOf(this.db) > FORMAT) throw new StoreFault(`${this.#file} was written by a newer Loa. Upgrade Loa.`);
      if (!readonly) this.#prepare();
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #prepare(): void {
    chmodSync(this.#file, 0o600); // It holds copies of files that may be private.
    prepareToKeep(this.db);
    // With a smaller log, a first scan spends its time waiting for the disk.
    this.db.run("pragma journal_size_limit = 4000000; pragma wal_autocheckpoint = 8000");
    createIfNew(this.db, SCHEMA);
  }

  #explain(error: unknown): unknown {
    const code = codeOf(error);
    if (!code || isDiskFull(error)) return error;
    const next = /IOERR/.test(code)
      ? "Make room on the disk, then go on."
      : /CORRUPT|NOTADB/.test(code)
        ? `Restore ${this.#file}, or move it aside; earlier tasks can then no longer be undone.`
        : `Check that the project can be read and ${this.#file} written.`;
    return new StoreFault(`Checkpoints failed: ${messageOf(error)}. ${next}`);
  }

  /** Runs `work`, and turns an error of the disk or the database into a `StoreFault`. */
  guarded<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw this.#explain(error);
    }
  }

  transaction<T>(work: () => T): T {
    return this.guarded(() => this.db.transaction(work).immediate());
  }

  /** Waits until all that was put is on the disk. */
  flush(): void {
    synced(this.db, () => this.transaction(() => this.db.run(`pragma user_version = ${FORMAT}`)));
  }

  /** The time by the filesystem's clock, which stamps the files and may differ from this machine's. */
  now(): number {
    chmodSync(this.#file, 0o600);
    return statSync(this.#file).ctimeMs;
  }

  size(): number {
    return numberFrom(this.db, "select page_count * page_size from pragma_page_count, pragma_page_size");
  }

  put(bytes: Uint8Array): string {
    const hash = hashOf(bytes);
    if (this.#unsaved) this.#unsaved.set(hash, bytes);
    else if (!this.has(hash)) {
      const zstd = Bun.zstdCompressSync(bytes, { level: 1 });
      this.guarded(() => this.db.query("insert or ignore into blobs values (?, ?)").run(hash, zstd));
    }
    return hash;
  }

  has(hash: string): boolean {
    if (this.#unsaved?.has(hash)) return true;
    return this.guarded(() => this.db.query("select 1 from blobs where hash = ?").get(hash)) !== null;
  }

  get(hash: string): Uint8Array {
    const bytes = this.#unsaved?.get(hash) ?? this.#load(hash);
    if (bytes && hashOf(bytes) === hash) return bytes;
    throw new UserError(
      `The saved content ${hash.slice(0, 12)} is missing or damaged. Restore ${this.#file} from a backup.`,
    );
  }

  #load(hash: string): Uint8Array | undefined {
    const query = "select zstd from blobs where hash = ?";
    const row = this.guarded(() => this.db.query<{ zstd: Uint8Array }, [string]>(query).get(hash));
    return row ? orNothing(() => Bun.zstdDecompressSync(row.zstd)) : undefined;
  }

  /** Drops the content that is neither `wanted` nor part of the last scan, and shrinks the file. */
  keepOnly(wanted: Set<string>): void {
    const scanned = `
      select entry.value ->> '$[1].hash' as hash from folders, json_each(entries) as entry where hash is not null`;
    const unscanned = this.db.query<{ hash: string }, []>(`select hash from blobs where hash not in (${scanned})`);
    const spare = this.guarded(() => unscanned.all()).filter(({ hash }) => !wanted.has(hash));
    // A little at a time, since the log of each step takes room on a disk that may be nearly full.
    do {
      this.transaction(() => {
        for (const { hash } of spare.splice(-DROPS_A_STEP)) this.db.query("delete from blobs where hash = ?").run(hash);
      });
      shrink(this.db);
    } while (spare.length > 0);
  }

  keepFolder(path: string): void {
    this.db.query("insert or ignore into kept_folders values (?)").run(path);
  }

  keepsFolder(path: string): boolean {
    return this.db.query("select 1 from kept_folders where path = ?").get(path) !== null;
  }

  noteMadeLink(path: string, ino: number): void {
    this.db.query("insert or replace into made_links values (?, ?)").run(path, ino);
  }

  isMadeLink(path: string, ino: number): boolean {
    return this.db.query("select 1 from made_links where path = ? and ino = ?").get(path, ino) !== null;
  }
}

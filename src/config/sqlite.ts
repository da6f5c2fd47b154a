/** What Loa's databases have in common. */
import type { Database } from "bun:sqlite";
import { statfsSync } from "node:fs";
import { dirname } from "node:path";

const NETWORK_FILESYSTEMS = [0x6969, 0xff534d42, 0xfe534d42]; // NFS, CIFS, SMB2

/** The number that a query selects. */
export const numberFrom = (db: Database, sql: string): number => Number(db.query(sql).values()[0]?.[0] ?? 0);

/** 0 for a database with no tables yet. */
export const formatOf = (db: Database): number => numberFrom(db, "pragma user_version");

/** Another process may be making the tables at the same moment. */
export function createIfNew(db: Database, schema: string): void {
  if (formatOf(db) === 0) db.transaction(() => formatOf(db) === 0 && db.run(schema)).immediate();
}

/** Sets up a database whose content cannot be made again. */
export function prepareToKeep(db: Database): void {
  // Write-ahead logging needs shared memory, which hosts on a network filesystem do not have.
  const mode = NETWORK_FILESYSTEMS.includes(statfsSync(dirname(db.filename)).type) ? "truncate" : "wal";
  if (formatOf(db) === 0) db.run("pragma auto_vacuum = incremental");
  db.run(`pragma journal_mode = ${mode}; pragma synchronous = normal`);
}

/** A commit in `work` goes all the way to the disk, and takes the commits before it along. */
export function synced<T>(db: Database, work: () => T): T {
  db.run("pragma synchronous = full");
  try {
    return work();
  } finally {
    db.run("pragma synchronous = normal");
  }
}

/** Gives free pages back to the filesystem. */
export function shrink(db: Database): void {
  for (const step of ["incremental_vacuum", "wal_checkpoint(truncate)"]) db.query(`pragma ${step}`).values();
}

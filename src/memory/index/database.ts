/** `.loa/index.db`: files, their words, definitions and imports, and vectors. All of it is derived, so speed comes before durability. */
import { Database, SQLiteError } from "bun:sqlite";
import { rmSync } from "node:fs";
import { createIfNew, formatOf } from "../../config/sqlite.ts";
import type { Definition } from "../../syntax/outline.ts";
import type { FileKind } from "../files.ts";

/** Raise this when the tables, the terms, the outlines or the cards change. An index of another format is rebuilt. */
const FORMAT = 3;

const SCHEMA = `
  create table files (
    id integer primary key, path text not null unique, kind text not null,
    stamp integer not null, hash integer not null, outlined integer not null, fault text);
  create virtual table words using fts5 (path, names, body, content = '', contentless_delete = 1, tokenize = 'ascii');
  create table definitions (
    file integer not null, name text not null, qualified text not null, kind text not null,
    start integer not null, end integer not null, depth integer not null);
  create index definitions_by_file on definitions (file);
  create index definitions_by_name on definitions (name);
  create table headers (file integer primary key, lines integer not null, package text, header text not null);
  create index headers_by_package on headers (package);
  create table cards (file integer not null, start integer not null, hash integer not null, text text not null);
  create index cards_by_file on cards (file);
  create table vectors (hash integer primary key, vector blob not null);
  create table probe (vector blob not null);
  pragma user_version = ${FORMAT};`;

export interface IndexedFile {
  id: number;
  path: string;
  kind: FileKind;
  stamp: number;
  /** Of the text, or 0 for a file that has none. */
  hash: number;
  outlined: number;
  fault: string | null;
}

export type IndexedDefinition = Omit<Definition, "signature" | "doc">;

export const isDamage = (error: unknown): boolean =>
  error instanceof SQLiteError &&
  /CORRUPT|NOTADB|DBMOVED|no such (table|column)/.test(`${error.code} ${error.message}`);

export function deleteIndex(file: string): void {
  for (const suffix of ["", "-journal"]) rmSync(file + suffix, { force: true });
}

/** An index of another format gives way to a new one. */
export function openIndex(file: string): Database {
  const db = open(file);
  if (formatOf(db) === FORMAT) return db;
  const { probes, vectors } = takeVectors(db);
  deleteIndex(file);
  {
    using fresh = open(file);
    const restore = fresh.transaction(() => {
      for (const { vector } of probes) fresh.query("insert into probe values (?)").run(vector);
      for (const { hash, vector } of vectors)
        fresh.query("insert or ignore into vectors values (?, ?)").run(hash, vector);
    });
    restore.immediate();
  }
  return open(file);
}

function open(file: string): Database {
  const db = new Database(file, { strict: true, create: true });
  try {
    db.run("pragma busy_timeout = 30000; pragma trusted_schema = off");
    db.run("pragma journal_mode = truncate; pragma synchronous = off");
    createIfNew(db, SCHEMA);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/**
 * Closes an old index, and gives its vectors. They take minutes to make, and depend only on a card's text and on the
 * model that the probe stands for.
 */
function takeVectors(old: Database) {
  using db = old;
  return {
    probes: db.query<{ vector: Uint8Array }, []>("select vector from probe").all(),
    vectors: db.query<{ hash: number; vector: Uint8Array }, []>("select hash, vector from vectors").all(),
  };
}

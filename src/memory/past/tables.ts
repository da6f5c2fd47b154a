/** `.loa/past.db`: the passages of past work, by their words and by their files. All of it is derived from the journal. */
import { Database } from "bun:sqlite";
import { createIfNew, formatOf, numberFrom } from "../../config/sqlite.ts";
import { foldersAbove } from "../../files/paths.ts";
import type { ProposedRule } from "../../task/notes.ts";
import { deleteIndex, isDamage } from "../index/database.ts";
import { tellingTerms } from "../terms.ts";
import { type AnchoredEntry, type Entry, headed } from "./entries.ts";

/** Raise this when the tables, the terms or the entries change. */
const FORMAT = 4;

/** A deleted task must leave no words behind, so deleted rows are overwritten. */
const SCHEMA = `
  create table tasks (
    id text primary key, session text not null, version text not null, documents text not null, rules text not null);
  create table entries (
    row integer primary key, id text not null unique, task text not null, session text not null, kind text not null,
    time integer not null, report text, forgotten integer not null, body text not null);
  create index entries_by_task on entries (task);
  create index entries_by_report on entries (session, report) where report is not null;
  create table anchors (entry integer not null, path text not null, weight integer not null);
  create index anchors_by_path on anchors (path);
  create index anchors_by_entry on anchors (entry);
  create virtual table words using fts5 (terms, tokenize = 'ascii');
  insert into words (words, rank) values ('secure-delete', 1);
  pragma user_version = ${FORMAT};`;

/** Neither forgotten, nor part of a report that a later task of its session has revised. */
const IS_CURRENT = `not forgotten and (report is null or not exists (
  select 1 from entries as newer
  where newer.session = entries.session and newer.report = entries.report and newer.time > entries.time))`;
const MOST_ROWS = 300;

export interface IndexedTask {
  id: string;
  session: string;
  /** Differs whenever its record, or an edit of it, may have changed its entries. */
  version: string;
  /** When each of the project's files that it is recalled from had last changed. */
  documents: [path: string, changedAt: number][];
}

/** An entry with one of the `WEIGHTS`, for the file that was asked about. */
export type WeightedEntry = Entry & { weight: number };

/** What a text may call a file: each end of its path, and of the paths of its folders. The nearest come first. */
export const namesOf = (path: string): string[] =>
  [path, ...foldersAbove(path).reverse()].flatMap((place) =>
    place.split("/").map((_, index, names) => names.slice(index).join("/")),
  );

/** An outcome is also found by what was asked and by the files that changed. */
export const termsOfEntry = ({ kind, text, title, files, report, headings }: Entry): Set<string> =>
  tellingTerms(kind === "said" ? text : [headed({ headings, text }), report ?? title, ...files].join(" "));

/** Runs `work` on the tables. If they are damaged or of another format, they are made anew. */
export function withTables<T>(file: string, work: (tables: PastTables) => T): T {
  try {
    using tables = new PastTables(file);
    if (tables.prepare()) return work(tables);
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  deleteIndex(file);
  using tables = new PastTables(file);
  tables.prepare();
  return work(tables);
}

export class PastTables {
  readonly #db: Database;

  constructor(file: string) {
    this.#db = new Database(file, { strict: true, create: true });
  }

  /** Returns whether the tables have this release's format. */
  prepare(): boolean {
    this.#db.run("pragma busy_timeout = 30000; pragma trusted_schema = off; pragma secure_delete = on");
    this.#db.run("pragma journal_mode = truncate; pragma synchronous = off");
    createIfNew(this.#db, SCHEMA);
    return formatOf(this.#db) === FORMAT;
  }

  transaction(work: () => void): void {
    this.#db.transaction(work).immediate();
  }

  tasks(): IndexedTask[] {
    const rows = this.#db.query<Record<keyof IndexedTask, string>, []>(
      "select id, session, version, documents from tasks",
    );
    return rows.all().map((row) => ({ ...row, documents: JSON.parse(row.documents) }));
  }

  remove(task: string): void {
    const rows = "(select row from entries where task = ?)";
    for (const from of [`words where rowid in ${rows}`, `anchors where entry in ${rows}`, "entries where task = ?"])
      this.#db.query(`delete from ${from}`).run(task);
    this.#db.query("delete from tasks where id = ?").run(task);
  }

  store({ id, session, version, documents }: IndexedTask, entries: AnchoredEntry[], rules: ProposedRule[]): void {
    this.remove(id);
    this.#db
      .query("insert into tasks values (?, ?, ?, ?, ?)")
      .run(id, session, version, JSON.stringify(documents), JSON.stringify(rules));
    for (const { anchors, ...entry } of entries) {
      const { kind, time, report = null, isForgotten = false } = entry;
      const row = this.#db
        .query("insert into entries values (null, ?, ?, ?, ?, ?, ?, ?, ?)")
        .run(entry.id, id, session, kind, time, report, isForgotten, JSON.stringify(entry)).lastInsertRowid;
      this.#db.query("insert into words (rowid, terms) values (?, ?)").run(row, [...termsOfEntry(entry)].join(" "));
      for (const [path, weight] of anchors)
        this.#db.query("insert into anchors values (?, ?, ?)").run(row, path, weight);
    }
  }

  /** The rules that each task proposed, the newest task first. */
  proposedRules(): [task: string, rules: ProposedRule[]][] {
    const rows = this.#db.query("select id, rules from tasks where rules != '[]' order by id + 0 desc").values();
    return rows.map(([id, rules]) => [String(id), JSON.parse(String(rules))]);
  }

  withIds(ids: string[]): Entry[] {
    return ids.flatMap((id) => this.#entries("entries where id = ?", id));
  }

  forgotten(): Entry[] {
    return this.#entries("entries where forgotten order by time desc");
  }

  latest(most: number): Entry[] {
    return this.#entries(`entries where ${IS_CURRENT} and report is null order by time desc, row limit ?`, most);
  }

  /** The entries that hold any of the terms, the best first. */
  holding(terms: string[]): Entry[] {
    const matching = `words join entries on row = words.rowid where words match ? and ${IS_CURRENT}`;
    const any = terms.map((term) => `"${term}"`).join(" OR ");
    return terms.length > 0 ? this.#entries(`${matching} order by rank, time desc limit ${MOST_ROWS}`, any) : [];
  }

  /** How many entries hold the term, of how many in all. */
  frequencyOf(term: string): [holders: number, total: number] {
    const holders = this.#db.query("select count(*) from words where words match ?").values(`"${term}"`)[0]?.[0];
    return [Number(holders), numberFrom(this.#db, "select count(*) from entries")];
  }

  /** The entries that are anchored to any of the names. The person's weightiest words come first, then the newest. */
  anchoredTo(names: string[]): WeightedEntry[] {
    const rows = this.#db.query<{ body: string; weight: number }, [string]>(
      `select body, max(weight) as weight from anchors join entries on row = entry
       where path in (select value from json_each(?1)) and ${IS_CURRENT} group by row
       order by kind = 'said' desc, 2 desc, time desc limit ${MOST_ROWS}`,
    );
    return rows.all(JSON.stringify(names)).map(({ body, weight }) => ({ ...JSON.parse(body), weight }));
  }

  #entries(from: string, ...values: (string | number)[]): Entry[] {
    const rows = this.#db.query<{ body: string }, typeof values>(`select body from ${from}`).all(...values);
    return rows.map(({ body }) => JSON.parse(body));
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }
}

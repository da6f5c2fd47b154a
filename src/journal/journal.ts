import { Database } from "bun:sqlite";
import { isDiskFull, messageOf, UserError } from "../base/user-error.ts";
import { createIfNew, formatOf, numberFrom, prepareToKeep, shrink, synced } from "../config/sqlite.ts";

const FORMAT = 1;

const SCHEMA = `
  create table events (
    id integer primary key, stream text not null, seq integer not null, time integer not null,
    type text not null, body text not null, hash text not null, unique (stream, seq));
  create index events_by_type on events (type, stream, seq);
  create table heads (stream text primary key, seq integer not null, hash text not null) without rowid;
  create table blocks (hash text primary key, text text not null);
  pragma user_version = ${FORMAT};`;

/** Rows with the hash of the one before, which is null if that is missing. */
const LINKED_ROWS = `
  select stream, seq, time, type, body, hash,
    iif(seq = 1, '', (select hash from events where stream = own.stream and seq = own.seq - 1)) as previous
  from events as own`;
const PAGE_ROWS = 256;
const SHA256 = /[\da-f]{64}/g;

/** An event as stored. `seq` counts from 1 within its stream, and `time` is in milliseconds since 1970. */
export type JournalEntry<Event> = Event & { seq: number; time: number };

interface Row {
  stream: string;
  seq: number;
  time: number;
  body: string;
  hash: string;
}

/** The column `type` repeats the type in `body`, for the index. The hash does not cover it. */
type LinkedRow = Row & { type: string; previous: string | null };

export const sha256 = (text: string): string => Bun.CryptoHasher.hash("sha256", text, "hex");

export const chainHash = (previous: string, row: Omit<Row, "hash">): string =>
  sha256(`${previous}\n${row.stream}\n${row.seq}\n${row.time}\n${row.body}`);

/**
 * Append-only streams of events, each chained by SHA-256 to the one before, and content-addressed blocks of text.
 * A task is one stream. Any number of processes may read and append.
 *
 *     journal.append("7", { type: "steered", text: "Leave api/ alone." });
 */
export class Journal {
  readonly #db: Database;

  constructor(file: string, { readonly = false } = {}) {
    try {
      this.#db = new Database(file, { strict: true, readonly, create: !readonly });
      this.#db.run("pragma busy_timeout = 30000; pragma trusted_schema = off");
      if (formatOf(this.#db) > FORMAT)
        throw new UserError(`${file} was written by a newer Loa. Upgrade Loa to open it.`);
      if (readonly) return;
      prepareToKeep(this.#db);
      this.#db.run("pragma secure_delete = fast");
      createIfNew(this.#db, SCHEMA);
    } catch (error) {
      if (error instanceof UserError || isDiskFull(error)) throw error;
      throw new UserError(`Cannot open ${file}: ${messageOf(error)}. Restore it, or move it aside to start a new one.`);
    }
  }

  /** Runs `work` with the write lock held, so that what it reads is still true when it appends. */
  transaction<T>(work: () => T): T {
    return this.#db.transaction(work).immediate();
  }

  /** Commits `work` all the way to the disk. For intents: a power cut must not forget an effect that happened. */
  durably<T>(work: () => T): T {
    return synced(this.#db, () => this.transaction(work));
  }

  append<Event extends { type: string }>(stream: string, event: Event): void {
    this.transaction(() => {
      const head = this.head(stream);
      const row = { stream, seq: (head?.seq ?? 0) + 1, time: Date.now(), body: JSON.stringify(event) };
      const hash = chainHash(head?.hash ?? "", row);
      this.#db
        .query("insert into events (stream, seq, time, type, body, hash) values (?, ?, ?, ?, ?, ?)")
        .run(stream, row.seq, row.time, event.type, row.body, hash);
      this.#db.query("insert or replace into heads values (?, ?, ?)").run(stream, row.seq, hash);
    });
  }

  /** The end of a stream, kept apart from its rows so that a cut tail shows. */
  head(stream: string): { seq: number; hash: string } | null {
    return this.#db.query<{ seq: number; hash: string }, [string]>("select * from heads where stream = ?").get(stream);
  }

  /** A stream's rows as stored, read a page at a time so that a long one takes no more memory. */
  *rows(stream: string, after = 0): Generator<LinkedRow> {
    for (let last: number | undefined = after; last !== undefined; ) {
      const rows = this.#select(`stream = ? and seq > ? order by seq limit ${PAGE_ROWS}`, stream, last);
      yield* rows;
      last = rows[PAGE_ROWS - 1]?.seq;
    }
  }

  #select(condition: string, ...values: (string | number)[]): LinkedRow[] {
    return this.#db.query<LinkedRow, typeof values>(`${LINKED_ROWS} where ${condition}`).all(...values);
  }

  /** The events after `after`. A damaged record stays where it is: it is passed over here, and named by `verify`. */
  *read<Event>(stream: string, after = 0): Generator<JournalEntry<Event>> {
    for (const row of this.rows(stream, after)) yield* parse<Event>(row);
  }

  at<Event>(stream: string, seq: number): JournalEntry<Event> | undefined {
    return this.#select("stream = ? and seq = ?", stream, seq).flatMap(parse<Event>)[0];
  }

  /** Every event of one type, in the order written, from one stream or from all. */
  ofType<Event>(type: string, stream?: string): (JournalEntry<Event> & { stream: string })[] {
    const rows =
      stream === undefined
        ? this.#select("type = ? order by id", type)
        : this.#select("type = ? and stream = ? order by seq", type, stream);
    return rows.flatMap((row) => parse<Event>(row).map((entry) => ({ ...entry, stream: row.stream })));
  }

  /** A stream's last event of one type, up to event `upTo`. */
  last<Event>(type: string, stream: string, upTo: number): JournalEntry<Event> | undefined {
    const condition = "type = ? and stream = ? and seq <= ? order by seq desc limit 1";
    return this.#select(condition, type, stream, upTo).flatMap(parse<Event>)[0];
  }

  /** A number that differs once another connection has written to the file. */
  get version(): number {
    return numberFrom(this.#db, "pragma data_version");
  }

  /** The newest event of any of these types, in any stream. */
  latest(types: string[]): { stream: string; type: string } | null {
    const sql =
      "select stream, type from events where +type in (select value from json_each(?)) order by id desc limit 1";
    return this.#db.query<{ stream: string; type: string }, [string]>(sql).get(JSON.stringify(types));
  }

  /** For each stream, the number of its last event of this type. */
  lastSeqs(type: string): Map<string, number> {
    const rows = this.#db.query("select stream, max(seq) from events where type = ? group by stream").values(type);
    return new Map(rows as [string, number][]);
  }

  streams(): string[] {
    return this.#db.query("select stream from heads").values().map(String);
  }

  putBlock(text: string): string {
    const hash = sha256(text);
    this.#db.query("insert or ignore into blocks values (?, ?)").run(hash, text);
    return hash;
  }

  block(hash: string): string | undefined {
    return this.#db.query<{ text: string }, [string]>("select text from blocks where hash = ?").get(hash)?.text;
  }

  dropStream(stream: string): void {
    for (const table of ["events", "heads"]) this.#db.query(`delete from ${table} where stream = ?`).run(stream);
  }

  /**
   * Drops the blocks that no event names, and shrinks the file. Returns every hash that an event names outside the
   * streams in `except`. They are found in the text, so that a damaged event, or one of a kind added later, keeps what
   * it needs.
   */
  dropUnnamedBlocks(except = new Set<string>()): Set<string> {
    const [named, namedByExcepted] = [new Set<string>(), new Set<string>()];
    this.transaction(() => {
      for (const { stream, body } of this.#db.query<Row, []>("select stream, body from events").iterate()) {
        const hashes = except.has(stream) ? namedByExcepted : named;
        for (const [hash] of String(body).matchAll(SHA256)) hashes.add(Buffer.from(hash).toString());
      }
      const blocks = this.#db.query<{ hash: string }, []>("select hash from blocks").all();
      for (const { hash } of blocks)
        if (!named.has(hash) && !namedByExcepted.has(hash))
          this.#db.query("delete from blocks where hash = ?").run(hash);
    });
    shrink(this.#db);
    return named;
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }
}

/** Whether a row is as it was written, as far as the row before it can tell. */
export const isIntact = (row: LinkedRow): boolean => parse(row).length > 0;

function parse<Event>(row: LinkedRow): JournalEntry<Event>[] {
  const { body, seq, time, type, previous, hash } = row;
  if (previous !== null && chainHash(previous, row) !== hash) return [];
  try {
    const event = JSON.parse(body);
    return event.type === type ? [Object.assign(event, { seq, time })] : [];
  } catch {
    return [];
  }
}

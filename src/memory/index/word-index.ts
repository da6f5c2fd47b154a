/** Keeps the words and definitions of `index.db` equal to the disk, and answers questions about them. */
import type { Database } from "bun:sqlite";
import { languageOf } from "../../syntax/languages.ts";
import type { Definition } from "../../syntax/outline.ts";
import {
  hashOf,
  KINDS,
  type Kind,
  kindOf,
  listFiles,
  MAX_INDEXED_BYTES,
  type ProjectFile,
  readText,
} from "../files.ts";
import { Pace } from "../pace.ts";
import { memoized, termsOfWord, WORD } from "../terms.ts";
import { cardsOf } from "./cards.ts";
import type { IndexedDefinition, IndexedFile } from "./database.ts";

/** A file as read, ready to be stored. */
interface Reading extends Pick<ProjectFile, "path" | "stamp"> {
  text: string | undefined;
  /** Undefined if the file was not parsed. */
  definitions?: Definition[];
  fault?: string;
}

const BATCH_CHARS = 500_000;
const SLOW_SCAN_MS = 200;
const STALL_MS = 1000;

/** Lock files, translations and vendored code are often most of the bytes, and seldom what a description asks for. */
const GENERATED_CHARS = 1000;
const indexedLength = (kind: Kind) => (kind === "generated" ? GENERATED_CHARS : MAX_INDEXED_BYTES);

export class WordIndex {
  /** Files indexed, and files to index, since the index last matched the disk. */
  done = 0;
  total = 0;
  /** The files of the latest scan. */
  files: ProjectFile[] = [];
  /** The latest file that gave trouble. */
  fault: string | undefined;
  /** When the work that is now queued began. */
  behindSince = 0;
  #batches = 0;
  #lastScan = { ended: 0, took: 0 };
  readonly #pace: Pace;
  #spaced = termSpacer();
  #queue: ProjectFile[] = [];
  /** The stamps of the files in the batch under way, which a scan must not queue again. */
  readonly #taken = new Map<string, number>();
  #working: Promise<void> | undefined;
  #scanning: Promise<ProjectFile[]> | undefined;

  constructor(
    readonly root: string,
    readonly db: Database,
    readonly signal: AbortSignal,
  ) {
    this.#pace = new Pace(signal);
  }

  get busy(): boolean {
    return this.#queue.length > 0 || this.#working !== undefined || this.#scanning !== undefined;
  }

  /** Lists the project's files, forgets those that are gone and queues those that changed. Callers share a scan under way. */
  scan(): Promise<ProjectFile[]> {
    this.#scanning ??= this.#scan().finally(() => {
      this.#scanning = undefined;
    });
    return this.#scanning;
  }

  async #scan(): Promise<ProjectFile[]> {
    const started = performance.now();
    if (this.#queue.length === 0) this.behindSince = started;
    const files = await listFiles(this.root, new Pace(this.signal));
    const stamps = new Map(this.db.query("select path, stamp from files").values() as [string, number][]);
    const changed = files.filter(({ path, stamp }) => (this.#taken.get(path) ?? stamps.get(path)) !== stamp);
    for (const { path } of files) stamps.delete(path);
    if (stamps.size > 0) {
      this.#write(() => {
        for (const gone of stamps.keys()) this.#remove(gone);
      });
    }
    const byKind = Object.groupBy(changed, ({ path }) => kindOf(path));
    this.#queue = KINDS.flatMap((kind) => byKind[kind] ?? []).reverse();
    if (!this.#working) this.done = 0;
    this.total = this.done + this.#taken.size + changed.length;
    this.files = files;
    this.#lastScan = { ended: performance.now(), took: performance.now() - started };
    return files;
  }

  /** Scans, unless the project is so large that it was slow, and it ended moments ago. For hints, never for searches. */
  async scanIfOld(): Promise<ProjectFile[]> {
    const { ended, took } = this.#lastScan;
    return took > SLOW_SCAN_MS && performance.now() - ended < 5 * took ? this.files : this.scan();
  }

  async refresh(): Promise<void> {
    await this.scan();
    await this.catchUp();
  }

  /** Indexes what the scans have queued, or only that of the first kind. Each batch is kept, so a restart goes on from there. */
  async catchUp(only?: "source"): Promise<void> {
    const isWanted = (next: ProjectFile | undefined) => next && (!only || kindOf(next.path) === only);
    while (this.#working || isWanted(this.#queue.at(-1))) {
      this.#working ??= this.#indexBatch().finally(() => {
        this.#working = undefined;
        this.#taken.clear();
      });
      await this.#working;
      if (only && !isWanted(this.#queue.at(-1))) return;
    }
    this.#spaced = termSpacer();
  }

  async #indexBatch(): Promise<void> {
    const batch: Reading[] = [];
    const touched: ProjectFile[] = [];
    for (let chars = 0; chars < BATCH_CHARS; ) {
      if (this.#pace.due) await this.#pace.rest();
      const file = this.#queue.pop();
      if (!file) break;
      this.#taken.set(file.path, file.stamp);
      const text = readText(this.root, file.path);
      chars += 500 + (text?.length ?? 0);
      if (text !== undefined && this.file(file.path)?.hash === hashOf(text)) {
        touched.push(file);
        continue;
      }
      // Tests and examples are often most of the code. Each is parsed when a search first lands on it.
      batch.push({ ...file, text, ...(kindOf(file.path) === "source" && (await parse(file.path, text))) });
    }
    this.#write(() => {
      for (const reading of batch) this.#store(reading);
      for (const { path, stamp } of touched)
        this.db.query("update files set stamp = ? where path = ?").run(stamp, path);
    });
    this.done = Math.min(this.total, this.done + batch.length + touched.length);
    // Left to itself, the collector lets a long run's garbage double the process.
    if (++this.#batches % 6 === 0) Bun.gc(true);
  }

  #write(work: () => void): void {
    this.signal.throwIfAborted();
    this.db.transaction(work).immediate();
  }

  #remove(path: string): void {
    const id = this.file(path)?.id;
    if (id === undefined) return;
    this.db.query("delete from files where id = ?").run(id);
    this.db.query("delete from words where rowid = ?").run(id);
    this.db.query("delete from definitions where file = ?").run(id);
    this.db.query("delete from cards where file = ?").run(id);
  }

  #store({ path, stamp, text, definitions, fault }: Reading): void {
    const spaced = this.#spaced;
    if (fault) this.fault = `${path} ${fault}`;
    this.#remove(path);
    const kind = kindOf(path);
    const id = this.db
      .query("insert into files values (null, ?, ?, ?, ?, 0, ?)")
      .run(path, kind, stamp, text === undefined ? 0 : hashOf(text), fault ?? null).lastInsertRowid;
    if (text === undefined) return;
    const named = definitions ?? [];
    this.db
      .query("insert into words (rowid, path, names, body) values (?, ?, ?, ?)")
      .run(
        id,
        spaced(path),
        spaced(named.map(({ name }) => name).join(" ")),
        spaced(text.slice(0, indexedLength(kind))),
      );
    if (definitions) this.#storeDefinitions(id, definitions);
    const addCard = this.db.query("insert into cards values (?, ?, ?, ?)");
    for (const card of kind === "source" ? cardsOf(path, text, named) : []) {
      addCard.run(id, card.start, hashOf(card.text), card.text);
    }
  }

  #storeDefinitions(file: number | bigint, definitions: Definition[]): void {
    const add = this.db.query("insert into definitions values (?, ?, ?, ?, ?, ?, ?)");
    for (const { name, qualified, kind, start, end, depth } of definitions)
      add.run(file, name, qualified, kind, start, end, depth);
    this.db.query("update files set outlined = 1 where id = ?").run(file);
  }

  file(path: string): IndexedFile | null {
    return this.db.query<IndexedFile, [string]>("select * from files where path = ?").get(path);
  }

  /** The definitions of exactly this text, parsed now if need be. */
  async definitions(path: string, text: string): Promise<IndexedDefinition[]> {
    if (!languageOf(path)) return [];
    const hash = hashOf(text);
    const known = this.file(path);
    if (known?.outlined && known.hash === hash) {
      return this.db
        .query<IndexedDefinition, [number]>("select * from definitions where file = ? order by rowid")
        .all(known.id);
    }
    const { definitions } = await parse(path, text);
    this.#write(() => {
      const file = this.file(path);
      if (file?.hash === hash && !file.outlined) this.#storeDefinitions(file.id, definitions);
    });
    return definitions;
  }

  /** Where source files define `name`. */
  definitionsNamed(name: string): (IndexedDefinition & { path: string })[] {
    return this.db
      .query<IndexedDefinition & { path: string }, [string]>(
        `select definitions.*, path from definitions join files on files.id = file
         where name = ? and files.kind = 'source' order by path, start limit 500`,
      )
      .all(name);
  }

  /** The files that hold a term, each with BM25's measure of how much. Only their proportions mean anything. */
  postings(term: string): [file: number, strength: number][] {
    return this.db.query("select rowid, -bm25(words, 8, 3, 1) from words where words match ?").values(`"${term}"`) as [
      number,
      number,
    ][];
  }

  /** The files that hold all these terms, and those too large for the index to know. */
  mayHold(terms: string[]): Set<string> {
    const rows = this.db
      .query("select path from files where id in (select rowid from words where words match ?)")
      .values(terms.map((term) => `"${term}"`).join(" "));
    const large = this.files
      .filter(({ path, size }) => size > GENERATED_CHARS && size > indexedLength(kindOf(path)))
      .map(({ path }) => path);
    return new Set([...(rows.flat() as string[]), ...large]);
  }

  /** Each file that has text. */
  texts(): Pick<IndexedFile, "id" | "path" | "kind">[] {
    return this.db.query<IndexedFile, []>("select id, path, kind from files where hash != 0").all();
  }

  counts(): { files: number; definitions: number; vectors: number } {
    const count = (rows: string) => Number(this.db.query(`select count(*) from ${rows}`).values()[0]?.[0]);
    return {
      files: count("files where hash != 0"),
      definitions: count("definitions where file in (select id from files where kind = 'source')"),
      vectors: count("vectors where hash in (select hash from cards)"),
    };
  }

  faults(): string[] {
    const rows = this.db.query<IndexedFile, []>("select path, fault from files where fault is not null").all();
    return rows.map(({ path, fault }) => `${path} ${fault}`);
  }
}

/** Returns a function that rewrites a text as its terms with spaces between, which is all that FTS5 then has to split. */
function termSpacer(): (text: string) => string {
  const spacedWord = memoized((word) => termsOfWord(word).join(" "));
  return (text) => (text.match(WORD) ?? []).map((word) => spacedWord(word)).join(" ");
}

async function parse(path: string, text: string | undefined): Promise<{ definitions: Definition[]; fault?: string }> {
  if (text === undefined || !languageOf(path)) return { definitions: [] };
  const { outline } = await import("../../syntax/outline.ts");
  const started = performance.now();
  const definitions = await outline(path, text);
  const stalled = definitions.length === 0 && performance.now() - started > STALL_MS;
  return stalled ? { definitions, fault: "stalls the parser, so it is indexed as plain text" } : { definitions };
}

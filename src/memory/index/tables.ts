/** The words, definitions and imports in `index.db`: how they are stored, and the questions that they answer. */
import type { Database } from "bun:sqlite";
import { numberFrom } from "../../config/sqlite.ts";
import { splitLines } from "../../files/text.ts";
import type { Header } from "../../syntax/imports.ts";
import { languageOf } from "../../syntax/languages.ts";
import { type Survey, survey } from "../../syntax/outline.ts";
import { type FileKind, kindOf, MAX_INDEXED_BYTES, type ProjectFile, readText, shortHash } from "../files.ts";
import { cardsOf } from "./cards.ts";
import type { IndexedDefinition, IndexedFile } from "./database.ts";

/** A file as read, ready to be stored. */
export interface FileUpdate extends Pick<ProjectFile, "path" | "stamp"> {
  text: string | undefined;
  /** Undefined if the file was not parsed. */
  parsed?: Survey;
  fault?: string;
}

export type PlacedDefinition = IndexedDefinition & { path: string };

const STALL_MS = 1000;

/** Lock files, translations and vendored code are often most of the bytes, and seldom what a description asks for. */
const GENERATED_CHARS = 1000;
const indexedLength = (kind: FileKind) => (kind === "generated" ? GENERATED_CHARS : MAX_INDEXED_BYTES);

export class IndexTables {
  /** The files of the latest scan. */
  files: ProjectFile[] = [];

  constructor(
    readonly root: string,
    readonly db: Database,
    readonly signal: AbortSignal,
    private readonly mask: (text: string) => string,
  ) {}

  get paths(): string[] {
    return this.files.map(({ path }) => path);
  }

  /** By path, the stamp that each file had when it was read. */
  stamps(): Map<string, number> {
    return new Map(this.db.query("select path, stamp from files").values() as [string, number][]);
  }

  /** Stores the files that were `read`, and the new stamps of those only `touched`. `spaced` is a `termSpacer`. */
  update(read: FileUpdate[], touched: ProjectFile[], spaced: (text: string) => string): void {
    const restamp = this.db.query("update files set stamp = ? where path = ?");
    this.#write(() => {
      for (const reading of read) {
        const { path, stamp, text } = reading;
        // Another process may have stored this text meanwhile, and be using what it has since parsed of it.
        if (this.holdsText(path, text)) restamp.run(stamp, path);
        else this.#store(reading, spaced);
      }
      for (const { path, stamp } of touched) restamp.run(stamp, path);
    });
  }

  remove(paths: string[]): void {
    this.#write(() => {
      for (const path of paths) this.#remove(path);
    });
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
    this.db.query("delete from headers where file = ?").run(id);
    this.db.query("delete from cards where file = ?").run(id);
  }

  #store({ path, stamp, text, parsed, fault }: FileUpdate, spaced: (text: string) => string): void {
    this.#remove(path);
    const kind = kindOf(path);
    const id = this.db
      .query("insert into files values (null, ?, ?, ?, ?, 0, ?)")
      .run(path, kind, stamp, text === undefined ? 0 : shortHash(text), fault ?? null).lastInsertRowid;
    if (text === undefined) return;
    const named = parsed?.definitions ?? [];
    const columns = [path, named.map(({ name }) => name).join(" "), text.slice(0, indexedLength(kind))];
    this.db.query("insert into words (rowid, path, names, body) values (?, ?, ?, ?)").run(id, ...columns.map(spaced));
    if (parsed) this.#storeSurvey(id, parsed, text);
    const addCard = this.db.query("insert into cards values (?, ?, ?, ?)");
    for (const card of kind === "source" ? cardsOf(path, text, named, this.mask) : []) {
      addCard.run(id, card.start, shortHash(card.text), card.text);
    }
  }

  #storeSurvey(file: number | bigint, { definitions, header }: Survey, text: string): void {
    const add = this.db.query("insert into definitions values (?, ?, ?, ?, ?, ?, ?)");
    for (const { name, qualified, kind, start, end, depth } of definitions)
      add.run(file, name, qualified, kind, start, end, depth);
    this.db
      .query("insert into headers values (?, ?, ?, ?)")
      .run(file, splitLines(text).length, header.package ?? null, JSON.stringify(header));
    this.db.query("update files set outlined = 1 where id = ?").run(file);
  }

  file(path: string): IndexedFile | null {
    return this.db.query<IndexedFile, [string]>("select * from files where path = ?").get(path);
  }

  holdsText(path: string, text: string | undefined): boolean {
    return text !== undefined && this.file(path)?.hash === shortHash(text);
  }

  /** The definitions of exactly this text, parsed now if need be. */
  async definitions(path: string, text: string): Promise<IndexedDefinition[]> {
    if (!languageOf(path)) return [];
    return (await this.#parseIfNew(path, text))?.definitions ?? this.storedDefinitions(path);
  }

  /** The imports of a file as it is on the disk now. */
  async header(path: string): Promise<Header | undefined> {
    const text = languageOf(path) && readText(this.root, path);
    return text ? ((await this.#parseIfNew(path, text))?.header ?? this.storedHeader(path)) : undefined;
  }

  /** Undefined if the tables hold the parse of this text already. */
  async #parseIfNew(path: string, text: string): Promise<Survey | undefined> {
    const hash = shortHash(text);
    const known = this.file(path);
    if (known?.outlined && known.hash === hash) return undefined;
    const { parsed } = await parse(path, text);
    this.#write(() => {
      const file = this.file(path);
      if (file?.hash === hash && !file.outlined) this.#storeSurvey(file.id, parsed, text);
    });
    return parsed;
  }

  storedDefinitions(path: string): IndexedDefinition[] {
    return this.db
      .query<IndexedDefinition, [string]>(
        "select * from definitions where file = (select id from files where path = ?) order by rowid",
      )
      .all(path);
  }

  storedHeader(path: string): Header | undefined {
    const row = this.db
      .query<{ header: string }, [string]>("select header from headers join files on id = file where path = ?")
      .get(path);
    return row ? JSON.parse(row.header) : undefined;
  }

  /** Each parsed file of code, by path. */
  codeFiles(): { path: string; lines: number }[] {
    const rows = this.db.query<{ path: string; lines: number }, []>(
      "select path, lines from headers join files on id = file where kind != 'generated' order by path",
    );
    return rows.all().filter(({ path }) => languageOf(path));
  }

  /** The parsed files that declare this package or namespace. */
  filesOfPackage(name: string): string[] {
    const rows = this.db.query("select path from headers join files on id = file where package = ? order by path");
    return rows.values(name).flat() as string[];
  }

  /** A file as it is on the disk now. It is empty if it cannot be read, and has no definitions if it is very large. */
  async read(path: string, maxBytes?: number) {
    const text = readText(this.root, path, maxBytes) ?? "";
    const definitions = text.length > MAX_INDEXED_BYTES ? [] : await this.definitions(path, text);
    return { text, lines: splitLines(text), definitions };
  }

  /** The tests, examples and type declarations whose definitions are not known yet. */
  unparsed(): string[] {
    const rows = this.db.query("select path from files where kind != 'generated' and hash != 0 and not outlined");
    return (rows.values().flat() as string[]).filter(languageOf);
  }

  /** Where source files define `name`. */
  definitionsNamed(name: string): PlacedDefinition[] {
    return this.db
      .query<PlacedDefinition, [string]>(
        `select definitions.*, path from definitions join files on files.id = file
         where name = ? and files.kind = 'source' order by path, start limit 500`,
      )
      .all(name);
  }

  /** The files that hold a term, each with its BM25 score. The scores can only be compared with one another. */
  postings(term: string): [file: number, strength: number][] {
    const rows = this.db.query("select rowid, -bm25(words, 8, 3, 1) from words where words match ?");
    return rows.values(`"${term}"`) as [number, number][];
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
    const count = (rows: string) => numberFrom(this.db, `select count(*) from ${rows}`);
    return {
      files: count("files where hash != 0"),
      definitions: count("definitions where file in (select id from files where kind = 'source')"),
      vectors: count("vectors where hash in (select hash from cards)"),
    };
  }

  faults(): string[] {
    return this.db.query("select path || ' ' || fault from files where fault is not null").values().flat() as string[];
  }
}

export async function parse(path: string, text = ""): Promise<{ parsed: Survey; fault?: string }> {
  const started = performance.now();
  const parsed = await survey(path, text);
  const stalled = parsed.definitions.length === 0 && performance.now() - started > STALL_MS;
  return stalled ? { parsed, fault: "stalls the parser, so it is indexed as plain text" } : { parsed };
}

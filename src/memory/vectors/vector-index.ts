/** Keeps a vector for each card, and finds the cards nearest to a query. Vectors are keyed by the card's text, so they outlive edits. */
import type { Database } from "bun:sqlite";
import { loadSqliteVec } from "../../../wasm/sqlite-vec.ts";
import { messageOf } from "../../base/user-error.ts";
import { numberFrom } from "../../config/sqlite.ts";
import type { SearchQuery } from "../search/query.ts";
import type { Nearness } from "../search/rank.ts";
import { partsOf } from "../terms.ts";
import type { Embedder } from "./embedder.ts";

interface Card {
  row: number;
  hash: number;
  text: string;
}

/**
 * Sent with every request. A server may swap its model and keep the name, but then this text gets another vector.
 * So vectors of two models are never compared, whatever the settings say.
 */
const PROBE = "read a file";
const SAME_MODEL = 0.02;

const BATCH = 64;
const LONG_WORK = 1000;
/** After an edit, a search embeds this many new cards itself. */
const TOP_UP = 24;
const NEAREST = 600;

const MISSING = "from cards where hash not in (select hash from vectors)";

/** One byte a dimension. Cosine distance ignores the scale. */
function quantize(vector: Float32Array): Int8Array {
  const scale = 127 / (vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1);
  return Int8Array.from(vector, (value) => Math.round(value * scale));
}

export class VectorIndex {
  done = 0;
  total = 0;
  /** Cards that the model refused, by hash. They are tried again by the next process. */
  readonly refused = new Map<number, string>();
  #working: Promise<void> | undefined;

  constructor(
    readonly db: Database,
    readonly embedder: Embedder,
    readonly signal: AbortSignal,
  ) {
    loadSqliteVec(db);
    // A search reads every vector twice.
    db.run("pragma cache_size = -8000");
  }

  get busy(): boolean {
    return this.#working !== undefined;
  }

  /** Embeds every card that has no vector. Each batch is kept. A `helper` with the same model shares long work. */
  catchUp(helper?: Promise<Embedder>): Promise<void> {
    this.#working ??= this.#work(helper).finally(() => {
      this.#working = undefined;
    });
    return this.#working;
  }

  async #work(helper: Promise<Embedder> | undefined): Promise<void> {
    this.done = 0;
    this.total = numberFrom(this.db, `select count(distinct hash) ${MISSING}`);
    let after = 0;
    const lane = async (embedder: Embedder) => {
      for (let cards = this.#missing(BATCH, after); cards.length > 0; cards = this.#missing(BATCH, after)) {
        after = cards.at(-1)?.row ?? 0;
        await this.#embedCards(cards, embedder);
        this.done = Math.min(this.total, this.done + cards.length);
      }
    };
    await Promise.all([lane(this.embedder), this.total > LONG_WORK && helper?.then(lane)]);
    // Old vectors are kept for a while, since a switch back to another branch needs them again.
    if (numberFrom(this.db, "select (select count(*) from vectors) > 2 * (select count(*) from cards) + 1000")) {
      this.db.run("delete from vectors where hash not in (select hash from cards)");
    }
  }

  #missing(most: number, afterRow = 0): Card[] {
    return this.db
      .query<Card, [number, string, number]>(
        `select rowid as row, hash, text ${MISSING} and rowid > ? and hash not in (select value from json_each(?)) order by rowid limit ?`,
      )
      .all(afterRow, JSON.stringify([...this.refused.keys()]), most);
  }

  /** Halves a batch that fails until the refused cards stand alone. If the probe alone fails, the model is at fault. */
  async #embedCards(cards: Card[], embedder = this.embedder): Promise<void> {
    const unique = [...new Map(cards.map((card) => [card.hash, card])).values()];
    if (unique.length === 0) return;
    let answer: Float32Array[];
    try {
      answer = await embedder.embed([PROBE, ...unique.map(({ text }) => text)]);
    } catch (error) {
      this.signal.throwIfAborted();
      await embedder.embed([PROBE]);
      if (unique.length === 1) return void this.refused.set(unique[0]?.hash ?? 0, messageOf(error));
      await this.#embedCards(unique.slice(0, unique.length >> 1), embedder);
      return this.#embedCards(unique.slice(unique.length >> 1), embedder);
    }
    const [probe, ...vectors] = answer.map(quantize);
    this.#store(probe, unique, vectors);
  }

  /** Stores the cards' vectors. The old ones are dropped first if they came from another model than this probe did. */
  #store(probe: Int8Array = new Int8Array(), cards: Card[] = [], vectors: Int8Array[] = []): void {
    this.signal.throwIfAborted();
    const same = `select 1 from probe where case when length(vector) = length(?1) then vec_distance_cosine(vec_int8(vector), vec_int8(?1)) < ${SAME_MODEL} end`;
    const insert = this.db.query("insert or replace into vectors values (?, ?)");
    const write = this.db.transaction(() => {
      if (!this.db.query(same).get(probe)) {
        this.db.run("delete from vectors; delete from probe");
        this.db.query("insert into probe values (?)").run(probe);
      }
      for (const [i, { hash }] of cards.entries()) insert.run(hash, vectors[i] ?? null);
    });
    write.immediate();
  }

  /** The query's vector: that of its first line and that of the whole, in equal parts. With no query, only checks the model. */
  async embedQuery(query?: SearchQuery): Promise<Int8Array> {
    const texts = [...new Set(query ? [query.title, query.text] : [])].map(
      (text) => partsOf((this.embedder.mask?.(text) ?? text).slice(0, 700)).join(" ") || "?",
    );
    const [probe = new Float32Array(), ...vectors] = await this.embedder.embed([PROBE, ...texts]);
    this.#store(quantize(probe));
    const lengths = vectors.map((vector) => Math.hypot(...vector));
    return quantize(
      probe.map((_, i) => vectors.reduce((sum, vector, n) => sum + (vector[i] ?? 0) / (lengths[n] ?? 1), 0)),
    );
  }

  /** Undefined while so many cards lack a vector that the others would rank too high. */
  async nearest(vector: Int8Array): Promise<Nearness | undefined> {
    const cards = numberFrom(this.db, "select count(*) from cards");
    const missing = this.#missing(Math.ceil(TOP_UP + 1 + cards / 10));
    if (missing.length > TOP_UP + cards / 10) return undefined;
    if (missing.length <= TOP_UP) await this.#embedCards(missing);
    const rows = this.db
      .query(
        `select path, start, similarity from (
           select file, start, 1 - vec_distance_cosine(vec_int8(vector), vec_int8(?)) as similarity
           from cards join vectors using (hash) order by similarity desc limit ?)
         join files on files.id = file order by similarity desc`,
      )
      .values(vector, Math.min(NEAREST, Math.ceil(cards / 2) + 1)) as [string, number, number][];
    const floor = rows.at(-1)?.[2] ?? 0;
    const nearness: Nearness = new Map();
    for (const [path, start, similarity] of rows) {
      nearness.getOrInsert(path, new Map()).set(start, similarity - floor);
    }
    return nearness;
  }
}

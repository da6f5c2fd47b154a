/** Search by meaning, as an extra that may be absent: nothing loads until it is needed, and after a fault search goes by words. */
import type { Database } from "bun:sqlite";
import { availableParallelism } from "node:os";
import { messageOf } from "../../base/user-error.ts";
import { within } from "../../base/within.ts";
import type { Settings } from "../../config/settings.ts";
import { isDamage } from "../index/database.ts";
import type { SearchQuery } from "../search/query.ts";
import type { Nearness } from "../search/rank.ts";
import { embedderFor } from "./embedder.ts";
import { VectorIndex } from "./vector-index.ts";

/** The longest that a search waits for the model. */
const PATIENCE_MS = 3000;
/** With fewer cards than this, words alone do nearly as well, and the model would cost more than all the rest of Loa. */
const LARGE_PROJECT = 2000;

export class Meaning {
  vectors: VectorIndex | undefined;
  #fault: string | undefined;

  constructor(
    readonly db: Database,
    readonly settings: Settings,
    readonly root: string,
    readonly signal: AbortSignal,
  ) {}

  get fault(): string | undefined {
    const refused = [...(this.vectors?.refused.values() ?? [])];
    if (this.#fault || refused.length === 0) return this.#fault;
    return `The embedding model refused ${refused.length} of the texts: ${refused[0]}`;
  }

  get isWorthLoading(): boolean {
    return this.vectors?.embedder.isWarm || this.#hasOver(LARGE_PROJECT, "cards");
  }

  #hasOver(count: number, table: "cards" | "vectors"): boolean {
    return this.db.query(`select 1 from ${table} limit 1 offset ?`).get(count) !== null;
  }

  /** Embeds whatever is new, or everything if the model has changed. It takes a second core once `spareCore` resolves. */
  async catchUp(spareCore?: Promise<void>): Promise<void> {
    await this.#try(async (vectors) => {
      if (this.#hasOver(0, "vectors")) await vectors.embedQuery();
      const helper = embedderFor(this.settings, this.root);
      const free = availableParallelism() > 1 ? spareCore?.then(() => helper) : undefined;
      free?.catch(() => {}); // The caller awaits `spareCore` too, and reports its failure.
      await vectors.catchUp(free).finally(() => helper.close());
    });
  }

  /** Starts to embed the query at once. Call the result when the word index is ready. */
  ask(query: SearchQuery): () => Promise<Nearness | undefined> {
    const embedding = this.#hasOver(0, "vectors") ? this.#try((vectors) => vectors.embedQuery(query)) : undefined;
    embedding?.catch(() => {}); // Thrown again below, if the answer is still wanted.
    const answer = async () => {
      const vector = await embedding;
      return { nearness: vector && (await this.#try((vectors) => vectors.nearest(vector))) };
    };
    return async () => {
      const timely = await within(PATIENCE_MS, answer());
      if (!timely) this.#fault = `Search by meaning is off: the embedding model took over ${PATIENCE_MS / 1000} s.`;
      return timely?.nearness;
    };
  }

  async #try<T>(work: (vectors: VectorIndex) => Promise<T>): Promise<T | undefined> {
    if (this.settings.embedding_model === "none") return undefined;
    try {
      this.vectors ??= new VectorIndex(this.db, embedderFor(this.settings, this.root), this.signal);
      const result = await work(this.vectors);
      this.#fault = undefined;
      return result;
    } catch (error) {
      if (isDamage(error)) throw error;
      this.#fault = `Search by meaning is off: ${messageOf(error)}`;
      return undefined;
    }
  }
}

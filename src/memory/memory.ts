/** What Loa knows about a project: its index, search over it, and Narrative Frames. */
import { join } from "node:path";
import type { Settings } from "../config/settings.ts";
import { messageOf } from "../config/user-error.ts";
import type { Journal } from "../journal/journal.ts";
import { type Frame, Frames } from "./frames/frames.ts";
import { type FrameRequest, recall } from "./frames/recall.ts";
import { deleteIndex, isDamage, openIndex } from "./index/database.ts";
import { WordIndex } from "./index/word-index.ts";
import { type CodeRequest, type Excerpt, likelyCode } from "./likely-code.ts";
import { within } from "./pace.ts";
import { projectMap } from "./project-map.ts";
import type { SearchResult } from "./search/results.ts";
import { type SearchOptions, search } from "./search/search.ts";

export interface Progress {
  phase: "idle" | "words" | "vectors";
  done: number;
  total: number;
  files: number;
  fault?: string;
}

/** The longest that a prompt waits for the word index. */
const PATIENCE_MS = 2500;

export class Memory {
  readonly frames: Frames;
  readonly #root: string;
  readonly #file: string;
  readonly #settings: Settings;
  #open: { index: WordIndex; stop: AbortController } | undefined;
  #fault: string | undefined;

  /** Opens nothing yet. `store` is the project's `.loa/`. */
  constructor(options: { root: string; store: string; settings: Settings; journal: Journal }) {
    this.#root = options.root;
    this.#file = join(options.store, "index.db");
    this.#settings = options.settings;
    this.frames = new Frames(options.journal, (work) => this.#use((index) => index.scan().then(() => work(index))));
  }

  start(): void {
    this.#attempt((index) => index.scan().then(() => index.catchUp())).catch((error) => {
      this.#fault = messageOf(error);
    });
  }

  progress(): Progress {
    const index = this.#open?.index;
    const phase = index?.busy ? "words" : "idle";
    return {
      phase,
      done: index?.done ?? 0,
      total: index?.total ?? 0,
      files: index?.files.length ?? 0,
      fault: this.#fault,
    };
  }

  search(query: string, options: SearchOptions = {}): Promise<SearchResult> {
    return this.#use((index) => search(index, async () => undefined, query, options));
  }

  projectMap(maxChars: number): Promise<string> {
    return this.#use(async (index) =>
      projectMap(
        (await index.scan()).map(({ path }) => path),
        maxChars,
      ),
    );
  }

  likelyCode(request: CodeRequest): Promise<Excerpt[]> {
    return this.#use(async (index) => {
      await within(
        PATIENCE_MS,
        index.scan().then(() => index.catchUp()),
      );
      return likelyCode(index, async () => undefined, request, this.#settings.memory_top_k);
    });
  }

  framesFor(request: FrameRequest): Promise<Frame[]> {
    return recall(this.frames, request);
  }

  async #use<T>(work: (index: WordIndex) => Promise<T>): Promise<T> {
    return (await within(Infinity, this.#attempt(work))) as T;
  }

  async #attempt<T>(work: (index: WordIndex) => Promise<T>): Promise<T> {
    try {
      return await work(this.#index());
    } catch (error) {
      if (!isDamage(error)) throw error;
      this[Symbol.dispose]();
      deleteIndex(this.#file);
      return work(this.#index());
    }
  }

  #index(): WordIndex {
    const stop = new AbortController();
    this.#open ??= { index: new WordIndex(this.#root, openIndex(this.#file), stop.signal), stop };
    return this.#open.index;
  }

  [Symbol.dispose](): void {
    this.#open?.stop.abort();
    this.#open?.index.db.close();
    this.#open = undefined;
  }
}

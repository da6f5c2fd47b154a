/** What Loa knows about a project: its index, search over it, its map, and Narrative Frames. */
import { join } from "node:path";
import { messageOf } from "../base/user-error.ts";
import { within } from "../base/within.ts";
import type { Settings } from "../config/settings.ts";
import type { Journal } from "../journal/journal.ts";
import { redactor } from "../secrets/mask.ts";
import { type Frame, Frames } from "./frames/frames.ts";
import { type FrameRequest, recall } from "./frames/recall.ts";
import { deleteIndex, isDamage, openIndex } from "./index/database.ts";
import { WordIndex } from "./index/word-index.ts";
import { importGraph } from "./map/imports.ts";
import { type CodeMap, mapOf } from "./map/modules.ts";
import { type CodeRequest, likelyCode } from "./prompt/likely-code.ts";
import { projectMap } from "./prompt/project-map.ts";
import type { Excerpt } from "./prompt/selection.ts";
import type { SearchResult } from "./search/results.ts";
import { type SearchOptions, searchProject } from "./search/search.ts";
import { Meaning } from "./vectors/meaning.ts";

export interface IndexProgress {
  phase: "idle" | "words" | "vectors";
  done: number;
  total: number;
  files: number;
  fault?: string;
}

/** An open `index.db`, and the way to stop all work on it. */
interface Open {
  index: WordIndex;
  meaning: Meaning;
  stop: AbortController;
}

/** The longest that a prompt waits for the word index. */
const PATIENCE_MS = 2200;
/** Embedding starts only after this long, so a short task never loads the model. */
const EMBED_AFTER_MS = 30_000;

/**
 *     using memory = new Memory({ root, store, settings, journal });
 *     const { files } = await memory.search("where are passwords hashed");
 */
export class Memory {
  readonly frames: Frames;
  readonly #root: string;
  readonly #file: string;
  readonly #settings: Settings;
  #open: Open | undefined;
  #fault: string | undefined;
  #embedding: Timer | undefined;
  #disposed = false;

  /** Opens nothing yet. `store` is the project's `.loa/`. */
  constructor(options: { root: string; store: string; settings: Settings; journal: Journal }) {
    this.#root = options.root;
    this.#file = join(options.store, "index.db");
    this.#settings = options.settings;
    this.frames = new Frames(options.root, options.journal, (work) => this.withIndex(work));
  }

  /**
   * Indexes in the background, without keeping the process alive. A large project is embedded too, after a while.
   * `eager` is for a process that will stay: it embeds a project of any size, at once. Call it again to catch up.
   */
  start({ eager = false } = {}): void {
    const inBackground = (work: (open: Open) => Promise<void>) => {
      this.#fault = undefined;
      this.#attempt(work).catch((error) => {
        this.#fault = `Indexing stopped: ${messageOf(error)}`;
      });
    };
    inBackground(eager ? indexAll : ({ index }) => index.refresh());
    this.#embedding ??= setTimeout(() => {
      this.#embedding = undefined;
      inBackground(async (open) => (open.meaning.isWorthLoading ? indexAll(open) : undefined));
    }, EMBED_AFTER_MS).unref();
  }

  /** Waits until all is indexed and embedded. Returns the number of each, and whatever went wrong. */
  index(): Promise<{ files: number; definitions: number; vectors: number; faults: string[]; complete: boolean }> {
    return this.#use(async (open) => {
      await indexAll(open, true);
      const { fault } = open.meaning;
      return { ...open.index.counts(), faults: open.index.faults().concat(fault ?? []), complete: !fault };
    });
  }

  /** Call it when Loa has changed files. */
  noteChange(): void {
    this.#open?.index.noteChange();
  }

  progress(): IndexProgress {
    const { index, meaning } = this.#open ?? {};
    const working = [index, meaning?.vectors].find((each) => each?.busy);
    const phase = !working ? "idle" : working === index ? "words" : "vectors";
    const fault = this.#fault ?? meaning?.fault ?? index?.fault;
    return { phase, done: working?.done ?? 0, total: working?.total ?? 0, files: index?.files.length ?? 0, fault };
  }

  /** Searches the files as they are on the disk now. `renderResult` gives the result as text. */
  search(query: string, options: SearchOptions = {}): Promise<SearchResult> {
    return this.#use(({ index, meaning }) => searchProject(index, meaning, query, options));
  }

  /** The paths of the files that are neither ignored nor secret, from a recent scan. */
  recentPaths(): Promise<string[]> {
    return this.#use(({ index }) => index.recentPaths());
  }

  projectMap(maxChars: number): Promise<string> {
    return this.withIndex(async ({ paths }) => projectMap(paths, maxChars));
  }

  /** The map of the project, a folder or a file as it is now, or of as much as is indexed after `patienceMs`. */
  codeMap(path?: string, patienceMs = Infinity): Promise<CodeMap> {
    return this.withIndex(async (index) => mapOf(await importGraph(index, patienceMs), path));
  }

  /** Best first, with no overlaps. Numbered as `12|text`, the lines fit `maxChars`. */
  likelyCode(request: CodeRequest): Promise<Excerpt[]> {
    return this.#use(async ({ index, meaning }) => {
      await index.scanIfOld();
      await within(Math.max(0, index.behindSince + PATIENCE_MS - performance.now()), index.catchUp());
      return likelyCode(index, meaning, request, this.#settings.memory_top_k);
    });
  }

  framesFor(request: FrameRequest): Promise<Frame[]> {
    return recall(this.frames, request);
  }

  /** Runs `work` on the index, just after a scan. */
  withIndex<T>(work: (index: WordIndex) => Promise<T>): Promise<T> {
    return this.#use(({ index }) => index.scanIfOld().then(() => work(index)));
  }

  /** Indexing does not keep the process alive by itself, so a caller that waits for it must. */
  #use<T>(work: (open: Open) => Promise<T>): Promise<T> {
    return within(Infinity, this.#attempt(work)) as Promise<T>;
  }

  /** A damaged index is thrown away and built again, which also cuts short whatever else was using it. */
  async #attempt<T>(work: (open: Open) => Promise<T>): Promise<T> {
    let open: Open | undefined;
    try {
      open = this.#opened();
      return await work(open);
    } catch (error) {
      if (this.#disposed || !(isDamage(error) || open?.stop.signal.aborted)) throw error;
      if (open === this.#open) {
        this.#close();
        deleteIndex(this.#file);
      }
      return work(this.#opened());
    }
  }

  #opened(): Open {
    if (this.#disposed) throw new Error("Memory is closed.");
    if (this.#open) return this.#open;
    const db = openIndex(this.#file);
    const stop = new AbortController();
    const meaning = new Meaning(db, this.#settings, this.#root, stop.signal);
    const index = new WordIndex(this.#root, db, stop.signal, redactor(this.#root, this.#settings));
    this.#open = { index, meaning, stop };
    return this.#open;
  }

  #close(): void {
    this.#open?.stop.abort();
    this.#open?.meaning.vectors?.embedder.close();
    this.#open?.index.db.close();
    this.#open = undefined;
  }

  /** Stops background work at once. */
  [Symbol.dispose](): void {
    this.#disposed = true;
    clearTimeout(this.#embedding);
    this.#close();
  }
}

/**
 * Only source files are embedded, so embedding starts as soon as they are indexed, while the other files still are.
 * With `useBothCores`, a second embedder joins in once those are done.
 */
async function indexAll({ index, meaning }: Open, useBothCores = false): Promise<void> {
  await index.scan();
  await index.catchUp("source");
  const words = index.catchUp().then(() => index.parseRest());
  await Promise.all([words, meaning.catchUp(useBothCores ? words : undefined)]);
}

/** The memory screen's work that takes time: a search of the code, and narration. A screen is drawn from what is ready. */
import { messageOf } from "../base/user-error.ts";
import { type Narration, narrate } from "../engine/narrate.ts";
import { type NarrationOffer, narrationOffer } from "../engine/narration-offer.ts";
import type { SearchResult } from "../memory/search/results.ts";
import { Endpoint } from "../model/endpoint.ts";
import { redactor } from "../secrets/mask.ts";
import { LruMap } from "./lru-map.ts";
import type { ServerState } from "./server-state.ts";

const SEARCHES_KEPT = 16;
const FILES_FOUND = 10;

const works = new WeakMap<ServerState, MemoryWork>();
export const memoryWorkOf = (serverState: ServerState): MemoryWork =>
  works.getOrInsertComputed(serverState, () => new MemoryWork(serverState));

class MemoryWork {
  /** The latest result for each query. */
  readonly searches = new LruMap<SearchResult>(SEARCHES_KEPT);
  offer?: NarrationOffer;
  narrating?: { progress?: Narration; stop: AbortController };
  /** Why the last narration did not get through. */
  fault?: string;

  constructor(private readonly serverState: ServerState) {}

  async search(query: string): Promise<void> {
    const { memory, root, settings } = this.serverState.project;
    const result = await memory.search(query, { limit: FILES_FOUND });
    const mask = redactor(root, settings);
    for (const { hits } of result.files)
      for (const line of hits.flatMap(({ lines, body = [] }) => [...lines, ...body])) line.text = mask(line.text);
    this.searches.set(query, result);
  }

  async findOffer(): Promise<void> {
    this.offer = await narrationOffer(this.serverState.project, this.serverState.frames);
  }

  /** Narrates in the background. It needs no page to stay open. */
  startNarration(): void {
    this.serverState.readyToRun();
    if (this.narrating) return;
    this.#narrate().catch(console.error);
  }

  async #narrate(): Promise<void> {
    const { project, loaded, waker } = this.serverState;
    const narrating: NonNullable<MemoryWork["narrating"]> = { stop: new AbortController() };
    const { signal } = narrating.stop;
    const onProgress = (progress: Narration) => {
      narrating.progress = progress;
      waker.notify();
    };
    Object.assign(this, { narrating, fault: undefined });
    try {
      const { skipped } = await narrate(project, new Endpoint(loaded.settings), onProgress, signal);
      if (skipped.length > 0) this.fault = `The model gave no usable note on: ${skipped.join(", ")}.`;
    } catch (error) {
      if (!signal.aborted) this.fault = `Narration stopped: ${messageOf(error)}`;
    }
    try {
      await this.serverState.checkFrames();
      await this.findOffer();
    } finally {
      this.narrating = undefined;
      waker.notify();
    }
  }
}

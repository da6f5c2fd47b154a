import { type FSWatcher, watch } from "node:fs";

/** Writes come in bursts, and one wake-up serves a burst. */
const GATHER_MS = 5;
/** Another process's write is seen on the disk a little before it can be read. */
const SECOND_LOOK_MS = 60;

/** Wakes the open pages when something may have changed. While nothing does, it costs nothing. */
export class Waker {
  /** How many wake-ups there have been. */
  count = 0;
  readonly #waiting = new Set<() => void>();
  #gathering?: Timer;
  #secondLook?: Timer;
  #watcher?: FSWatcher;

  notify(): void {
    this.#gathering ??= setTimeout(() => {
      this.#gathering = undefined;
      this.count += 1;
      for (const wake of this.#waiting) wake();
    }, GATHER_MS);
  }

  /** Follows other processes through the journal's files. Where the system cannot, each page's heartbeat does. */
  follow(store: string): void {
    try {
      this.#watcher = watch(store, (_, name) => {
        if (!name?.startsWith("journal.db")) return;
        this.notify();
        clearTimeout(this.#secondLook);
        this.#secondLook = setTimeout(() => this.notify(), SECOND_LOOK_MS);
      }).on("error", () => {});
    } catch {}
  }

  /** Resolves once there has been a wake-up after number `seen`, or after `ms`. */
  after(seen: number, ms: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, this.count > seen ? 0 : ms);
    this.#waiting.add(resolve);
    return promise.finally(() => {
      clearTimeout(timer);
      this.#waiting.delete(resolve);
    });
  }

  [Symbol.dispose](): void {
    this.#watcher?.close();
  }
}

import { EventEmitter, once } from "node:events";
import { type FSWatcher, watch } from "node:fs";

/** Writes come in bursts, and one wake-up serves a burst. */
const GATHER_MS = 5;
/** Another process's write is seen on the disk a little before it can be read. */
const SECOND_LOOK_MS = 60;

/** Wakes the open pages when something may have changed. While nothing does, it costs nothing. */
export class Waker {
  /** How many wake-ups there have been. */
  count = 0;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #gathering?: Timer;
  #secondLook?: Timer;
  #watcher?: FSWatcher;

  notify(): void {
    this.#gathering ??= setTimeout(() => {
      this.#gathering = undefined;
      this.count += 1;
      this.#events.emit("wake");
    }, GATHER_MS);
  }

  /** Watches the journal's files for other processes' writes. If that fails, a page sees them at its next heartbeat. */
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
  async after(seen: number, ms: number): Promise<void> {
    if (this.count === seen) await once(this.#events, "wake", { signal: AbortSignal.timeout(ms) }).catch(() => {});
  }

  [Symbol.dispose](): void {
    this.#watcher?.close();
  }
}

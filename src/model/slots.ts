import type { Watch } from "./retry.ts";

/** Lets a fixed number of jobs run at once; the rest wait in order. */
export class Slots {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  async run<T>(watch: Watch, job: () => Promise<T>): Promise<T> {
    watch.signal?.throwIfAborted();
    if (this.free > 0) this.free--;
    else await this.turn(watch);
    try {
      return await job();
    } finally {
      const [next] = this.waiting;
      if (next) next();
      else this.free++;
    }
  }

  private turn({ signal, onProgress }: Watch): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const leave = () => {
      this.waiting.delete(leave);
      signal?.removeEventListener("abort", leave);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    this.waiting.add(leave);
    signal?.addEventListener("abort", leave);
    onProgress?.({ kind: "queued" });
    return promise;
  }
}

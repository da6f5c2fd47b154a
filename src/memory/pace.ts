/** Lets long work share the one thread with a task and the server. */
const SLICE_MS = 4;

export class Pace {
  #since = performance.now();

  constructor(readonly signal: AbortSignal) {}

  get due(): boolean {
    return performance.now() - this.#since > SLICE_MS;
  }

  /** Lets other work run, and throws if this work was stopped meanwhile. It does not keep the process alive. */
  async rest(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve).unref());
    this.signal.throwIfAborted();
    this.#since = performance.now();
  }
}

/** Waits for background work, keeping the process alive. Gives undefined if `ms` pass first; the work goes on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const { promise: late, resolve } = Promise.withResolvers<undefined>();
  const timer = setTimeout(resolve, Math.min(ms, 2 ** 31 - 1));
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** Waits for background work to its end, keeping the process alive. */
export const awake = <T>(work: Promise<T>) => within(Infinity, work) as Promise<T>;

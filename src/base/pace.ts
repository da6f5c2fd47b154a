/** Lets long work share the one thread with a task and the server. */
export class Pace {
  readonly #sliceMs: number;
  #since = performance.now();

  /** Work with a `signal` runs in the background: it rests more often, and does not keep the process alive. */
  constructor(readonly signal?: AbortSignal) {
    this.#sliceMs = signal ? 4 : 15;
  }

  get due(): boolean {
    return performance.now() - this.#since > this.#sliceMs;
  }

  /** Lets other work run, and throws if this work was stopped meanwhile. */
  async rest(): Promise<void> {
    await new Promise((resolve) => {
      const turn = setImmediate(resolve);
      if (this.signal) turn.unref();
    });
    this.signal?.throwIfAborted();
    this.#since = performance.now();
  }
}

/** A move is one pass of the step loop. It is cut short when a person removes, rewords or skips its step. */
import { AsyncLocalStorage } from "node:async_hooks";
import { isOpen, openAttempt, type StepState } from "../task/state.ts";
import type { TaskLog } from "./task-log.ts";

/** Ends a move that a change of the plan has made pointless. The run goes on. */
export class Overtaken extends Error {
  constructor() {
    super("The plan has changed.");
  }
}

/** Waits for some work, which may end early because the plan has changed. */
export const unlessOvertaken = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error) => {
    if (error instanceof Overtaken) return undefined;
    throw error;
  });

export class Moves {
  /** The signal of the move that the calling code is part of. Several steps may be making one at a time. */
  readonly #current = new AsyncLocalStorage<AbortSignal>();

  constructor(
    private readonly log: TaskLog,
    private readonly runSignal: AbortSignal,
  ) {}

  /** Makes a move of a step. It is overtaken once the step or its attempt ends or, between attempts, the step is changed. */
  async make(step: StepState, move: () => Promise<void>): Promise<void> {
    const [attempt, spec] = [openAttempt(step), step.spec];
    const overtaken = new AbortController();
    const watch = () => {
      if (!isOpen(step) || (attempt ? !attempt.open : step.spec !== spec)) overtaken.abort(new Overtaken());
    };
    this.log.listeners.add(watch);
    try {
      await unlessOvertaken(this.#current.run(overtaken.signal, move));
    } finally {
      this.log.listeners.delete(watch);
    }
  }

  /** Throws if the caller's move has been overtaken. */
  check(): void {
    this.#current.getStore()?.throwIfAborted();
  }

  /** For whatever the caller's move waits for. It also aborts when the run is stopped. */
  get signal(): AbortSignal {
    const own = this.#current.getStore();
    return own ? AbortSignal.any([this.runSignal, own]) : this.runSignal;
  }
}

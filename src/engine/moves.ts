/** A move is one pass of the step loop. It is cut short when a person removes, rewords or skips its step. */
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
  /** By step. */
  readonly #signals = new Map<string | undefined, AbortSignal>();

  constructor(
    private readonly log: TaskLog,
    private readonly runSignal: AbortSignal,
  ) {}

  /** Makes a move of a step, whose signal aborts once the step or its present attempt has ended. */
  async make(step: StepState, move: () => Promise<void>): Promise<void> {
    const attempt = openAttempt(step);
    const overtaken = new AbortController();
    const watch = () => {
      if (!isOpen(step) || attempt?.open === false) overtaken.abort(new Overtaken());
    };
    this.log.listeners.add(watch);
    this.#signals.set(step.spec.id, overtaken.signal);
    try {
      await unlessOvertaken(move());
    } finally {
      this.log.listeners.delete(watch);
      this.#signals.delete(step.spec.id);
    }
  }

  /** Throws if the move that the step is making has been overtaken. */
  check(step: string | undefined): void {
    this.#signals.get(step)?.throwIfAborted();
  }

  /** For whatever a step waits for. It also aborts when the run is stopped. */
  signalOf(step: string | undefined): AbortSignal {
    const own = this.#signals.get(step);
    return own ? AbortSignal.any([this.runSignal, own]) : this.runSignal;
  }
}

import { Pace } from "../base/pace.ts";
import { LruMap } from "./lru-map.ts";

const RESULTS_KEPT = 64;
/** Work of up to this many steps is done without a pause, so that the first response has its result. */
const QUICK_STEPS = 1000;
/** Longer work is done again only after a rest of this many times as long as it took. */
const REST_FACTOR = 50;

export interface Finding<Result> {
  result: Result;
  /** When it was found. */
  time: number;
}

/** The results, by task, of work that may be too long to do while a page is rendered. */
export class Findings<Result> {
  readonly #kept = new LruMap<Finding<Result> & { seq: number; restsUntil: number }>(RESULTS_KEPT);
  readonly #underWay = new Map<string, Promise<Result>>();

  /** `onNews` is called when long work has ended. */
  constructor(private readonly onNews: () => void) {}

  /** The last result, with the event that the task had reached by then. */
  last(id: string): (Finding<Result> & { seq: number }) | undefined {
    return this.#kept.get(id);
  }

  /** Whether the work is worth doing again now, though the task has not moved on. */
  isRested(id: string): boolean {
    return Date.now() >= (this.#kept.get(id)?.restsUntil ?? 0);
  }

  /** Starts the work, unless it is under way. Quick work has ended when this returns. */
  async find({ id, seq }: { id: string; seq: number }, start: () => Generator<void, Result>): Promise<Result> {
    const underWay = this.#underWay.get(id);
    if (underWay) return underWay;
    const [work, time] = [start(), Date.now()];
    const keep = (result: Result, restsUntil = 0) => this.#kept.set(id, { result, time, seq, restsUntil }).result;
    for (let steps = 0; steps < QUICK_STEPS; steps++) {
      const { done, value } = work.next();
      if (done) return keep(value);
    }
    const rest = paced(work)
      .then((result) => keep(result, Date.now() + (Date.now() - time) * REST_FACTOR))
      .finally(() => this.#underWay.delete(id));
    rest.then(this.onNews, () => {});
    this.#underWay.set(id, rest);
    return rest;
  }
}

async function paced<Result>(work: Generator<void, Result>): Promise<Result> {
  const pace = new Pace();
  await pace.rest();
  let next = work.next();
  for (; !next.done; next = work.next()) if (pace.due) await pace.rest();
  return next.value;
}

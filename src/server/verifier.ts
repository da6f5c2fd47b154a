import { Pace } from "../base/pace.ts";
import { type Verification, verifying } from "../engine/record/replay.ts";
import type { Journal } from "../journal/journal.ts";
import type { Task } from "../task/state.ts";
import { LruMap } from "./lru-map.ts";

const RESULTS_KEPT = 16;
/** A task with up to this many requests is verified without a pause, so that the first response has the result. */
const QUICK_REQUESTS = 60;

/** Verifies tasks' records. That rebuilds each request, so it pauses now and then to let the server answer others. */
export class Verifier {
  readonly #results = new LruMap<Verification & { seq: number }>(RESULTS_KEPT);
  readonly #underWay = new Map<string, Promise<Verification>>();

  constructor(private readonly onResult: () => void) {}

  /** The latest result, with the event that the task had reached by then. */
  resultOf({ id }: Task) {
    return this.#results.get(id);
  }

  verify(journal: Journal, task: Task): Promise<Verification> {
    return this.#underWay.getOrInsertComputed(task.id, () =>
      this.#work(journal, task).finally(() => this.#underWay.delete(task.id)),
    );
  }

  async #work(journal: Journal, { id, seq, requests }: Task): Promise<Verification> {
    const work = verifying(journal, id);
    const pace = requests.length > QUICK_REQUESTS ? new Pace() : undefined;
    if (pace) await pace.rest();
    let next = work.next();
    for (; !next.done; next = work.next()) if (pace?.due) await pace.rest();
    this.onResult();
    return this.#results.set(id, { ...next.value, seq });
  }
}

import type { ShownTask, Verified } from "../../views/task/shown.ts";
import type { Project } from "../engine/project.ts";
import { findingCaveats } from "../engine/record/caveats.ts";
import { type Verification, verifying } from "../engine/record/replay.ts";
import { leaseHolder } from "../files/lease.ts";
import type { Journal } from "../journal/journal.ts";
import type { Task } from "../task/state.ts";
import { Findings } from "./findings.ts";

/** Keeps looking whether what a task's page says still holds: that its record is whole, and its files as it left them. */
export class Verifier {
  readonly #records: Findings<Verification & { version: number }>;
  readonly #caveats: Findings<string[]>;

  constructor(onNews: () => void) {
    this.#records = new Findings(onNews);
    this.#caveats = new Findings(onNews);
  }

  verify(journal: Journal, task: Task): Promise<Verification> {
    return this.#records.find(task, function* () {
      const { version } = journal;
      return { ...(yield* verifying(journal, task.id)), version };
    });
  }

  /**
   * The record of a task that is not running is verified at once, and again when it has grown or another process has
   * written to the journal. A task that runs elsewhere writes all the time, so its end is waited for.
   */
  recordOf({ journal, store }: Project, { task, isLive, replay }: ShownTask): Verified | undefined {
    const known = this.#records.last(task.id);
    const mayBeAltered = known?.result.version !== journal.version && this.#records.isRested(task.id);
    const isDue = known?.seq !== task.seq || (mayBeAltered && !leaseHolder(store));
    if (isDue && !isLive && !replay) this.verify(journal, task).catch(console.error);
    const last = this.#records.last(task.id);
    return last && { ...last.result, time: last.time };
  }

  caveatsOf(project: Project, { task, state, isLive }: ShownTask): string[] {
    if (isLive) return [];
    if (this.#caveats.last(task.id)?.seq !== task.seq || this.#caveats.isRested(task.id)) {
      this.#caveats.find(task, () => findingCaveats(project, task, state)).catch(console.error);
    }
    const last = this.#caveats.last(task.id);
    return last?.seq === task.seq ? last.result : [];
  }
}

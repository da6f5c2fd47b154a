import { messageOf } from "../base/user-error.ts";
import type { FrontEnd } from "../engine/run-context.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { Activity } from "../task/activity.ts";
import { describeRetry } from "../task/describe.ts";
import type { TaskEntry } from "../task/fold.ts";

const BYTES_A_TOKEN = 4;
const TAIL_CHARS = 300;
const PROGRESS_MS = 200;

type Work = (log: TaskLog, frontEnd: FrontEnd) => Promise<void>;

/** Runs the server's tasks one after another, in the order given. No page needs to be open. */
export class Runner {
  /** The first is the one in hand. */
  readonly #queue: TaskLog[] = [];
  readonly #doing = new Map<string | undefined, { activity: Activity; text: string }>();
  /** Stops the one in hand. */
  #stop = new AbortController();
  #isClosed = false;
  #working: Promise<void> = Promise.resolve();
  #toldAt = 0;

  constructor(
    private readonly work: Work,
    private readonly onChange: () => void,
  ) {}

  find(id: string): TaskLog | undefined {
    return this.#queue.find(({ task }) => task.id === id);
  }

  get hasWork(): boolean {
    return this.#queue.length > 0;
  }

  /** What the model is doing for a task, by step. */
  doing(id: string): { step?: string; activity: string; text: string }[] {
    if (this.#queue[0]?.task.id !== id) return [];
    return [...this.#doing].map(([step, { activity, text }]) => ({ step, activity: String(activity), text }));
  }

  add(log: TaskLog): void {
    if (this.find(log.task.id)) return;
    this.#queue.push(log);
    if (this.#queue.length === 1) this.#working = this.#drain();
    this.onChange();
  }

  /** Stops a task of this server's, whether or not it has had its turn. */
  stop(log: TaskLog): void {
    const place = this.#queue.findIndex(({ task }) => task.id === log.task.id);
    if (place === 0) this.#stop.abort();
    if (place <= 0) return;
    this.#queue.splice(place, 1);
    log.record({ type: "run_ended", status: "stopped", reason: "Stopped." });
  }

  async #drain(): Promise<void> {
    for (let log = this.#queue[0]; log && !this.#isClosed; log = this.#queue[0]) {
      this.#stop = new AbortController();
      const { task, listeners } = log;
      const follow = (event: TaskEntry) => this.#follow(event);
      listeners.add(follow);
      // The fault is on the task's record, where the page shows it. The terminal gets it too.
      await this.work(log, this.#frontEnd()).catch((error) => console.error(`Task ${task.id}: ${messageOf(error)}`));
      listeners.delete(follow);
      this.#doing.clear();
      this.#queue.shift();
      this.onChange();
    }
  }

  #follow(event: TaskEntry): void {
    if (event.type === "reply") this.#doing.delete(event.step);
    if (event.type === "request") {
      this.#doing.set(event.step, { activity: new Activity(Math.round(event.bytes / BYTES_A_TOKEN)), text: "" });
    }
    this.onChange();
  }

  #frontEnd(): FrontEnd {
    return {
      person: "present",
      signal: this.#stop.signal,
      onProgress: (progress, step) => {
        const doing = this.#doing.get(step);
        if (!doing) return;
        doing.activity.update(progress);
        if ("text" in progress) doing.text = (doing.text + progress.text).slice(-TAIL_CHARS).toWellFormed();
        if (progress.kind === "retry") doing.text = describeRetry(progress);
        if (Date.now() - this.#toldAt < PROGRESS_MS) return;
        this.#toldAt = Date.now();
        this.onChange();
      },
    };
  }

  /** Stops the task in hand, so that it can be resumed. Those behind it stay on the record as they are. */
  close(): Promise<void> {
    this.#isClosed = true;
    this.#stop.abort();
    return this.#working;
  }
}

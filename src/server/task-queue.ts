import type { ShownTask } from "../../views/task/shown.ts";
import { messageOf } from "../base/user-error.ts";
import type { FrontEnd } from "../engine/run-context.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { Activity } from "../task/activity.ts";
import type { TaskEntry } from "../task/events.ts";
import { openAttempt } from "../task/state.ts";

const PROGRESS_MS = 200;

type Work = (log: TaskLog, frontEnd: FrontEnd) => Promise<void>;

/** Runs the server's tasks one after another, in the order given. No page needs to be open. */
export class TaskQueue {
  /** The first is the task that runs. */
  readonly #logs: TaskLog[] = [];
  readonly #doing = new Map<string | undefined, Activity>();
  /** Stops the task that runs. */
  #stop = new AbortController();
  #isClosed = false;
  #working: Promise<void> = Promise.resolve();
  #notifiedAt = 0;

  constructor(
    private readonly work: Work,
    private readonly onChange: () => void,
  ) {}

  find(id: string): TaskLog | undefined {
    return this.#logs.find(({ task }) => task.id === id);
  }

  get hasWork(): boolean {
    return this.#logs.length > 0;
  }

  /** What the model is doing for a task, by step. */
  doing(id: string): ShownTask["doing"] {
    const task = this.#logs[0]?.task;
    if (task?.id !== id) return [];
    // The request of a step that was removed or reworded gets no reply.
    for (const step of this.#doing.keys()) if (step && !openAttempt(task.steps.get(step))) this.#doing.delete(step);
    return [...this.#doing].map(([step, activity]) => ({
      step,
      activity: String(activity),
      text: activity.tail,
      answer: activity.answer.toWellFormed(),
    }));
  }

  add(log: TaskLog): void {
    if (this.find(log.task.id)) return;
    this.#logs.push(log);
    if (this.#logs.length === 1) this.#working = this.#drain();
    this.onChange();
  }

  /** Stops a task of this server's, whether or not it has had its turn. */
  stop(log: TaskLog): void {
    const place = this.#logs.findIndex(({ task }) => task.id === log.task.id);
    if (place === 0) this.#stop.abort();
    if (place <= 0) return;
    this.#logs.splice(place, 1);
    log.record({ type: "run_ended", status: "stopped", reason: "Stopped." });
  }

  async #drain(): Promise<void> {
    for (let log = this.#logs[0]; log && !this.#isClosed; log = this.#logs[0]) {
      this.#stop = new AbortController();
      const { task, listeners } = log;
      listeners.add(this.#follow);
      // The fault is on the task's record, where the page shows it. The terminal gets it too.
      await this.work(log, this.#frontEnd()).catch((error) => console.error(`Task ${task.id}: ${messageOf(error)}`));
      listeners.delete(this.#follow);
      this.#doing.clear();
      this.#logs.shift();
      this.onChange();
    }
  }

  readonly #follow = (event: TaskEntry): void => {
    if (event.type === "reply") this.#doing.delete(event.step);
    if (event.type === "request") this.#doing.set(event.step, new Activity(event.bytes));
    this.onChange();
  };

  #frontEnd(): FrontEnd {
    return {
      person: "present",
      signal: this.#stop.signal,
      onProgress: (progress, step) => {
        this.#doing.get(step)?.update(progress);
        if (Date.now() - this.#notifiedAt < PROGRESS_MS) return;
        this.#notifiedAt = Date.now();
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

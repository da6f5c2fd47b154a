import { UserError } from "../base/user-error.ts";
import type { Journal } from "../journal/journal.ts";
import type { TaskEntry, TaskEvent, TaskStarted } from "../task/events.ts";
import { fold } from "../task/fold.ts";
import { outcomesBefore } from "../task/memos.ts";
import { Task } from "../task/state.ts";

/** The tasks of a session, oldest first. */
export const tasksInSession = (journal: Journal, session: string): string[] =>
  journal.ofType<TaskStarted>("task_started").flatMap((event) => (event.session === session ? event.stream : []));

/**
 * A task's state, kept in step with its journal. Other processes append too, so state only ever changes by reading.
 *
 *     log.record({ type: "steered", text });   // log.task.userMessages now ends with it
 */
export class TaskLog {
  readonly task: Task;
  readonly listeners = new Set<(event: TaskEntry) => void>();
  #gap?: number;
  #earlier?: TaskLog[];

  constructor(
    private readonly journal: Journal,
    id: string,
  ) {
    this.task = new Task(id);
    this.sync();
  }

  sync(): void {
    for (const event of this.journal.read<TaskEvent>(this.task.id, this.task.seq)) {
      if (event.seq !== this.task.seq + 1) this.#gap ??= this.task.seq + 1;
      fold(this.task, event);
      for (const listener of this.listeners) listener(event);
    }
  }

  /** Brings the session's earlier tasks up to date, and with them `task.earlier`. Returns them, oldest first. */
  syncSession(): Task[] {
    const { journal, task } = this;
    this.sync();
    this.#earlier ??= (task.session === task.id ? [] : tasksInSession(journal, task.session))
      .filter((id) => Number(id) < Number(task.id))
      .map((id) => new TaskLog(journal, id));
    // One may have been deleted since.
    this.#earlier = this.#earlier.filter((log) => journal.head(log.task.id));
    for (const log of this.#earlier) log.sync();
    const tasks = this.#earlier.map((log) => log.task);
    task.earlier = outcomesBefore(task, tasks);
    return tasks;
  }

  /** Appends the events, all or none. */
  record(...events: TaskEvent[]): void {
    this.decide(() => events);
  }

  /** Records the intent of an effect, so that it outlasts a power cut. */
  intend(event: TaskEvent): void {
    this.journal.durably(() => this.#append(() => [event]));
    this.sync();
  }

  /** Appends what `choose` makes of the latest state. No other process can append in between. */
  decide(choose: (task: Task) => TaskEvent[]): void {
    this.journal.transaction(() => this.#append(choose));
    this.sync();
  }

  /** The number of the first record that cannot be read, if there is one. */
  get damage(): number | undefined {
    return this.#gap ?? ((this.journal.head(this.task.id)?.seq ?? 0) > this.task.seq ? this.task.seq + 1 : undefined);
  }

  /** Like `sync`, for those who will act on the state: throws if a record is missing from it. */
  syncWhole(): void {
    const { id } = this.task;
    this.sync();
    if (this.task.seq > 0 && !this.journal.head(id)) throw new UserError(`Task ${id} was deleted. Start a new one.`);
    // Going on from a record with a hole in it could repeat an effect, or undo the wrong one.
    if (this.damage) {
      throw new UserError(
        `Event ${this.damage} of task ${id} is damaged, so Loa only shows that task. Start a new one to go on.`,
      );
    }
  }

  #append(choose: (task: Task) => TaskEvent[]): void {
    this.syncWhole();
    for (const event of choose(this.task)) this.journal.append(this.task.id, event);
  }
}

import type { Settings } from "../config/keys.ts";
import type { Progress } from "../model/types.ts";
import { Secrets } from "../secrets/mask.ts";
import type { Ending } from "../task/events.ts";
import type { Asked, Task } from "../task/state.ts";
import { Moves } from "./moves.ts";
import type { Project } from "./project.ts";
import type { TaskLog } from "./task-log.ts";

/** How a terminal or a page follows a run. All that is on the record comes through the log's listeners instead. */
export interface FrontEnd {
  /** Who answers: `--yes`, a person who can be waited for, or nobody, so that the run ends as waiting. */
  person: "yes" | "present" | "absent";
  /** Stops the run. */
  signal?: AbortSignal;
  onProgress?(progress: Progress, step: string | undefined): void;
  /** A question waits for an answer in the journal. `settled` aborts once it no longer does. */
  onQuestion?(asked: Asked, settled: AbortSignal): void;
  /** Another process holds the project. */
  onQueued?(holder: string): void;
}

/** Ends a run before its task has ended. The task can be resumed. */
export class Halt extends Error {
  constructor(
    readonly status: Ending,
    reason: string,
  ) {
    super(reason);
  }
}

/** What all parts of a run share: the task and its log, the settings, and how the run ends. */
export class RunContext {
  readonly task: Task;
  readonly settings: Settings;
  readonly secrets: Secrets;
  /** Masks secrets in text bound for the model. */
  readonly mask: (text: string) => string;
  readonly #stop = new AbortController();
  readonly signal = this.#stop.signal;
  readonly moves: Moves;
  #ended?: { by: unknown };

  constructor(
    readonly project: Project,
    readonly log: TaskLog,
    readonly frontEnd: FrontEnd,
  ) {
    this.task = log.task;
    this.settings = project.settings;
    this.secrets = new Secrets(project.root, project.settings);
    this.mask = this.secrets.mask;
    this.moves = new Moves(log, this.signal);
  }

  /** Cuts short whatever is in flight. */
  stop(reason: string, status: Ending = "stopped"): void {
    this.#stop.abort(new Halt(status, reason));
  }

  warnOnce(text: string): void {
    if (!this.task.warnings.includes(text)) this.log.record({ type: "warned", text });
  }

  get hasEnded(): boolean {
    return this.#ended !== undefined;
  }

  /** Steps that are still going stop at their next safe point. */
  endWith(error: unknown): void {
    this.#ended ??= { by: error };
  }

  /** Reads what a person has asked for meanwhile, and throws if the run should end here. */
  safePoint(): void {
    this.log.sync();
    this.signal.throwIfAborted();
    if (this.#ended) throw this.#ended.by;
    if (this.task.halt === "pause") throw new Halt("paused", "Paused.");
  }
}

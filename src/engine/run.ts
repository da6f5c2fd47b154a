import type { Settings } from "../config/keys.ts";
import type { Picture } from "../context/blocks.ts";
import type { McpServers } from "../mcp/servers.ts";
import type { Endpoint } from "../model/endpoint.ts";
import type { Progress } from "../model/types.ts";
import type { CommandResult, Ending } from "../task/events.ts";
import type { Asked, Task } from "../task/state.ts";
import type { Skills } from "../tools/files/skills.ts";
import { Jobs } from "../workspace/jobs.ts";
import { Secrets } from "../workspace/mask.ts";
import type { FaultTests } from "./evaluation/fault-tests.ts";
import type { SlipRecord } from "./inference/slips.ts";
import type { Project } from "./project.ts";
import type { TaskLog } from "./task-log.ts";

/** How a terminal or a page follows a run. All that is on the record comes through the log's listeners instead. */
export interface Face {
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

/** One stretch of work on a task, in one process. Nothing here outlives it: what must is in the journal. */
export class Run {
  readonly task: Task;
  readonly settings: Settings;
  readonly jobs = new Jobs();
  readonly signal: AbortSignal;
  /** Masks secrets in text bound for the model. */
  mask: (text: string) => string;
  readonly copiedMarks: Secrets["copiedMarks"];
  /** What ended the run. Steps that are still going stop at their next safe point. */
  ended?: { by: unknown };
  /** Baselines under way, by step and command. */
  readonly baselines = new Map<string, Promise<CommandResult>>();
  /** Each step's last request, which the next one extends. */
  readonly lastRequests = new Map<string | undefined, { seq: number; blocks: string[] }>();
  /** The blocks of each model's latest request, as a server is likely to have them cached. */
  readonly lastPrompts = new Map<string, string[]>();
  /** By model. */
  readonly slips = new Map<string, SlipRecord>();
  /** By the number of the baseline's output. */
  readonly faultTests = new Map<number, Promise<FaultTests>>();
  readonly usageAtStart: Task["usage"];
  /** Requests in a row that the server could not take as they were. */
  misfits = 0;
  planEdits = 0;
  /** Whether a background job has run since the last checkpoint. */
  hadJobs = false;
  skills: Skills = new Map();
  mcp?: McpServers;
  /** Attached images as they are sent, by size and name, and the models whose server has refused images. */
  readonly pictures = new Map<string, Promise<Picture | undefined>>();
  readonly blind = new Set<string>();
  readonly #secrets: Secrets;
  readonly #stop = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly project: Project,
    readonly log: TaskLog,
    readonly endpoint: Endpoint,
    readonly face: Face,
  ) {
    this.task = log.task;
    this.settings = project.settings;
    this.signal = this.#stop.signal;
    this.#secrets = new Secrets(project.root, project.settings);
    this.mask = this.#secrets.mask;
    this.copiedMarks = this.#secrets.copiedMarks;
    this.usageAtStart = { ...log.task.usage };
  }

  /** Cuts short whatever is in flight. */
  stop(reason: string, status: Ending = "stopped"): void {
    this.#stop.abort(new Halt(status, reason));
  }

  warnOnce(text: string): void {
    if (!this.task.warnings.includes(text)) this.log.record({ type: "warned", text });
  }

  endWith(error: unknown): void {
    this.ended ??= { by: error };
  }

  /** Reads what a person has asked for meanwhile, and throws if the run should end here. */
  safePoint(): void {
    this.log.sync();
    this.signal.throwIfAborted();
    if (this.ended) throw this.ended.by;
    if (this.task.halt === "pause") throw new Halt("paused", "Paused.");
  }

  /** Runs effects and checks one at a time, in the order asked, so that each change has one owner. */
  exclusively<T>(effect: () => Promise<T> | T): Promise<T> {
    // A command may print a secret file and then remove it.
    const result = this.#queue.then(() => this.#secrets.refresh()).then(effect);
    this.#queue = result.catch(() => {});
    return result;
  }
}

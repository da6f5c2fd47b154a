/** All that the server holds for its project: the settings, the endpoint, the tasks in view and those that run. */

import { UserError } from "../base/user-error.ts";
import { type LoadedSettings, loadSettings } from "../config/settings.ts";
import { storeIsTrusted } from "../config/trust.ts";
import { settleCommand } from "../engine/lease.ts";
import { Project } from "../engine/project.ts";
import { runTask } from "../engine/run-task.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { type LiveStatus, liveStatus, openTask } from "../engine/tasks.ts";
import type { Frame } from "../memory/frames/frames.ts";
import { Endpoint } from "../model/endpoint.ts";
import type { Task } from "../task/state.ts";
import { type Connection, connectionTo } from "./connection.ts";
import { LruMap } from "./lru-map.ts";
import { TaskQueue } from "./task-queue.ts";
import { Verifier } from "./verifier.ts";
import { Waker } from "./waker.ts";

const TASKS_KEPT = 6;
/** Indexing waits this long, so that it does not delay the first page. */
const INDEX_AFTER_MS = 500;

export class ServerState {
  project: Project;
  loaded: LoadedSettings;
  model?: Connection;
  /** The project's frames, as last checked against the disk. */
  frames: Frame[] = [];
  /** The digest of the settings about which the person said "not now". */
  trustPutOff?: string;
  readonly waker = new Waker();
  readonly verifier = new Verifier(() => this.waker.notify());
  readonly queue: TaskQueue;
  readonly #logs = new LruMap<TaskLog>(TASKS_KEPT);
  #endpoint: Endpoint;

  /** `overrides` are the settings that were given as flags. */
  constructor(
    readonly root: string,
    readonly overrides: Record<string, string>,
  ) {
    this.loaded = loadSettings(root, overrides);
    this.project = this.#open();
    this.#endpoint = new Endpoint(this.loaded.settings);
    this.waker.follow(this.project.store);
    this.queue = new TaskQueue(
      async (log, frontEnd) => {
        try {
          await runTask(this.project, log, this.#endpoint, frontEnd);
        } finally {
          // The pages that show it would otherwise fold its whole record again.
          this.#logs.set(log.task.id, log);
          // After a fault, what the endpoint had learnt of its server may no longer hold.
          if (log.task.status === "error" || (this.model && "fault" in this.model)) this.connect();
          this.#catchUp();
        }
      },
      () => this.waker.notify(),
    );
  }

  #open(): Project {
    const { root, loaded } = this;
    return (!storeIsTrusted(root) && Project.view(root, loaded.settings)) || Project.open(root, loaded.settings);
  }

  /** Begins what goes on in the background. */
  start(): void {
    settleCommand(this.project).catch(console.error);
    this.connect();
    setTimeout(() => this.#catchUp(), INDEX_AFTER_MS).unref();
  }

  #catchUp(): void {
    this.index();
    this.checkFrames().catch(() => {});
  }

  /** Starts indexing the files that a scan of the project has found to be changed. */
  index(): void {
    if (!this.project.readonly) this.project.memory.start();
    this.waker.notify();
  }

  /** Makes the endpoint anew, and asks it for its model. */
  connect(): void {
    const { settings } = this.loaded;
    const endpoint = new Endpoint(settings);
    this.#endpoint = endpoint;
    this.model = undefined;
    if (!settings.base_url) return;
    connectionTo(endpoint, settings).then((model) => {
      if (endpoint === this.#endpoint) this.model = model;
      this.waker.notify();
    });
  }

  /** Reads settings and trust again: a person may have changed them here, in a file or from a terminal. */
  reload(): void {
    const before = this.loaded.settings;
    this.loaded = loadSettings(this.root, this.overrides);
    if (this.project.readonly && storeIsTrusted(this.root)) {
      this.project[Symbol.dispose]();
      this.#logs.clear();
      this.project = this.#open();
      this.#catchUp();
    }
    if (Bun.deepEquals(before, this.loaded.settings)) return;
    this.project.settings = this.loaded.settings;
    this.connect();
  }

  /** A task, up to date with the journal. */
  log(id = ""): TaskLog {
    const log = this.queue.find(id) ?? this.#logs.get(id) ?? this.#logs.set(id, openTask(this.project, id));
    log.sync();
    return log;
  }

  statusOf(task: Task): LiveStatus {
    const status = liveStatus(this.project, task);
    return status !== "running" && this.queue.find(task.id) ? "queued" : status;
  }

  /** Throws unless a task could start now. */
  readyToRun(): void {
    this.reload();
    if (!this.loaded.settings.base_url) throw new UserError("No model server is set. Choose one under Settings.");
  }

  async checkFrames(): Promise<void> {
    const { frames } = this.project.memory;
    // Checking anchors opens the index, and nothing of an untrusted store is opened for writing.
    this.frames = this.project.readonly
      ? frames.facts().map(({ anchor, ...fact }) => ({ ...fact, path: anchor?.path, stale: false }))
      : await frames.list();
    if (this.project.memory.progress().phase !== "idle") this.index();
    this.waker.notify();
  }

  /** Whether what a page shows changes with the clock alone. */
  get isBusy(): boolean {
    const { project } = this;
    const last = project.journal.latest(["run_started", "run_ended"]);
    const runs = last?.type === "run_started" && this.statusOf(this.log(last.stream).task) === "running";
    return runs || this.queue.hasWork || project.memory.progress().phase !== "idle";
  }

  async close(): Promise<void> {
    await this.queue.close();
    this.waker[Symbol.dispose]();
    this.project[Symbol.dispose]();
  }
}

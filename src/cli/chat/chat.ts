import { joined } from "../../../views/words/figures.ts";
import { UserError } from "../../base/user-error.ts";
import { loadSettings, type Settings } from "../../config/settings.ts";
import { retry, steer } from "../../engine/actions.ts";
import { type OwnCommand, recordOwnCommand } from "../../engine/own-commands.ts";
import type { Project } from "../../engine/project.ts";
import { type TaskLog, tasksInSession } from "../../engine/task-log.ts";
import { createTask, openTask } from "../../engine/tasks.ts";
import type { Endpoint } from "../../model/endpoint.ts";
import type { ModelInfo, Progress } from "../../model/types.ts";
import { count, describeRetry, duration } from "../../task/describe.ts";
import type { Mode } from "../../task/events.ts";
import { statusOf } from "../../task/report.ts";
import type { Task } from "../../task/state.ts";
import type { Invocation } from "../command.ts";
import { reach } from "../connect.ts";
import { describeModel } from "../terminal/status.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { offerRule } from "./rule-offer.ts";
import { showNextMove, showTurnEnd } from "./turns.ts";

/** A conversation: what its next request is given, and the work that is going on. */
export class Chat {
  mode: Mode = "auto";
  readOnly = false;
  checks: string[] = [];
  isLeaving = false;
  /** The session's latest task, when the chat last looked. */
  last?: TaskLog;
  /** The commit that holds a task's work, if it was made in this chat. */
  readonly commits = new Map<string, string>();
  /** The session's latest task that asked the model, which the status line measures until the next one does. */
  #lastAsked?: Task;
  #model?: ModelInfo;
  #overrides: Record<string, string>;
  /** A turn, and a command that the person runs meanwhile. */
  readonly #works = new Map<AbortController, Promise<unknown>>();
  /** What the person said while no task could hear it. */
  #queued: string[] = [];
  /** What the person ran before the session's first request. */
  #ownCommands: OwnCommand[] = [];
  #running?: { log: TaskLog; signal: AbortSignal };
  readonly #warned: Set<string>;

  constructor(
    readonly project: Project,
    readonly terminal: Terminal,
    readonly invocation: Invocation,
    /** Ends the chat. */
    readonly leave: () => void,
  ) {
    this.#overrides = invocation.overrides;
    this.#warned = new Set(invocation.warnings);
  }

  get isBusy(): boolean {
    return this.#works.size > 0;
  }

  get status(): { idle: string; facts: string } {
    const mode = this.readOnly ? "read-only" : this.mode;
    const idle = joined(mode, this.checks.length > 0 && count(this.checks.length, "check"), "/help");
    const measured = this.last?.task.requests.length ? this.last.task : this.#lastAsked;
    return { idle, facts: describeModel(measured, this.#model) };
  }

  /** Says something in Loa's own voice. */
  note(text: string): void {
    this.terminal.screen.line(this.terminal.paint("dim", text));
  }

  /** The session's latest task now. The page or another terminal may have added one, or deleted some. */
  latest(): TaskLog | undefined {
    if (this.last && !this.#running) {
      const id = tasksInSession(this.project.journal, this.last.task.session).at(-1);
      if (id !== this.last.task.id) this.last = id === undefined ? undefined : openTask(this.project, id);
    }
    this.last?.sync();
    return this.last;
  }

  /** The latest task, for a command that needs one. */
  needLast(): TaskLog {
    const log = this.latest();
    if (!log) throw new UserError("Nothing has been asked yet. /resume goes on with an earlier session.");
    return log;
  }

  /** A message starts a turn, or steers the one that runs. */
  async send(request: string): Promise<void> {
    const { log: running, signal } = this.#running ?? {};
    if (running && !signal?.aborted && statusOf(running.task) !== "done") return steer(running, request);
    if (this.isBusy) {
      this.#queued.push(request);
      return this.note("Your message is sent next.");
    }
    this.terminal.echo(request);
    await this.#takeTurn(() => {
      const { project, mode, readOnly, checks } = this;
      const given = { request, mode, readOnly, checks, commands: this.#ownCommands, follows: this.latest()?.task.id };
      const log = createTask(project, { ...given, attended: true, hasStandingChecks: checks.length > 0 || undefined });
      this.#ownCommands = [];
      return log;
    });
  }

  /** Lets the model's next request hold a command that the person ran. */
  tellOf(command: OwnCommand): void {
    const log = this.latest();
    if (log) recordOwnCommand(this.project, log, command);
    else this.#ownCommands.push(command);
  }

  /** Goes on with the latest task, from where it stopped. */
  goOn(): Promise<void> {
    return this.#takeTurn(() => {
      const log = this.needLast();
      if (this.readOnly && !log.task.readOnly)
        throw new UserError(`Task ${log.task.id} may change files. Leave the read-only mode first, with /mode.`);
      retry(this.project, log);
      return log;
    });
  }

  /** Makes the session of this task the conversation. With none, a new session begins. */
  switchTo(task?: string): void {
    this.last = task === undefined ? undefined : openTask(this.project, task);
    this.#lastAsked = undefined;
    this.#ownCommands = [];
    this.readOnly ||= this.last?.task.readOnly ?? false;
  }

  /** Does work that Esc stops. What the person says meanwhile is sent after it, or given back if they stopped it. */
  async busy(doing: string, work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const { terminal } = this;
    const [stop, since] = [new AbortController(), Date.now()];
    const ended = terminal.attempt(async () => {
      using _shown = terminal.show({ doing: () => [`${doing}, ${duration(Date.now() - since)}`] });
      await work(stop.signal);
    });
    this.#works.set(stop, ended);
    await ended;
    this.#works.delete(stop);
    if (this.isBusy) return;
    const queued = this.#queued.splice(0).join("\n\n");
    if (queued && stop.signal.aborted) terminal.input.text = `${queued}\n${terminal.input.text}`.trim();
    else if (queued) await this.send(queued);
  }

  /** Stops the work that began last. */
  async stop(): Promise<void> {
    const [stop, ended] = [...this.#works].at(-1) ?? [];
    stop?.abort();
    await ended;
  }

  /** Uses another of the server's models for the rest of this chat. */
  async useModel(model: string, signal: AbortSignal): Promise<void> {
    const overrides = { ...this.#overrides, model, model_executing: model };
    await this.connect(signal, overrides);
    this.#overrides = overrides;
  }

  /** The settings are read for each turn, so that a changed file or a `loa trust` needs no restart. */
  async connect(signal?: AbortSignal, overrides = this.#overrides): Promise<Endpoint> {
    const settings = this.#settings(overrides);
    const onProgress = (progress: Progress) => progress.kind === "retry" && this.note(describeRetry(progress));
    const endpoint = await reach(settings, { signal, onProgress }).catch((error) => {
      throw signal?.aborted ? new UserError("Stopped.") : error;
    });
    this.#model = await endpoint.describe(settings.model_executing ?? settings.model);
    this.project.settings = settings;
    return endpoint;
  }

  #settings(overrides: Record<string, string>): Settings {
    const { settings, warnings } = loadSettings(this.project.root, overrides);
    for (const warning of new Set(warnings).difference(this.#warned)) {
      this.#warned.add(warning);
      this.note(warning);
    }
    return settings;
  }

  #takeTurn(open: () => TaskLog): Promise<void> {
    const { project, terminal } = this;
    terminal.input.dropOffer();
    return this.busy("reaching the model", async (signal) => {
      const [endpoint, { runInTerminal }] = await Promise.all([
        this.connect(signal),
        import("../terminal/front-end.ts"),
      ]);
      const log = open();
      const checksGiven = log.task.checks;
      if (this.last?.task.requests.length) this.#lastAsked = this.last.task;
      this.last = log;
      this.#running = { log, signal };
      const run = runInTerminal(terminal, { project, log, endpoint, person: "present", signal });
      for (const text of this.#queued.splice(0)) steer(log, text);
      const shown = await run
        .catch((error) => {
          // A fault that ended the run is on the record, and is shown as its reason.
          if (log.task.status !== "error") throw error;
          return [];
        })
        .finally(() => (this.#running = undefined));
      showTurnEnd(terminal, project, log.task, shown);
      showNextMove(terminal, log.task);
      // The person may have mended a check that could not start.
      this.checks = this.checks.map((check) => log.task.checks[checksGiven.indexOf(check)] ?? check);
      offerRule(terminal, project, log.task, (line) => this.send(line));
      // A message may have come just as the task was accepted.
      if (statusOf(log.task) === "done") this.#queued.unshift(...log.task.userMessages.slice(log.task.messagesSent));
    });
  }
}

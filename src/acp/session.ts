/** One conversation in an editor. Each prompt is a task that follows the one before, unless it answers that one. */
import { realpathSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import type * as Acp from "@agentclientprotocol/sdk";
import { describeUndo } from "../../views/words/undo.ts";
import { UserError } from "../base/user-error.ts";
import { loadSettings, type Settings } from "../config/settings.ts";
import { answer, retry, steerWithFiles } from "../engine/actions.ts";
import { undo } from "../engine/changes/undo.ts";
import { Project } from "../engine/project.ts";
import { fenced, markdownReport, plain } from "../engine/record/markdown.ts";
import { runTask } from "../engine/run-task.ts";
import { lastChanged } from "../engine/session.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { createTask, openTask, taskIds } from "../engine/tasks.ts";
import type { Endpoint } from "../model/endpoint.ts";
import { redactor } from "../secrets/mask.ts";
import { isAnswer, statusOf, summaryOf } from "../task/report.ts";
import { type Task, unanswered } from "../task/state.ts";
import { type AskEditor, editorFrontEnd } from "./front-end.ts";
import { type EditorPrompt, readPrompt, serversOf } from "./input.ts";
import { paragraph } from "./updates.ts";

export interface AcpOptions {
  /** The settings that were given as flags. */
  overrides: Record<string, string>;
  connect(settings: Settings): Promise<Endpoint>;
}

export const SESSION_MODES = [
  { id: "auto", name: "Auto", description: "Starts at once, and plans if the task needs it" },
  { id: "fast", name: "Fast", description: "One step, with no plan" },
  { id: "planned", name: "Planned", description: "Proposes a plan for you to approve" },
  { id: "read-only", name: "Read-only", description: "Changes no file" },
] as const;

export const SLASH_COMMANDS = [
  { name: "resume", description: "Go on with the last task" },
  { name: "undo", description: "Take back the last changes of this conversation" },
];

/** The question or plan that the next prompt answers, if any. Open approvals are asked again when the task resumes. */
const questionForPrompt = (task: Task) =>
  ["waiting", "paused"].includes(statusOf(task))
    ? unanswered(task).find(({ question }) => question.kind === "question" || question.kind === "plan")
    : undefined;

export class Session {
  readonly id = crypto.randomUUID();
  mode: (typeof SESSION_MODES)[number]["id"] = "auto";
  readonly #root: string;
  readonly #servers: Settings["mcpServers"];
  readonly #warned = new Set<string>();
  #lastTask?: string;
  #cancels = 0;
  #turn?: { stop: AbortController; ended: Promise<unknown> };
  #running?: { project: Project; log: TaskLog };

  constructor(
    private readonly client: Acp.AgentContext,
    private readonly options: AcpOptions,
    { cwd, mcpServers }: Acp.NewSessionRequest,
  ) {
    if (!isAbsolute(cwd) || !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
      throw new UserError(`${cwd} is not the full path of a folder. Open the project's folder.`);
    this.#root = realpathSync(cwd);
    this.#servers = serversOf(mcpServers);
  }

  /** An editor that has gone is noticed where the connection closes. */
  send(update: Acp.SessionUpdate): void {
    this.client.notify("session/update", { sessionId: this.id, update }).catch(() => {});
  }

  async cancel(): Promise<void> {
    this.#cancels += 1;
    this.#turn?.stop.abort();
    await this.#turn?.ended.catch(() => {});
  }

  /** A prompt that comes while a task runs steers it. */
  async prompt(blocks: Acp.ContentBlock[]): Promise<Acp.StopReason> {
    const settings = this.#settings();
    const given = readPrompt(this.#root, blocks, redactor(this.#root, settings));
    const cancels = this.#cancels;
    while (this.#turn && !this.#steerable) await Bun.sleep(20);
    if (this.#cancels !== cancels) return "cancelled";
    const running = this.#steerable;
    if (running) {
      if (SLASH_COMMANDS.some(({ name }) => given.request === `/${name}`))
        throw new UserError(`Task ${running.log.task.id} is running. Stop it, then give ${given.request} again.`);
      steerWithFiles(running.project, running.log, given.request, given.attachments);
    }
    if (!this.#turn) {
      const stop = new AbortController();
      const ended = this.#takeTurn(given, settings, stop.signal).finally(() => {
        this.#turn = this.#running = undefined;
      });
      this.#turn = { stop, ended };
    }
    const { stop, ended } = this.#turn;
    await ended;
    return stop.signal.aborted ? "cancelled" : "end_turn";
  }

  /** The task in hand, unless its turn is only starting or ending. */
  get #steerable() {
    return this.#turn?.stop.signal.aborted ? undefined : this.#running;
  }

  async #takeTurn(given: EditorPrompt, settings: Settings, signal: AbortSignal): Promise<void> {
    if (given.request === "/undo") return this.#undo(settings);
    const cancelled = new Promise<undefined>((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
    const endpoint = await Promise.race([this.options.connect(settings), cancelled]);
    if (!endpoint) return;
    using project = Project.open(this.#root, settings);
    const log = this.#taskFor(project, given);
    this.#lastTask = log.task.id;
    if (statusOf(log.task) !== "done") {
      this.#running = { project, log };
      // The turn lasts until `notify` has run, and a prompt that comes meanwhile starts the next one.
      log.listeners.add(({ type }) => {
        if (type === "run_ended") this.#running = undefined;
      });
      const ask: AskEditor = (request, cancellationSignal) =>
        this.client.request("session/request_permission", { ...request, sessionId: this.id }, { cancellationSignal });
      await runTask(project, log, endpoint, {
        ...editorFrontEnd(project, log, (update) => this.send(update), ask),
        signal,
      });
    }
    const asked = questionForPrompt(log.task);
    if (asked) this.#say(asked.question.kind === "question" ? asked.question.text : "Say what should change.");
    else if (isAnswer(log.task)) this.#sayAnswer(log.task, settings);
    else if (!signal.aborted) this.#say(markdownReport(project, log.task, { brief: true }));
  }

  /** Read for each turn, so that a changed file or a `loa trust` needs no restart. */
  #settings(): Settings {
    const { settings, warnings } = loadSettings(this.#root, this.options.overrides);
    for (const warning of warnings.filter((warning) => !this.#warned.has(warning))) {
      this.#warned.add(warning);
      this.#say(plain(warning));
    }
    return { ...settings, mcpServers: { ...this.#servers, ...settings.mcpServers } };
  }

  #taskFor(project: Project, { request, attachments }: EditorPrompt): TaskLog {
    const mayGoOn = ({ task }: TaskLog) => task.readOnly || this.mode !== "read-only";
    if (request === "/resume") {
      const log = openTask(project, this.#lastTask);
      if (!mayGoOn(log)) throw new UserError(`Task ${log.task.id} may change files. Leave the read-only mode first.`);
      retry(project, log);
      return log;
    }
    // It may have been deleted since.
    const follows = taskIds(project).find((id) => id === this.#lastTask);
    const last = follows === undefined ? undefined : openTask(project, follows);
    const asked = last && mayGoOn(last) && questionForPrompt(last.task);
    if (last && asked) {
      if (attachments.length > 0) steerWithFiles(project, last, "", attachments);
      answer(project, last, asked.id, { allow: asked.question.kind === "question", text: request });
      return last;
    }
    const how = this.mode === "read-only" ? { readOnly: true } : { readOnly: false, mode: this.mode };
    return createTask(project, { request, attachments, ...how, follows, attended: true });
  }

  async #undo(settings: Settings): Promise<void> {
    if (this.#lastTask === undefined) return this.#say("This conversation has no task to undo.");
    using project = Project.open(this.#root, settings);
    const log = lastChanged(project, this.#lastTask) ?? openTask(project, this.#lastTask);
    const preview = await undo(project, log);
    this.#say(fenced(describeUndo(preview, `undo of task ${log.task.id}`)));
    if (preview.changes.length > 0 && preview.conflicts.length === 0) this.#say("`loa redo` takes the undo back.");
  }

  /** An answer that came as the reply's text has been streamed already. One that came in `finish` has not. */
  #sayAnswer(task: Task, settings: Settings): void {
    const last = [...task.steps.values()].at(-1)?.attempts.at(-1)?.turns.at(-1);
    const [text = "", summary] = [last?.text.trim(), summaryOf(task)];
    if (text === "" || !summary.startsWith(text)) this.#say(redactor(this.#root, settings)(summary));
  }

  #say(markdown: string): void {
    this.send(paragraph(markdown));
  }
}

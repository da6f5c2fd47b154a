/** Every change to the project goes through here: the intent is recorded, then it happens, then its result is. */

import { constants, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../base/user-error.ts";
import { digestOutput } from "../checks/digest/digest.ts";
import { dropBytecode } from "../files/bytecode.ts";
import type { Found } from "../files/checkpoints.ts";
import { lastChangeOf } from "../files/file-state.ts";
import { foldersMadeFor } from "../files/folders.ts";
import { statIfThere } from "../files/paths.ts";
import { scanFiles } from "../files/scan.ts";
import { scratchCopy } from "../files/scratch.ts";
import type { Change, FileState } from "../files/types.ts";
import { McpServers } from "../mcp/servers.ts";
import { surelyOnlyReads } from "../risk/assess.ts";
import { namedBy } from "../risk/touches.ts";
import { Jobs } from "../shell/jobs.ts";
import { runCommand } from "../shell/process.ts";
import type { Confinement } from "../shell/sandbox/confine.ts";
import type { CommandResult, CommandStart, TaskEvent } from "../task/events.ts";
import { checksOf } from "../task/plan.ts";
import { pathsOf, type Write } from "../tools/tool.ts";
import type { CheckWatch } from "./baselines/watch.ts";
import { attribute, type Outset, outsetOf } from "./changes/attribution.ts";
import type { Project } from "./project.ts";
import type { RunContext } from "./run-context.ts";
import type { TaskLog } from "./task-log.ts";

const DIGEST_CHARS = 3000;

export interface ExecuteOptions {
  timeoutSeconds?: number;
  maxChars?: number;
  confine?: Confinement;
  /** Run in a copy of the project, in which these paths are in these states. */
  copyWith?: Map<string, FileState>;
  /** Set for a check. `root` is the folder in which it runs. */
  watch?(start: CommandStart, root: string): CheckWatch;
  /** Called when the command's turn has come. It may throw to withdraw the command. */
  onTurn?(): void;
}

export const enabledServers = ({ settings }: RunContext) =>
  Object.entries(settings.mcpServers ?? {}).filter(([, { disabled }]) => !disabled);

/** Runs a task's commands, and owns the background jobs and MCP servers that they start. */
export class Effects {
  readonly jobs = new Jobs();
  #servers?: McpServers;
  /** Whether a background job has run since the last checkpoint. */
  #hadJobs = false;

  constructor(private readonly run: RunContext) {}

  /** Runs an effect or a check when its turn comes. */
  exclusively<T>(effect: () => Promise<T> | T): Promise<T> {
    return this.run.project.exclusively(async () => {
      // A command may print a secret file and then remove it.
      await this.run.secrets.refresh();
      return effect();
    });
  }

  /** Runs a command that is approved already, and records what it changed. */
  execute(given: CommandStart, options: ExecuteOptions = {}): Promise<CommandResult> {
    const { project, log, task, settings, signal } = this.run;
    const { maxChars = DIGEST_CHARS, timeoutSeconds = settings.command_timeout_seconds, copyWith } = options;
    return this.exclusively(async () => {
      signal.throwIfAborted();
      options.onTurn?.();
      // A command that is sure to change nothing needs no checkpoint, and whatever changes meanwhile is not its doing.
      const readsOnly = surelyOnlyReads(given.command, project.root);
      const start = { ...given, ...(copyWith && { scratch: true }), ...(readsOnly && { readsOnly }) };
      const outset = readsOnly ? undefined : await this.beforeCommand(start);
      using copy = copyWith && (await scratchCopy(project.root, project.checkpoints, copyWith));
      const root = copy?.path ?? project.root;
      using watch = options.watch?.(start, root);
      log.intend({ type: "command_started", ...start });
      const logFile = project.outputFile(task.id, task.commands);
      mkdirSync(dirname(logFile), { recursive: true });
      const confine = options.confine ?? (settings.sandbox ? "project" : undefined);
      const jobs = start.purpose === "call" ? this.jobs : undefined;
      const ran = await runCommand(watch?.command ?? start.command, {
        check: watch?.options,
        cwd: root,
        timeoutSeconds,
        signal,
        logFile,
        confine,
        jobs,
        mask: this.run.mask,
      });

      const { exit, ended, ms, job, output } = ran;
      // A digest of the tests would drop what the rest of a chain printed.
      const isChain = start.purpose === "call" && /;|&&|\n/.test(start.command.trim().replace(/^cd \S+ *(&&|;)/, ""));
      const digest = (
        isChain && output.length <= maxChars
          ? output
          : digestOutput(output, { passed: exit === 0, maxChars, root, isCheck: start.purpose !== "call" })
      ).trimEnd();
      const partial = digest.length < output.trimEnd().length * 0.9;
      const tests = watch?.read(output, task.commands);
      const result = { ...start, exit, ended, ms, job, output: task.commands, digest, partial, ...tests };
      this.#hadJobs ||= job !== undefined;
      await endCommand(project, log, result, outset);
      return result;
    });
  }

  /** Takes the project as it is. Changes since the last time are a person's, unless a background job may have made them. */
  async #checkpoint(): Promise<void> {
    const { project, task, log } = this.run;
    const hadJobs = this.#hadJobs;
    this.#hadJobs = this.jobs.list().some(({ running }) => running);
    if (!hadJobs) return project.checkpoints.scan();
    await project.checkpoints.scan(({ changes, uncovered }) => {
      // Loa's own edits and rollbacks since the last scan are among the changes.
      const own = [...task.changeSets, ...task.reverts].sort((a, b) => a.seq - b.seq).flatMap((each) => each.changes);
      const left = new Map(own.map(({ path, after }) => [path, after]));
      const others = changes.filter(({ path, after }) => !left.has(path) || left.get(path)?.hash !== after?.hash);
      const paths = [...pathsOf(others), ...uncovered];
      if (paths.length > 0) log.record({ type: "changed_meanwhile", paths });
    });
  }

  /** Takes a checkpoint, and notes what else `endCommand` needs to tell what a command did. */
  beforeCommand(start: CommandStart): Promise<Outset> {
    return outsetOf(this.run.project, this.run.task, start, () => this.#checkpoint());
  }

  get servers(): McpServers {
    this.#servers ??= new McpServers(new Map(enabledServers(this.run)), {
      root: this.run.project.root,
      timeoutMs: this.run.settings.command_timeout_seconds * 1000,
      signal: this.run.signal,
      mask: this.run.mask,
      warn: (text) => this.run.log.record({ type: "warned", text }),
    });
    return this.#servers;
  }

  /** Ends the jobs and the servers, and records what the jobs changed. */
  close(): Promise<void> {
    return this.exclusively(async () => {
      this.jobs[Symbol.dispose]();
      await this.#servers?.close();
      if (this.#hadJobs) await this.#checkpoint();
    });
  }
}

/** Records a command's end with the changes that are its own. `narrow` can leave out more. */
export async function endCommand(
  project: Project,
  log: TaskLog,
  result: CommandResult,
  outset: Outset | undefined,
  narrow = (found: Found) => found,
): Promise<void> {
  const record = (found: Found) => {
    const own = attribute(project, result, narrow(found), outset);
    const { changes } = own;
    outdateCaches(project, found.changes);
    const { plan, tests = [] } = log.task;
    // When the model runs a check itself, only new files pass as by-products: a change to an old one must be seen.
    const isCheck =
      [...checksOf(plan), ...tests].includes(result.command.trim()) && changes.every(({ before }) => !before);
    const byProduct = result.purpose !== "call" || isCheck;
    log.record({ type: "command_ended", result, ...own, byProduct });
  };
  return result.readsOnly ? record({ changes: [], uncovered: [] }) : project.checkpoints.scan(record);
}

type EditIntent = Omit<TaskEvent & { type: "editing" }, "type" | "changes" | "folders">;

/** Makes a tool's writes. Returns the paths that could not be written. The caller runs it through `exclusively`. */
export function applyWrites(project: Project, log: TaskLog, intent: EditIntent, writes: Write[]): string[] {
  const named = writes.map((write) => changeFor(project, write));
  return applyEdit(project, log, intent, [...named, ...throughHardLinks(project, named)]);
}

/** Makes an edit's changes, and the folders that they need. */
export function applyEdit(project: Project, log: TaskLog, intent: EditIntent, changes: Change[]): string[] {
  const folders = foldersMadeFor(project.root, pathsOf(changes.filter(({ after }) => after)));
  return applyChanges(project, log, { type: "editing", ...intent, changes, folders });
}

/** A file's hard links change with it. Undo must know of them, since a command may unlink them later. */
function throughHardLinks({ root, checkpoints }: Project, changes: Change[]): Change[] {
  const linked = new Map<number, Change>();
  for (const change of changes) {
    const stats = change.before && statIfThere(`${root}/${change.path}`);
    if (stats && stats.nlink > 1) linked.set(stats.ino, change);
  }
  if (linked.size === 0) return [];
  const named = new Set(pathsOf(changes));
  return [...scanFiles(root)].flatMap(({ path, ino }) => {
    const change = named.has(path) ? undefined : linked.get(ino);
    return change && checkpoints.stateOf(path)?.hash === change.before?.hash ? { ...change, path } : [];
  });
}

/** The file is looked at again here, since an approval or a check may have taken any time. */
function changeFor({ checkpoints }: Project, { path, before, after }: Write): Change {
  const now = checkpoints.stateOf(path);
  if (now?.hash !== (before ? checkpoints.put(before) : undefined)) {
    throw new UserError(`Nothing changed: ${path} was changed by someone else meanwhile. Read it again.`);
  }
  const mode = now?.mode ?? constants.S_IFREG | (0o666 & ~process.umask());
  return { path, before: now, after: { hash: checkpoints.put(after), mode } };
}

/** Records the intent of these changes and makes them. Returns the paths that someone else had changed first. */
export function applyChanges(project: Project, log: TaskLog, intent: TaskEvent & { changes: Change[] }): string[] {
  log.intend(intent);
  return finishChanges(project, log);
}

function finishChanges(project: Project, log: TaskLog): string[] {
  const { inDoubt } = log.task;
  if (!inDoubt || !("changes" in inDoubt)) return [];
  const { changes, folders } = inDoubt;
  const { skipped } = project.checkpoints.apply(changes, folders);
  outdateCaches(project, changes);
  log.record({ type: "applied", skipped });
  return skipped;
}

function outdateCaches({ root, memory }: Project, changes: Change[]): void {
  const paths = pathsOf(changes);
  dropBytecode(root, paths);
  if (paths.length > 0) memory.noteChange();
}

/** After a crash: file changes are completed, and a command is closed with what it did. It is never run again. */
export async function settleEffect(project: Project, log: TaskLog): Promise<void> {
  const { inDoubt, commands, updatedAt } = log.task;
  if (!inDoubt) return;
  if ("changes" in inDoubt) return void finishChanges(project, log);
  const ending = { exit: null, ended: "interrupted", ms: 0, output: commands, digest: "" } as const;
  const result: CommandResult = { ...inDoubt.command, ...ending };
  const isNamed = namedBy(result.command);
  // Any time may have passed. What the command does not name, or was saved once its time was up, counts as a person's
  // work, and undo leaves it.
  const deadline = updatedAt + project.settings.command_timeout_seconds * 1000;
  const isOwn = (path: string) => isNamed(path) && (lastChangeOf(project.root, path) ?? 0) <= deadline;
  await endCommand(project, log, result, undefined, ({ changes, uncovered, folders }) => ({
    folders: folders?.filter(({ path }) => isNamed(path)),
    changes: changes.filter(({ path }) => isOwn(path)),
    uncovered: [...uncovered, ...pathsOf(changes).filter((path) => !isOwn(path))],
  }));
}

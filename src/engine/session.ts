/** What the tasks of a session share: their changes, attachments, reports, outputs and memory. `id` is any of its tasks. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../base/user-error.ts";
import { describeOutcome } from "../context/session.ts";
import { unifiedDiff } from "../files/diff.ts";
import { changedPaths } from "../task/changes.ts";
import { editableMemos, ownMemos } from "../task/memos.ts";
import { changeSetsOf, transcriptName } from "../task/session.ts";
import type { Task } from "../task/state.ts";
import { fileDiffs } from "./changes/file-diffs.ts";
import { shownChanges } from "./changes/own-changes.ts";
import type { Project } from "./project.ts";
import type { RunContext } from "./run-context.ts";
import { TaskLog } from "./task-log.ts";
import { sessionIds } from "./tasks.ts";

const MAX_MEMO_CHARS = 2000;

/** Oldest first. */
export const sessionLogs = (project: Project, id?: string): TaskLog[] =>
  sessionIds(project, id).map((one) => new TaskLog(project.journal, one));

/** The session's net change, for showing. */
export const sessionChanges = (project: Project, id: string) =>
  shownChanges(project.checkpoints, changeSetsOf(sessionLogs(project, id).map(({ task }) => task)));

/** The session's latest task whose change still stands, to any file or to `path`. */
export const lastChanged = (project: Project, id: string, path?: string): TaskLog | undefined =>
  sessionLogs(project, id).findLast(({ task }) =>
    changedPaths(task.changeSets).some((changed) => changed === (path ?? changed)),
  );

/** Rewords a text of working or session memory, in the task that holds it. An empty `text` forgets it. */
export function rewordMemo({ journal }: Project, log: TaskLog, old: string, text: string): void {
  if (text.length > Math.max(old.length, MAX_MEMO_CHARS))
    throw new UserError(`That is over ${MAX_MEMO_CHARS} characters. Shorten it, or attach it as a file.`);
  journal.transaction(() => {
    const tasks = [...log.syncSession(), log.task];
    if (!old || !editableMemos(log.task).includes(old))
      throw new UserError(`Task ${log.task.id} no longer remembers that. Look at its memory again.`);
    const homes = tasks.filter((task) => ownMemos(task).includes(old));
    // A text has no home if an older release recorded its last edit in another task.
    for (const { id } of homes.length > 0 ? homes : [log.task])
      new TaskLog(journal, id).record({ type: "memory_edited", old, text });
  });
  log.syncSession();
}

/** A task's change as the model reads it. It has no line numbers, since no edit may go by them. */
export function diffForModel({ project, mask }: RunContext, task: Task, mostFiles = Infinity): string {
  const changes = shownChanges(project.checkpoints, task.changeSets).slice(0, mostFiles);
  const diffs = fileDiffs(project, changes).map(({ path, before, after }) => {
    const hunks = unifiedDiff(path, before && mask(before), after && mask(after), 2)
      .split("\n")
      .slice(3, -1);
    const lines = after === null ? ["(deleted)"] : hunks.map((line) => (line.startsWith("@@") ? "…" : line));
    return [`## ${path}`, ...lines].join("\n");
  });
  return diffs.join("\n");
}

const holderOf = ({ log, task }: RunContext, name: string): Task | undefined =>
  [...log.syncSession(), task].findLast(({ artifacts }) => artifacts.has(name));

export function isAttachedInSession(run: RunContext, name: string): boolean {
  const artifact = holderOf(run, name)?.artifacts.get(name);
  return artifact !== undefined && artifact.step === undefined;
}

/** The file of an artifact's latest version. An earlier task is an artifact too, which is written when it is asked for. */
export function artifactInSession(run: RunContext, name: string): string {
  const { project, log, task } = run;
  const holder = holderOf(run, name);
  const index = holder ? -1 : task.earlier.findIndex((outcome) => transcriptName(outcome.task) === name);
  const [outcome, earlier] = [task.earlier[index], log.syncSession()[index]];
  if (!outcome || !earlier) return project.artifactFile((holder ?? task).id, name);
  const file = join(dirname(project.outputFile(task.id, 0)), name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${describeOutcome(outcome)}\n${diffForModel(run, earlier)}`);
  return file;
}

/** Outputs are numbered through a session, so that a number in an earlier task's result still finds its output. */
export function outputInSession({ project, log, task }: RunContext, output: number): string {
  const holder = [...log.syncSession(), task].findLast(({ outputsBefore }) => outputsBefore < output) ?? task;
  return project.outputFile(holder.id, output);
}

/** Commits a session's work or a task's, for any front end. */
import { unsurePaths } from "../engine/changes/own-changes.ts";
import { takeLease } from "../engine/lease.ts";
import type { Project } from "../engine/project.ts";
import { sessionLogs } from "../engine/session.ts";
import { openTask } from "../engine/tasks.ts";
import { droppedIds, refuseIfUndoDropped } from "../engine/upkeep.ts";
import { sameState } from "../files/file-state.ts";
import { changedPaths, hasWork } from "../task/changes.ts";
import { someOf } from "../task/describe.ts";
import { statusOf } from "../task/report.ts";
import { changeSetsOf } from "../task/session.ts";
import type { ChangeSet, Task } from "../task/state.ts";
import { Committer } from "./commit.ts";
import { allOf, type CommitPart, eachStep } from "./parts.ts";

export interface Committed {
  /** A line for each commit, with its short hash and its subject. There is none if the branch lacked nothing. */
  commits: string[];
  /** The files in those commits. */
  paths: string[];
  /** The tasks whose work was to be committed. */
  tasks: Task[];
  warnings: string[];
}

interface TaskOptions {
  message?: string;
  /** Makes a commit for each step. */
  steps?: boolean;
  /** Hears of each commit at once, since a hook may refuse a later one. */
  onCommit?(line: string): void;
}

/** Commits what the session of task `id` has changed and the branch lacks, as one commit. */
export async function commitSession(project: Project, id: string, message?: string): Promise<Committed> {
  // Without the lease, a running task would count the files that a git hook writes as its own changes.
  using _lease = await takeLease(project, "a commit");
  const { tasks: all, warnings } = workOfSession(project, id);
  const committer = new Committer(project);
  const lacking = committer.uncommitted(all.map(({ changeSets }) => changeSets));
  const tasks = all.filter((_, index) => hasWork(lacking[index] ?? []));
  const changeSets = changeSetsOf(lacking.filter(hasWork).map((sets) => ({ changeSets: sets })));
  const part = message === undefined ? await allOf(project, tasks, changeSets) : { message, changeSets };
  const committed = land(committer, tasks, [part], { isSession: true });
  committed.warnings.push(...warnings, ...undoneButCommitted(project, committer, all));
  return committed;
}

/** The session's tasks that changed files. It may outlive the undo data of its first ones, which are then left out. */
export function workOfSession(project: Project, id: string): { tasks: Task[]; warnings: string[] } {
  const worked = sessionLogs(project, id).flatMap(({ task }) => (task.changeSets.length > 0 ? task : []));
  const ids = droppedIds(project);
  const dropped = worked.flatMap((task) => (ids.has(task.id) ? task.id : []));
  return {
    tasks: worked.filter((task) => !ids.has(task.id)),
    warnings: listed("Left out are these tasks, whose undo data was dropped (max_store_mb)", dropped),
  };
}

/** An undo changes only the files, so the branch may still hold what the person has rejected. */
function undoneButCommitted({ checkpoints }: Project, committer: Committer, tasks: Task[]): string[] {
  const undos = tasks.flatMap(({ reverts }) => reverts.filter(({ by, redone }) => by === "undo" && !redone));
  const taken = undos.flatMap(({ changes }) => changes);
  const stillUndone = taken.filter(({ path, before }) => !sameState(before, checkpoints.stateOf(path)));
  const paths = committer.startingAtHead(stillUndone);
  return listed("The last commit holds work that was undone since. To take it out, commit these with git", paths);
}

export async function commitTask(project: Project, id: string, options: TaskOptions = {}): Promise<Committed> {
  const { message, steps, onCommit } = options;
  using _lease = await takeLease(project, "a commit");
  const { task } = openTask(project, id);
  const { changeSets } = task;
  refuseIfUndoDropped(project, id);
  const committer = new Committer(project);
  const parts = steps
    ? await eachStep(project, task)
    : [message === undefined ? await allOf(project, [task], changeSets) : { message, changeSets }];
  const committed = land(committer, [task], parts, { onCommit });
  if (committed.commits.length > 0) committed.warnings.push(...laterCorrections(project, task));
  return committed;
}

function land(
  committer: Committer,
  tasks: Task[],
  parts: CommitPart[],
  { isSession = false, onCommit }: { isSession?: boolean } & TaskOptions,
): Committed {
  const commits: string[] = [];
  for (const line of committer.commit(parts, isSession)) {
    commits.push(line);
    onCommit?.(line);
  }
  const why = "Left out, since git ignores them, they may hold secrets or they are in a submodule";
  const warnings = listed(why, committer.leftOut);
  const committed = { commits, paths: [...committer.paths], tasks, warnings };
  if (commits.length === 0) return committed;
  warnings.push(...doubtsAbout(parts.flatMap(({ changeSets }) => changeSets)));
  warnings.push(...listed("A hook put its own version of these in the commit", committer.byHooks));
  // An earlier task that was not done may well have been completed by the last.
  const last = tasks.at(-1);
  if (last && statusOf(last) !== "done") warnings.push(`Task ${last.id} is not done, so this is unfinished work.`);
  return committed;
}

/** A warning for each later task of the session that changed this one's files again. */
function laterCorrections(project: Project, { id, changeSets }: Task): string[] {
  const own = new Set(changedPaths(changeSets));
  return sessionLogs(project, id).flatMap(({ task }) => {
    const again = Number(task.id) > Number(id) ? changedPaths(task.changeSets).filter((path) => own.has(path)) : [];
    if (again.length === 0) return [];
    return `This commit lacks what task ${task.id} then changed in ${someOf(again, 10)}. \`loa commit ${id} --session\` commits the rest.`;
  });
}

/** Warnings of files that a patch or a commit may wrongly hold, or lack. */
export function doubtsAbout(changeSets: ChangeSet[]): string[] {
  const uncovered = changeSets.flatMap((set) => (set.by === "command" ? set.uncovered : []));
  return [
    ...listed("Counted as Loa's, since they changed while its command ran", unsurePaths(changeSets)),
    ...listed("Left out, since they are ignored or too large for a checkpoint", uncovered),
  ];
}

function listed(what: string, paths: Iterable<string>): string[] {
  const distinct = [...new Set(paths)];
  return distinct.length > 0 ? [`${what}: ${someOf(distinct, 10)}`] : [];
}

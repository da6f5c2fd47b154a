/** Undo and redo of a whole session. Each task records its own part, so that it still tells the truth about itself. */
import { planFolders } from "../../files/folders.ts";
import { planRevert } from "../../files/revert.ts";
import type { FolderChange } from "../../files/types.ts";
import { netOf, standing } from "../../task/changes.ts";
import { lastUndo } from "../../task/report.ts";
import { changeSetsOf } from "../../task/session.ts";
import { Task } from "../../task/state.ts";
import { takeLease } from "../lease.ts";
import type { Project } from "../project.ts";
import { sessionLogs } from "../session.ts";
import type { TaskLog } from "../task-log.ts";
import { refuseIfUndoDropped } from "../upkeep.ts";
import {
  applyUndo,
  bringBack,
  Caveats,
  foldersSinceUndo,
  lastUndone,
  type Preview,
  planUndo,
  previewRedo,
} from "./undo.ts";

/** The tasks that have something left to take back. */
function logsToUndo(project: Project, id: string): TaskLog[] {
  const logs = sessionLogs(project, id).filter(
    ({ task }) => standing(task.changeSets).length > 0 || (task.changeSets.length > 0 && !lastUndo(task)),
  );
  for (const log of logs) {
    log.syncWhole();
    refuseIfUndoDropped(project, log.task.id);
  }
  return logs;
}

/** Plans the undo as if one task had done all the work. */
function planWhole(project: Project, id: string, logs: TaskLog[], keep: string[]) {
  const tasks = logs.map(({ task }) => task);
  const asked = new Map(tasks.flatMap((task) => [...task.asked].map(([key, one]) => [`${task.id} ${key}`, one])));
  return planUndo(project, Object.assign(new Task(id), { changeSets: changeSetsOf(tasks), asked }), undefined, keep);
}

export const previewSessionUndo = (project: Project, id: string, keep: string[] = []): Preview =>
  planWhole(project, id, logsToUndo(project, id), keep).preview;

/**
 * Takes back all of a session's changes, but for those to the files and folders in `keep`. With any conflict, it takes
 * back none. The files end as the one plan says. On the way there, each task takes back its own part where that can be
 * done alone, so that it can also be redone alone.
 */
export async function undoSession(project: Project, id: string, keep: string[] = []): Promise<Preview> {
  using _lease = await takeLease(project, "an undo");
  const logs = logsToUndo(project, id);
  const { preview, taken } = planWhole(project, id, logs, keep);
  if (preview.conflicts.length > 0) return preview;

  const bySet = Map.groupBy(taken, ({ set }) => set);
  const parts = logs.map((log) => ({ log, own: log.task.changeSets.flatMap((set) => bySet.get(set) ?? []) }));
  const firstToChange = new Map<string, TaskLog>();
  for (const { log, own } of parts) for (const { change } of own) firstToChange.getOrInsert(change.path, log);
  /** For each path, the way from its present state to its final one. */
  const remaining = new Map(preview.changes.map((change) => [change.path, change]));
  const batch = crypto.randomUUID();
  const skipped = parts.toReversed().flatMap(({ log, own }) => {
    const shared = own.flatMap(({ change }) => (firstToChange.get(change.path) === log ? [] : change));
    const partWay = planRevert(project.checkpoints, shared).changes;
    for (const { path, before, after } of partWay)
      remaining.set(path, { path, before: after, after: (remaining.get(path) ?? { after: before }).after });
    const finished = netOf([...remaining.values()].filter(({ path }) => firstToChange.get(path) === log));
    const changes = [...partWay, ...finished];
    const paths = new Set(standing(log.task.changeSets).map(({ path }) => path));
    const kept = preview.kept.filter((path) => paths.has(path));
    const folders = planFolders(project.root, foldersSinceUndo(log.task, log.task.changeSets), changes);
    return applyUndo(project, log, own, { changes, folders, kept }, { batch });
  });
  return { ...preview, skipped: [...new Set(skipped)] };
}

/** Takes back the session's latest undo, whether that was of one task or of all. */
export async function redoSession(project: Project, id: string): Promise<Preview & { tasks: string[] }> {
  using _lease = await takeLease(project, "a redo");
  const all = sessionLogs(project, id);
  const latest =
    lastUndone(
      project,
      all.map(({ task }) => task.id),
    ) ?? id;
  const own = all.filter(({ task }) => task.id === latest);
  const batch = own[0] && lastUndo(own[0].task)?.batch;
  const logs = batch ? inBatch(all, batch) : own;
  const tasks = logs.map(({ task }) => task.id);
  for (const task of tasks) refuseIfUndoDropped(project, task);
  const undos = logs.toReversed().flatMap(({ task }) => lastUndo(task) ?? []);
  const whole = previewRedo(project, { changes: undos.flatMap(({ changes }) => changes) });
  if (whole.conflicts.length > 0) return { ...whole, tasks };
  return { ...sumOf(logs.map((log) => bringBack(project, log))), tasks };
}

const inBatch = (logs: TaskLog[], batch: string) => logs.filter(({ task }) => lastUndo(task)?.batch === batch);

/** What several redos, one after the other, add up to. */
function sumOf(parts: Preview[]): Preview {
  const all = <Key extends keyof Preview>(key: Key) => parts.flatMap<Preview[Key][number]>((part) => part[key]);
  const caveats = new Caveats();
  for (const key of Object.keys(caveats) as (keyof Caveats)[])
    Object.assign(caveats, { [key]: [...new Set(all(key))] });
  const folders = new Map<string, FolderChange>(all("folders").map((folder) => [folder.path, folder]));
  return {
    ...caveats,
    changes: netOf(all("changes")),
    folders: [...folders.values()],
    merged: all("merged"),
    conflicts: all("conflicts"),
  };
}

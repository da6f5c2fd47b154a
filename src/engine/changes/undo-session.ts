/** Undo and redo of a whole session. Each task records its own part, so that it still tells the truth about itself. */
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
import { bringBack, Caveats, lastUndone, type Preview, previewRedo, previewUndo, takeBack } from "./undo.ts";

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
function previewOf(project: Project, id: string, logs: TaskLog[], keep: string[]): Preview {
  const tasks = logs.map(({ task }) => task);
  const asked = new Map(tasks.flatMap((task) => [...task.asked].map(([key, one]) => [`${task.id} ${key}`, one])));
  return previewUndo(project, Object.assign(new Task(id), { changeSets: changeSetsOf(tasks), asked }), undefined, keep);
}

export const previewSessionUndo = (project: Project, id: string, keep: string[] = []): Preview =>
  previewOf(project, id, logsToUndo(project, id), keep);

/** Takes back all of a session's changes, but for those to the files and folders in `keep`. With any conflict, it takes back none. */
export async function undoSession(project: Project, id: string, keep: string[] = []): Promise<Preview> {
  using _lease = await takeLease(project, "an undo");
  const logs = logsToUndo(project, id);
  const whole = previewOf(project, id, logs, keep);
  if (whole.conflicts.length > 0) return whole;
  const batch = crypto.randomUUID();
  const changing = new Set(whole.changes.map(({ path }) => path));
  const parts: Preview[] = [];
  for (const log of logs.toReversed()) {
    const own = new Set(standing(log.task.changeSets).map(({ path }) => path));
    const spared = whole.spared.filter((path) => own.has(path));
    // A file that the person has put back already looks like a conflict to a task that knows only its own part.
    const backAlready = previewUndo(project, log.task, undefined, spared).conflicts.filter(
      (path) => !changing.has(path),
    );
    const part = takeBack(project, log, { keep: [...spared, ...backAlready], batch });
    if (part.conflicts.length > 0) {
      for (const undone of inBatch(logs, batch)) bringBack(project, undone);
      return part;
    }
    parts.push(part);
  }
  return { ...sumOf(parts), spared: whole.spared };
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

/** What several undos or redos, one after the other, add up to. */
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

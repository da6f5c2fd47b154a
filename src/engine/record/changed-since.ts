/** Which files are no longer as a task's record leaves them. It only reads, and stores nothing. */
import { fstatSync, readdirSync, type Stats } from "node:fs";
import { orNothing } from "../../base/user-error.ts";
import { contentOf, isFileOrLink, sameState, statInProject } from "../../files/file-state.ts";
import { pathIn } from "../../files/paths.ts";
import { type Folder, scanFolders } from "../../files/scan.ts";
import { tryStat } from "../../files/stamps.ts";
import { hashOf } from "../../files/store.ts";
import type { FileState } from "../../files/types.ts";
import { standing } from "../../task/changes.ts";
import type { Task } from "../../task/state.ts";
import { isExport } from "./export-mark.ts";

/**
 * What has changed after `time`, by path. A file that the task wrote is compared with what it left there, and of any
 * other only the time is known. Of a removed one, only the folder is. Yields after each file.
 */
export function* changedSince(root: string, task: Task, time: number): Generator<void, string[]> {
  const left = statesLeftBy(task);
  const changed: string[] = [];
  const thinned: string[] = [];
  // The task's own undo and redo write its files again.
  for (const [path, state] of left) {
    const stats = orNothing(() => statInProject(root, path));
    const isUntouched = state ? stats && !isLater(stats.ctimeMs, time) : !stats || stats.isDirectory();
    if (!isUntouched && !sameState(state, stateAt(root, path, stats))) changed.push(path);
    yield;
  }
  // A report that is being redirected into the project is still empty, and so is known only as this process's output.
  const output = orNothing(() => fstatSync(1));
  const isReport = (path: string, stats: Stats) =>
    (stats.ino === output?.ino && stats.dev === output.dev) ||
    (stats.isFile() && orNothing(() => isExport(`${root}/${path}`)));
  for (const folder of scanFolders(root)) {
    for (const { name, stats } of folder.files) {
      const path = pathIn(folder.path, name);
      if (isLater(stats.ctimeMs, time) && !left.has(path) && !isReport(path, stats)) changed.push(path);
      yield;
    }
    if (hasLostEntry(root, folder, Math.max(time, task.updatedAt))) thinned.push(pathIn(folder.path, ""));
  }
  const removals = thinned
    .filter((folder) => !changed.some((path) => path.startsWith(folder)))
    .map((folder) => `a file removed from ${folder || "the top folder"}`);
  return [...changed.sort(), ...removals];
}

/** An event's time is in whole milliseconds, and a file's is not. */
const isLater = (fileTime: number, eventTime: number) => Math.floor(fileTime) > eventTime;

function statesLeftBy({ changeSets }: Task): Map<string, FileState> {
  const written = changeSets.flatMap(({ changes }) => changes);
  const original = written.toReversed().map(({ path, before }) => [path, before] as const);
  return new Map([...original, ...standing(changeSets).map(({ path, after }) => [path, after] as const)]);
}

function stateAt(root: string, path: string, stats?: Stats): FileState {
  const content = stats && isFileOrLink(stats) && orNothing(() => contentOf(`${root}/${path}`, stats.mode));
  return content ? { hash: hashOf(content), mode: stats.mode } : null;
}

/** Whether a name in the folder came or went after `time`, and nothing that is there now is that new. */
function hasLostEntry(root: string, { path, stats }: Folder, time: number): boolean {
  if (!isLater(stats.mtimeMs, time)) return false;
  const entries = orNothing(() => readdirSync(`${root}/${path}`)) ?? [];
  return !entries.some((name) => isLater(tryStat(`${root}/${pathIn(path, name)}`)?.birthtimeMs ?? 0, time));
}

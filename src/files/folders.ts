/** Folders have no content to lose, so they are only made, given their mode back, or removed once empty. */
import { chmodSync, constants, mkdirSync, rmdirSync } from "node:fs";
import { isBlocked, isProjectPath } from "./apply.ts";
import { statInProject } from "./file-state.ts";
import { foldersAbove, tolerating } from "./paths.ts";
import type { Change, FolderChange } from "./types.ts";

function modeOf(root: string, path: string): number | null {
  const stats = statInProject(root, path);
  return stats?.isDirectory() ? stats.mode : null;
}

/** The folders that writing these files will make. */
export function foldersMadeFor(root: string, paths: string[]): FolderChange[] {
  const after = constants.S_IFDIR | (0o777 & ~process.umask());
  return [...new Set(paths.flatMap(foldersAbove))]
    .filter((path) => modeOf(root, path) === null)
    .map((path) => ({ path, before: null, after }));
}

/** The folder changes that undo `history`, given that the changes to `files` are made too. A mode that a person has set since is kept. */
export function planFolders(root: string, history: FolderChange[], files: Change[]): FolderChange[] {
  const leaving = new Set(files.flatMap(({ path, after }) => (after ? [] : path)));
  const filled = new Set(files.flatMap(({ path, after }) => (after ? foldersAbove(path) : [])));
  return [...Map.groupBy(history, ({ path }) => path)].flatMap(([path, steps]) => {
    if (!isProjectPath(path)) return [];
    const [now, wanted] = [modeOf(root, path), steps[0]?.before ?? null];
    const isDue = wanted === null ? !filled.has(path) : steps.some(({ after }) => after === now);
    const isInTheWay = (now === null || wanted === null) && isBlocked(root, path, leaving);
    return now !== wanted && isDue && !isInTheWay ? [{ path, before: now, after: wanted }] : [];
  });
}

/** Changes the folders around `changeFiles`, which finds them there and writable. Doing it twice is fine. */
export function withFolders<T>(root: string, folders: FolderChange[], changeFiles: () => T): T {
  const outerFirst = folders.filter(({ path }) => isProjectPath(path)).sort((a, b) => a.path.length - b.path.length);
  const open = () => {
    for (const { path, after } of outerFirst) if (after !== null) setFolder(root, path, after | constants.S_IRWXU);
  };
  open();
  const result = changeFiles();
  open(); // A file may have stood in the way.
  for (const { path, after } of outerFirst.toReversed()) setFolder(root, path, after);
  return result;
}

function setFolder(root: string, path: string, mode: number | null): void {
  const folder = `${root}/${path}`;
  tolerating(/^E(NOTEMPTY|EXIST|ACCES|PERM|ROFS|BUSY)$/, () => {
    const isFree = !statInProject(root, path) && !isBlocked(root, path, new Set());
    if (mode !== null && isFree) mkdirSync(folder, { recursive: true });
    if (modeOf(root, path) === null) return;
    if (mode === null) rmdirSync(folder);
    else chmodSync(folder, mode & 0o7777);
  });
}

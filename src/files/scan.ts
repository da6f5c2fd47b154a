import { isUtf8 } from "node:buffer";
import { constants, readdirSync, type Stats, statSync } from "node:fs";
import { isSecretPath } from "../config/secrets.ts";
import { IgnoreRules, MARKERS } from "./ignore-rules.ts";
import { isPrivate, pathIn, REPOSITORY_FOLDERS, tolerating } from "./paths.ts";
import { tryStat } from "./stamps.ts";

export type FileStat = { path: string } & Pick<Stats, "size" | "mtimeMs" | "ctimeMs" | "ino" | "mode">;

interface FolderEntry {
  name: string;
  stats: Stats;
}

export interface Folder {
  /** Relative to the project, which is "". */
  path: string;
  stats: Stats;
  /** Regular files and symlinks. */
  files: FolderEntry[];
  /** Ignored files and folders, and those that cannot be listed or named. Nothing in them is looked at. */
  leftOut: FolderEntry[];
  /** The `.git` and its like in this folder. Only their coming and going is of interest. */
  repositories: FolderEntry[];
  isEmpty: boolean;
}

interface FolderListing {
  /** The name of each file, symlink and folder, and whether it is a folder. */
  names: Map<string, boolean>;
  isEmpty: boolean;
}

/** Work on a path grows with the square of its depth, so what a runaway command nests deeper is left out. */
export const isTooDeep = (folder: string): boolean => folder.split("/").length > 64;

/** Every regular file and symlink of the project that is not ignored. Links are never followed. */
export function* scanFiles(root: string): Generator<FileStat> {
  for (const folder of scanFolders(root)) yield* filesIn(folder);
}

export const filesIn = ({ path, files }: Folder): FileStat[] =>
  files.map(({ name, stats: { size, mtimeMs, ctimeMs, ino, mode } }) => ({
    path: pathIn(path, name),
    size,
    mtimeMs,
    ctimeMs,
    ino,
    mode,
  }));

/** Whether the model may be given this file: a regular one that is no secret. A link could lead to anything. */
export const isOrdinaryFile = ({ path, mode }: FileStat): boolean =>
  (mode & constants.S_IFMT) === constants.S_IFREG && !isSecretPath(path);

/** Every folder that is not ignored, each after the folders in it. */
export function* scanFolders(root: string): Generator<Folder> {
  function* walk(path: string, own: Stats, { names, isEmpty }: FolderListing, outer: IgnoreRules): Generator<Folder> {
    const rules = outer.within(root, path, names);
    const folder: Folder = { path, stats: own, files: [], leftOut: [], repositories: [], isEmpty };
    const prefix = path ? `${root}/${path}/` : `${root}/`;
    let hasNonUtf8Name = false;
    for (const [name, isFolder] of names) {
      const stats = tryStat(prefix + name);
      if (stats && REPOSITORY_FOLDERS.includes(name)) folder.repositories.push({ name, stats });
      if (!stats) hasNonUtf8Name ||= name.includes("\ufffd");
      if (!stats || isPrivate(name)) continue;
      if (rules.ignores(path, name, isFolder)) folder.leftOut.push({ name, stats });
      else if (!isFolder) folder.files.push({ name, stats });
      else {
        const listing = listIfSource(root, pathIn(path, name));
        if (listing) yield* walk(pathIn(path, name), stats, listing, rules);
        else folder.leftOut.push({ name, stats });
      }
    }
    if (hasNonUtf8Name) folder.leftOut = folder.leftOut.concat(nonUtf8EntriesIn(prefix));
    yield folder;
  }

  yield* walk("", statSync(root), listFolder(root), IgnoreRules.defaults());
}

/** Entries whose names are not UTF-8. They cannot be opened by a string path, but a change to one can be seen. */
const nonUtf8EntriesIn = (prefix: string): FolderEntry[] =>
  readdirSync(prefix, "buffer").flatMap((name) => {
    const stats = isUtf8(name) ? undefined : tryStat(Buffer.concat([Buffer.from(prefix), name]));
    return stats ? [{ name: Buffer.from(name).toString(), stats }] : [];
  });

/** Undefined for a folder that is too deep, cannot be read, or is a virtual environment or a cache. */
function listIfSource(root: string, path: string): FolderListing | undefined {
  if (isTooDeep(path)) return undefined;
  const listing = tolerating(/^E(ACCES|PERM|NOENT|NOTDIR|NAMETOOLONG)$/, () => listFolder(`${root}/${path}`));
  return MARKERS.some((name) => listing?.names.has(name)) ? undefined : listing;
}

export function listFolder(folder: string): FolderListing {
  // The "/." makes a folder that can be listed but not entered fail here, and not at each of its files.
  const entries = readdirSync(`${folder}/.`, { withFileTypes: true });
  const names = new Map<string, boolean>();
  for (const entry of entries) {
    if (entry.isDirectory() || entry.isFile() || entry.isSymbolicLink()) names.set(entry.name, entry.isDirectory());
  }
  return { names, isEmpty: entries.length === 0 };
}

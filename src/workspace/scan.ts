import { isUtf8 } from "node:buffer";
import { constants, type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { isSecretPath } from "../config/secrets.ts";
import { IgnoreRules, MARKERS } from "./ignore-rules.ts";
import { codeOf, pathIn } from "./paths.ts";

export interface FileStat {
  path: string;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
  ino: number;
  mode: number;
}

export interface Entry {
  name: string;
  stats: Stats;
}

export interface Folder {
  /** Relative to the project, which is "". */
  path: string;
  /** Regular files and symlinks. */
  files: Entry[];
  /** Ignored files and folders, and those that cannot be listed or named. Nothing in them is looked at. */
  leftOut: Entry[];
  /** The `.git` in this folder. Only its coming and going is of interest. */
  repository?: Stats;
  isEmpty: boolean;
}

/** The user's repository and Loa's own state, which no rule can let in. */
export const isPrivate = (name: string): boolean => name === ".git" || name === ".loa";

/** Work on a path grows with the square of its depth, so what a runaway command nests deeper is left out. */
export const isTooDeep = (folder: string): boolean => folder.split("/").length > 64;

/** Every regular file and symlink of the project that is not ignored. Links are never followed. */
export function* scanFiles(root: string): Generator<FileStat> {
  for (const folder of scanFolders(root)) {
    for (const { name, stats } of folder.files) {
      const { size, mtimeMs, ctimeMs, ino, mode } = stats;
      yield { path: pathIn(folder.path, name), size, mtimeMs, ctimeMs, ino, mode };
    }
  }
}

/** Whether the model may be given this file: a regular one that is no secret. A link could lead to anything. */
export const isOrdinaryFile = ({ path, mode }: FileStat): boolean =>
  (mode & constants.S_IFMT) === constants.S_IFREG && !isSecretPath(path);

/** The top-most entries that a scan leaves out. A folder's path ends in "/". */
export function* ignoredEntries(root: string): Generator<string> {
  for (const folder of scanFolders(root)) {
    for (const { name, stats } of folder.leftOut) yield pathIn(folder.path, stats.isDirectory() ? `${name}/` : name);
  }
}

/** Every folder that is not ignored, each after the folders in it. */
export function scanFolders(root: string): Generator<Folder> {
  return walk(root, "", list(root), IgnoreRules.defaults());
}

function* walk(root: string, path: string, listing: Dirent[], outer: IgnoreRules): Generator<Folder> {
  const rules = outer.within(root, path, (name) => listing.some((entry) => entry.name === name));
  const folder: Folder = { path, files: [], leftOut: [], isEmpty: listing.length === 0 };
  const prefix = path ? `${root}/${path}/` : `${root}/`;
  let hasUnspellable = false;
  for (const entry of listing) {
    const { name } = entry;
    const isFolder = entry.isDirectory();
    if (name === ".git") folder.repository = tryStat(prefix + name);
    if (isPrivate(name) || !(isFolder || entry.isFile() || entry.isSymbolicLink())) continue;
    const ignored = rules.ignores(path, name, isFolder);
    const inner = isFolder && !ignored && !isTooDeep(pathIn(path, name)) ? listIfSource(prefix + name) : undefined;
    if (inner) {
      yield* walk(root, pathIn(path, name), inner, rules);
      continue;
    }
    const stats = tryStat(prefix + name);
    if (stats) (ignored || isFolder ? folder.leftOut : folder.files).push({ name, stats });
    else if (name.includes("\ufffd")) hasUnspellable = true;
  }
  if (hasUnspellable) folder.leftOut = folder.leftOut.concat(unspellableIn(prefix));
  yield folder;
}

function tryStat(file: string | Buffer): Stats | undefined {
  try {
    return lstatSync(file);
  } catch {
    return undefined; // It is gone since the listing.
  }
}

/** Entries whose names are not UTF-8. No string reaches them, but a change to one can still be told. */
const unspellableIn = (prefix: string): Entry[] =>
  readdirSync(prefix, "buffer").flatMap((name) => {
    const stats = isUtf8(name) ? undefined : tryStat(Buffer.concat([Buffer.from(prefix), name]));
    return stats ? [{ name: Buffer.from(name).toString(), stats }] : [];
  });

// The "/." makes a folder that can be listed but not entered fail here, and not at each of its files.
const list = (folder: string): Dirent[] => readdirSync(`${folder}/.`, { withFileTypes: true });

function listIfSource(folder: string): Dirent[] | undefined {
  try {
    const listing = list(folder);
    return listing.some((entry) => MARKERS.includes(entry.name)) ? undefined : listing;
  } catch (error) {
    if (["EACCES", "EPERM", "ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

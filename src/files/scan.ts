import { isUtf8 } from "node:buffer";
import { constants, readdirSync, type Stats, statSync } from "node:fs";
import { isSecretPath } from "../config/secrets.ts";
import { IgnoreRules, MARKERS } from "./ignore-rules.ts";
import { type FolderListing, list } from "./listing.ts";
import { codeOf, isPrivate, pathIn, REPOSITORY_FOLDERS } from "./paths.ts";
import { sameStats, tryStat } from "./stamps.ts";

export interface FileStat {
  path: string;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
  ino: number;
  mode: number;
}

export interface FolderEntry {
  name: string;
  stats: Stats;
}

/** A folder that is as a remembered scan saw it is the same object, so what is derived from it can be kept. */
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

/** What a scan learnt of one folder. */
interface Visit {
  listing: FolderListing;
  rules: IgnoreRules;
  ignored: Set<string>;
  folder: Folder;
}

interface Scan {
  root: string;
  defaults: IgnoreRules;
  visits: Map<string, Visit>;
}

/** The latest whole scan, whoever asked for it. It spares the next one work, but never a `stat`. */
let latest: Scan | undefined;
let isRemembering = false;

/** For a process that will scan again. Remembering takes about a kilobyte for each file and folder. */
export function rememberScans(): void {
  isRemembering = true;
}

export { isPrivate };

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

/** The top-most entries that a scan leaves out. A folder's path ends in "/". */
export function* ignoredEntries(root: string): Generator<string> {
  for (const folder of scanFolders(root)) {
    for (const { name, stats } of folder.leftOut) yield pathIn(folder.path, stats.isDirectory() ? `${name}/` : name);
  }
}

/** Every folder that is not ignored, each after the folders in it. */
export function* scanFolders(root: string): Generator<Folder> {
  const last: Scan = latest?.root === root ? latest : { root, defaults: IgnoreRules.defaults(), visits: new Map() };
  const visits = new Map<string, Visit>();

  function* walk(path: string, own: Stats, listing: FolderListing, outer: IgnoreRules): Generator<Folder> {
    const before = last.visits.get(path);
    const rules = outer.within(root, path, listing.names);
    const isKnown = before?.listing === listing && before.rules === rules;
    const ignored = isKnown ? before.ignored : rules.ignoredIn(path, listing.names);
    let folder: Folder = { path, stats: own, files: [], leftOut: [], repositories: [], isEmpty: listing.isEmpty };
    const prefix = path ? `${root}/${path}/` : `${root}/`;
    let hasUnspellable = false;
    for (const [name, isFolder] of listing.names) {
      const stats = tryStat(prefix + name);
      if (stats && REPOSITORY_FOLDERS.includes(name)) folder.repositories.push({ name, stats });
      if (!stats) hasUnspellable ||= name.includes("\ufffd");
      if (!stats || isPrivate(name)) continue;
      if (ignored.has(name)) folder.leftOut.push({ name, stats });
      else if (!isFolder) folder.files.push({ name, stats });
      else {
        const inner = pathIn(path, name);
        const innerListing = listIfSource(root, inner, stats, last.visits.get(inner)?.listing);
        if (innerListing) yield* walk(inner, stats, innerListing, rules);
        else folder.leftOut.push({ name, stats });
      }
    }
    if (hasUnspellable) folder.leftOut = folder.leftOut.concat(unspellableIn(prefix));
    if (before && sameFolder(before.folder, folder)) folder = before.folder;
    if (isRemembering) visits.set(path, { listing, rules, ignored, folder });
    yield folder;
  }

  const stats = statSync(root);
  yield* walk("", stats, list(root, stats, last.visits.get("")?.listing), last.defaults);
  latest = { ...last, visits };
}

const sameEntries = (a: FolderEntry[], b: FolderEntry[]): boolean =>
  a.length === b.length && a.every(({ name, stats }, i) => name === b[i]?.name && sameStats(stats, b[i].stats));

export const repositoryInodes = ({ repositories }: Folder): string =>
  repositories.map(({ stats }) => ` ${stats.ino}`).join("");

const sameFolder = (a: Folder, b: Folder): boolean =>
  sameStats(a.stats, b.stats) &&
  a.isEmpty === b.isEmpty &&
  repositoryInodes(a) === repositoryInodes(b) &&
  sameEntries(a.files, b.files) &&
  sameEntries(a.leftOut, b.leftOut);

/** Entries whose names are not UTF-8. No string reaches them, but a change to one can still be told. */
const unspellableIn = (prefix: string): FolderEntry[] =>
  readdirSync(prefix, "buffer").flatMap((name) => {
    const stats = isUtf8(name) ? undefined : tryStat(Buffer.concat([Buffer.from(prefix), name]));
    return stats ? [{ name: Buffer.from(name).toString(), stats }] : [];
  });

function listIfSource(root: string, path: string, stats: Stats, last?: FolderListing): FolderListing | undefined {
  if (!last && isTooDeep(path)) return undefined;
  try {
    const listing = list(`${root}/${path}`, stats, last);
    return listing !== last && MARKERS.some((name) => listing.names.has(name)) ? undefined : listing;
  } catch (error) {
    if (["EACCES", "EPERM", "ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

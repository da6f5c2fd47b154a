/** Writes changes to the project's files, in a way that can be completed after a crash. */
import {
  chmodSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { messageOf, orNothing, UserError } from "../base/user-error.ts";
import { contentOf, isFileOrLink, isLinkMode, sameState, statInProject } from "./file-state.ts";
import { DEPENDENCY_FOLDERS } from "./ignore-rules.ts";
import { codeOf, foldersAbove, isPrivate, statIfThere, tolerating } from "./paths.ts";
import { isTooDeep } from "./scan.ts";
import { hashOf, type Store } from "./store.ts";
import type { Change, FileState } from "./types.ts";

/** No state is ever taken of a larger file, so it need not be read to know that it matches none. */
export const MAX_STATE_BYTES = 64 * 1024 * 1024;

/** Whether a path is written as a scan would write it: inside the project, and not in a private folder. */
export const isProjectPath = (path: string): boolean =>
  !path.includes("\0") && path.split("/").every((name) => !/^\.{0,2}$/.test(name) && !isPrivate(name.toLowerCase()));

/** Whether a file cannot be put at `path`, even once the files in `leaving` are gone. */
export function isBlocked(root: string, path: string, leaving: Set<string>): boolean {
  for (const folder of foldersAbove(path)) {
    const stats = statIfThere(`${root}/${folder}`);
    if (!stats?.isDirectory()) return stats !== undefined && !leaving.has(folder);
  }
  const holdsFiles = (folder: string): boolean =>
    isTooDeep(folder) ||
    readdirSync(`${root}/${folder}`, { withFileTypes: true }).some((entry) =>
      entry.isDirectory() ? holdsFiles(`${folder}/${entry.name}`) : !leaving.has(`${folder}/${entry.name}`),
    );
  return statIfThere(`${root}/${path}`)?.isDirectory() ? holdsFiles(path) : false;
}

/** Brings each path from its state `before` to its state `after`, and returns those that were at neither, or had something in the way. */
export function writeChanges(root: string, store: Store, changes: Change[]): string[] {
  const skipped: string[] = [];
  const removals: string[] = [];
  const writes: [string, NonNullable<FileState>][] = [];
  // Every path is judged before any is changed, since a write to one hard link shows at the others.
  for (const { path, before, after } of byPath(changes)) {
    if (!isProjectPath(path)) {
      skipped.push(path);
      continue;
    }
    const now = explained(path, () => stateOnDisk(root, path));
    const interrupted = explained(path, () => Boolean(now) && wasInterrupted(`${root}/${path}`));
    const isAt = (state: FileState) => now !== undefined && sameState(now, state);
    const isDue = !isAt(after) && (isAt(before) || interrupted);
    if (!isDue && !isAt(after)) skipped.push(path);
    else if (!after) removals.push(path);
    else if (isDue) writes.push([path, after]);
    if (!(isDue && interrupted) && hasFolder(root, path)) explained(path, () => removeLeftovers(`${root}/${path}`));
  }

  // If the store is damaged, this throws before any file has changed.
  for (const [, { hash }] of writes) store.get(hash);
  for (const [path] of writes) keepIfEmpty(root, store, path);
  store.flush();

  for (const path of removals) {
    const stats = statInProject(root, path);
    if (stats && isFileOrLink(stats) && !permitted(path, () => unlinkSync(`${root}/${path}`))) skipped.push(path);
  }
  for (const [path, state] of writes) {
    const isFree = !explained(path, () => isBlocked(root, path, new Set()));
    if (!isFree || !permitted(path, () => write(root, store, path, state))) skipped.push(path);
  }
  for (const path of removals) removeEmptiedFolders(root, store, path);
  return skipped;
}

/** One change a path: from the first one's `before` to the last one's `after`. */
const byPath = (changes: Change[]): Iterable<Change> =>
  Map.groupBy(changes, (change) => change.path)
    .values()
    .map((steps) => steps.reduce((first, { after }) => ({ path: first.path, before: first.before, after })));

const hasFolder = (root: string, path: string): boolean =>
  !path.includes("/") || Boolean(statInProject(root, dirname(path))?.isDirectory());

/** Undefined for what can match no state: a pipe, a device, a huge file. */
function stateOnDisk(root: string, path: string): FileState | undefined {
  const stats = statInProject(root, path);
  if (!stats || stats.isDirectory()) return null;
  if (!isFileOrLink(stats) || stats.size > MAX_STATE_BYTES) return undefined;
  return { hash: hashOf(contentOf(`${root}/${path}`, stats.mode)), mode: stats.mode };
}

/** Notes an empty folder that is about to get a file, so that undoing the write does not remove the folder. */
function keepIfEmpty(root: string, store: Store, path: string): void {
  if (statInProject(root, path)) return;
  const folder = foldersAbove(path).findLast((above) => statInProject(root, above)?.isDirectory());
  if (folder && readdirSync(`${root}/${folder}`).length === 0) store.keepFolder(folder);
}

function write(root: string, store: Store, path: string, { hash, mode }: NonNullable<FileState>): void {
  const file = `${root}/${path}`;
  const stats = statIfThere(file);
  if (stats?.isDirectory()) removeEmptyTree(file);
  const old: Stats | undefined = stats?.isFile() ? stats : undefined;
  // An installed package's other names are in a package store or another checkout, which must not change with it.
  const isInstalled = path.split("/").some((name) => [...DEPENDENCY_FOLDERS, "site-packages"].includes(name));
  const breaksLinks = old && ((isInstalled && old.nlink > 1) || store.isMadeLink(path, old.ino));
  try {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, store.get(hash), mode, old, !breaksLinks);
  } catch (error) {
    removeEmptiedFolders(root, store, path);
    throw error;
  }
}

function removeEmptyTree(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) removeEmptyTree(`${folder}/${entry.name}`);
  }
  rmdirSync(folder);
}

function removeEmptiedFolders(root: string, store: Store, path: string): void {
  for (const folder of foldersAbove(path).reverse()) {
    if (!statInProject(root, folder)?.isDirectory()) continue;
    if (store.keepsFolder(folder)) return;
    try {
      rmdirSync(`${root}/${folder}`);
    } catch {
      return; // It still holds something.
    }
  }
}

const REFUSALS = /^E(ACCES|PERM|ROFS|BUSY|TXTBSY|NAMETOOLONG|INVAL|ILSEQ)$/;

/** False if the system refuses the work. Trying again would not help, so the path is skipped and no error is thrown. */
const permitted = (path: string, work: () => void): boolean =>
  explained(path, () => tolerating(REFUSALS, () => ({ result: work() }))) !== undefined;

function explained<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const code = codeOf(error);
    if (!code) throw error;
    const next = /ENOSPC|EDQUOT|EFBIG/.test(code) ? "Make room on the disk" : "Check its permissions and its folder's";
    throw new UserError(`${path} is unchanged: ${messageOf(error)}. ${next}, then try again.`);
  }
}

// The names are fixed, so that the next try finds what a killed one left.
const beside = (file: string, suffix: string) =>
  `${dirname(file)}/.loa-${Bun.hash(basename(file)).toString(36)}.${suffix}`;
const draftOf = (file: string) => beside(file, "new");
const flagOf = (file: string) => beside(file, "writing");

/** Whether Loa was killed while it wrote this file in place, so that it may hold a mix of old and new. */
const wasInterrupted = (file: string): boolean => statIfThere(flagOf(file)) !== undefined;

function removeLeftovers(file: string): void {
  for (const leftover of [draftOf(file), flagOf(file)]) if (statIfThere(leftover)) rmSync(leftover);
}

/**
 * Gives `file` this content and mode, or fails and leaves it as it was. `old` is the regular file that is there.
 * A finished draft is renamed over it, unless that would lose its owner or the hard links that `keepLinks` asks for.
 */
function replaceFile(
  file: string,
  content: Uint8Array,
  mode: number,
  old: Stats | undefined,
  keepLinks: boolean,
): void {
  const draft = draftOf(file);
  try {
    rmSync(draft, { force: true });
    if (isLinkMode(mode)) symlinkSync(Buffer.from(content), draft);
    else {
      const hasOwner = writeDraft(draft, content, mode, old);
      if (old && keepLinks && (old.nlink > 1 || !hasOwner)) {
        rmSync(draft); // The draft has shown that the disk has room, which the write now needs.
        if (!wasInterrupted(file)) closeSync(openSync(flagOf(file), "wx"));
        writeInPlace(file, content, mode, old);
        return;
      }
    }
    renameSync(draft, file);
  } finally {
    removeLeftovers(file);
  }
}

/** Returns whether the draft could be given the old file's owner and group. */
function writeDraft(draft: string, content: Uint8Array, mode: number, old?: Stats): boolean {
  const fd = openSync(draft, "wx", 0o600);
  try {
    writeRange(fd, content, 0, content.length);
    const hasOwner = !old || copyOwner(fd, old);
    fchmodSync(fd, mode & 0o7777);
    fdatasyncSync(fd);
    return hasOwner;
  } finally {
    closeSync(fd);
  }
}

function copyOwner(fd: number, { uid, gid }: Stats): boolean {
  const isOwner = (stats: Stats) => stats.uid === uid && stats.gid === gid;
  if (!isOwner(fstatSync(fd))) orNothing(() => fchownSync(fd, uid, gid));
  return isOwner(fstatSync(fd));
}

function writeInPlace(file: string, content: Uint8Array, mode: number, old: Stats): void {
  const isLocked = !(old.mode & constants.S_IWUSR);
  if (isLocked) chmodSync(file, old.mode | constants.S_IWUSR);
  const fd = openSync(file, constants.O_WRONLY | constants.O_NOFOLLOW);
  let finalMode = old.mode;
  try {
    // The part that needs new room goes first: on a full disk, the old bytes are then still whole.
    try {
      writeRange(fd, content, old.size, content.length);
    } catch (error) {
      ftruncateSync(fd, old.size);
      throw error;
    }
    writeRange(fd, content, 0, Math.min(old.size, content.length));
    ftruncateSync(fd, content.length);
    fdatasyncSync(fd);
    finalMode = mode;
  } finally {
    if (fstatSync(fd).mode !== finalMode) fchmodSync(fd, finalMode & 0o7777);
    closeSync(fd);
  }
}

function writeRange(fd: number, content: Uint8Array, start: number, end: number): void {
  for (let at = start; at < end; ) at += writeSync(fd, content, at, end - at, at);
}

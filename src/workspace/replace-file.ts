import {
  chmodSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  renameSync,
  rmSync,
  type Stats,
  symlinkSync,
  writeSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { isLinkMode } from "./file-state.ts";
import { statIfThere } from "./paths.ts";

// The names are fixed, so that the next try finds what a killed one left.
const beside = (file: string, suffix: string) =>
  `${dirname(file)}/.loa-${Bun.hash(basename(file)).toString(36)}.${suffix}`;
const draftOf = (file: string) => beside(file, "new");
const flagOf = (file: string) => beside(file, "writing");

/** Whether Loa was killed while it wrote this file in place, so that it may hold a mix of old and new. */
export const wasInterrupted = (file: string): boolean => statIfThere(flagOf(file)) !== undefined;

export function removeLeftovers(file: string): void {
  for (const leftover of [draftOf(file), flagOf(file)]) if (statIfThere(leftover)) rmSync(leftover);
}

/**
 * Gives `file` this content and mode, or fails and leaves it as it was. `old` is the regular file that is there.
 * A finished draft is renamed over it, unless that would lose its owner or the hard links that `keepLinks` asks for.
 */
export function replaceFile(file: string, content: Uint8Array, mode: number, old?: Stats, keepLinks = true): void {
  const draft = draftOf(file);
  try {
    rmSync(draft, { force: true });
    if (isLinkMode(mode)) symlinkSync(Buffer.from(content), draft);
    else {
      const hasOwner = writeDraft(draft, content, mode, old);
      if (old && keepLinks && (old.nlink > 1 || !hasOwner)) {
        rmSync(draft); // It has shown that there is room, and now makes way.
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
  const own = fstatSync(fd);
  try {
    if (own.uid !== uid || own.gid !== gid) fchownSync(fd, uid, gid);
    return true;
  } catch {
    return false;
  }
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

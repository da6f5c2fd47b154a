import { constants, readFileSync, readlinkSync, type Stats } from "node:fs";
import { orNothing } from "../base/user-error.ts";
import { foldersAbove, statIfThere } from "./paths.ts";
import type { FileState } from "./types.ts";

export const isLinkMode = (mode: number): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK;

export const sameState = (a: FileState, b: FileState): boolean => a?.hash === b?.hash && a?.mode === b?.mode;

export const isFileOrLink = (stats: Stats): boolean => stats.isFile() || stats.isSymbolicLink();

/** What is at a project-relative path. Nothing is, if the way there leads through a file or a symlink. */
export function statInProject(root: string, path: string): Stats | undefined {
  const reachable = foldersAbove(path).every((folder) => statIfThere(`${root}/${folder}`)?.isDirectory());
  return reachable ? statIfThere(`${root}/${path}`) : undefined;
}

/** When a path was last changed. Undefined if nothing is there, or it cannot be looked at. */
export const lastChangeOf = (root: string, path: string): number | undefined =>
  orNothing(() => statInProject(root, path)?.ctimeMs);

/** A file's bytes, or a symlink's target. */
export function contentOf(file: string, mode: number): Uint8Array {
  if (isLinkMode(mode)) return readlinkSync(file, "buffer");
  // Since its stat, the file may have been swapped for a link or a pipe.
  return readFileSync(file, { flag: constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK });
}

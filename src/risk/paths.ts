/** Where the words of a command lead on disk. */

import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { orNothing } from "../base/user-error.ts";
import { mainCheckoutOf } from "../checks/scratch-paths.ts";
import { isInside } from "../files/paths.ts";
import { tryStat } from "../files/stamps.ts";

/** Stands for a part of a word that only running the command would tell. No real argument can hold it. */
export const UNKNOWN = "\0";

export const statOf = (path: string) => orNothing(() => statSync(path, { throwIfNoEntry: false }));
export const folderEntries = (folder: string): Dirent[] =>
  orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Follows links from the real folder `cwd` as the kernel does: `link/..` is not the folder that holds the link. */
export function realPath(cwd: string, path: string): string {
  let real = isAbsolute(path) ? "/" : cwd;
  for (const name of path.split("/")) {
    const next = join(real, name);
    // These name a different file in each process.
    const isPerProcess = /^\/(proc\/|dev\/(fd|std))/.test(next);
    real = isPerProcess || !tryStat(next)?.isSymbolicLink() ? next : (orNothing(() => realpathSync(next)) ?? next);
  }
  return real;
}

/** The path itself where it is a link: removing or moving a link leaves its target alone. */
export const ownPath = (cwd: string, path: string) =>
  path.endsWith("/") ? realPath(cwd, path) : join(realPath(cwd, dirname(path)), basename(path));

/** Whether a path is in a temporary folder, and apart from the project, its parent, its main checkout and the home folder. */
export function isScratch(path: string, root: string): boolean {
  // HOME and TMPDIR are as the user spelled them, and `isInside` compares text.
  const normalised = (folder: string) => join(folder, ".");
  const temporary = ["/tmp", "/var/tmp", "/dev/shm", normalised(tmpdir())];
  const kept = [root, dirname(root), mainCheckoutOf(root) ?? root, normalised(homedir())].filter(
    (folder) => folder !== "/" && !temporary.includes(folder),
  );
  return (
    temporary.some((folder) => path !== folder && isInside(folder, path)) &&
    !kept.some((folder) => isInside(folder, path) || isInside(path, folder))
  );
}

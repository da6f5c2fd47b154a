import { existsSync, lstatSync, readlinkSync, type Stats } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { messageOf, UserError } from "../base/user-error.ts";

const MAX_LINKS = 40;
/** Where git, Subversion, Mercurial and Jujutsu keep their history. */
export const REPOSITORY_FOLDERS = [".git", ".svn", ".hg", ".jj"];
export const PRIVATE_FOLDERS = [...REPOSITORY_FOLDERS, ".loa"];
// In any case of letters, since some filesystems ignore it.
const PROTECTED = new RegExp(`(?:^|/)(${[...PRIVATE_FOLDERS, ".loa.json"].map(RegExp.escape).join("|")})(?:/|$)`, "i");

/** The user's repository and Loa's own state, which are left out of every scan, whatever the ignore files say. */
export const isPrivate = (name: string): boolean => PRIVATE_FOLDERS.includes(name);

/**
 * The real path of a file, relative to the project: "" for the project itself. The file need not exist.
 *
 *     resolveInProject("/src/shop", "NOTES.md", "write"); // "docs/notes.md", which it links to
 */
export function resolveInProject(root: string, path: string, access: "read" | "write"): string {
  const real = followLinks(root, path);
  if (!isInside(root, real)) {
    const where = real === path ? "is" : `leads to ${real}, which is`;
    throw new UserError(`${path} ${where} outside the project. Use a path inside the project.`);
  }
  const resolved = relative(root, real);
  const name = (PROTECTED.exec(resolved) ??
    PROTECTED.exec(relative(root, isAbsolute(path) ? path : join(root, path))))?.[1];
  if (access === "write" && name) {
    throw new UserError(`${path} cannot be written: ${name} is protected. If it must change, change it by hand.`);
  }
  return resolved;
}

/** Walks a path as the kernel does: `link/..` is the folder above the link's target. */
function followLinks(root: string, path: string): string {
  const names = path.split("/").reverse();
  let real = isAbsolute(path) ? "/" : root;
  let links = 0;
  try {
    for (let name = names.pop(); name !== undefined; name = names.pop()) {
      real = join(real, name);
      if (!statIfThere(real)?.isSymbolicLink()) continue;
      if (++links > MAX_LINKS) throw new Error("its links form a loop");
      const target = readlinkSync(real);
      names.push(...target.split("/").reverse());
      real = isAbsolute(target) ? "/" : dirname(real);
    }
  } catch (error) {
    throw new UserError(`Cannot follow the path ${path}: ${messageOf(error)}. Use another path.`);
  }
  return real;
}

/** Whether an absolute, normalised path is `folder` or lies in it. */
export const isInside = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);

/** Joins project-relative paths, where the project itself is "". Much quicker than `join`. */
export const pathIn = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** The folders above a project-relative path, outermost first: "a/b/c" gives "a" and "a/b". */
export const foldersAbove = (path: string): string[] =>
  Array.from(path.matchAll(/\//g), (slash) => path.slice(0, slash.index));

/** The nearest folder, at or above an absolute one, that holds something of this name. */
export function closestWith(folder: string, name: string): string | undefined {
  if (existsSync(join(folder, name))) return folder;
  return folder === dirname(folder) ? undefined : closestWith(dirname(folder), name);
}

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** The result of `work`, or undefined if it fails with an error code that `codes` matches. Other errors are thrown. */
export function tolerating<T>(codes: RegExp, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.test(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** `lstat`, or undefined if nothing is at that path. */
export const statIfThere = (file: string): Stats | undefined =>
  tolerating(/^ENOTDIR$/, () => lstatSync(file, { throwIfNoEntry: false }));

/** The one rule by which a step's scope, a search and a rewrite read a file, a folder or a glob. */
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { foldersAbove } from "./paths.ts";

const SPECIAL = /[*?[\]{}]/g;

export const isGlob = (pattern: string): boolean => pattern.search(SPECIAL) >= 0;

/** As in `.gitignore`, a glob with no slash, such as `*.py`, applies in every folder. */
export const appliesAtAnyDepth = (pattern: string): boolean => isGlob(pattern) && !pattern.includes("/");

/**
 * Tests project-relative paths against a pattern. A part of it that names something which exists, such as the folder
 * `[id]`, means that name alone. A leading `!` turns the test around.
 *
 *     paths.filter(pathFilter(root, "app/[id]/*.tsx"))
 */
export function pathFilter(root: string, pattern: string): (path: string) => boolean {
  const plain = relative(root, resolve(root, pattern));
  const isNamed = (path: string) => plain === "" || path === plain || path.startsWith(`${plain}/`);
  if (existsSync(join(root, plain))) return isNamed;
  if (pattern.startsWith("!")) {
    const name = pattern.slice(1);
    const isExcluded = pathFilter(root, name);
    // As in `.gitignore`, `!__init__.py` leaves out that name in every folder.
    return (path) => !isExcluded(path) && !path.split("/").includes(name);
  }
  if (!isGlob(plain)) return isNamed;

  const parts = [...(appliesAtAnyDepth(pattern) ? ["**"] : []), ...plain.split("/")];
  const maybeNames = parts.filter((part) => isGlob(part) && !part.includes("*"));
  const [globs, exists] = [new Map<string, Bun.Glob>(), new Map<string, boolean>()];
  const liesAlong = (path: string, name: string) =>
    path.split("/").includes(name) ||
    ["", ...foldersAbove(path)].some((folder) => exists.getOrInsertComputed(join(root, folder, name), existsSync));
  return (path) => {
    const names = maybeNames.filter((name) => liesAlong(path, name));
    const glob = parts.map((part) => (names.includes(part) ? part.replace(SPECIAL, "\\$&") : part)).join("/");
    return isNamed(path) || globs.getOrInsertComputed(glob, () => new Bun.Glob(glob)).match(path);
  };
}

/** Tests paths against several patterns: one must match, and none of those that begin with `!`. With none, all pass. */
export function pathsFilter(root: string, patterns: string[]): (path: string) => boolean {
  const excludes = (pattern: string) => pattern.startsWith("!") && !existsSync(join(root, pattern));
  const wanted = patterns.filter((pattern) => !excludes(pattern)).map((pattern) => pathFilter(root, pattern));
  const limits = patterns.filter(excludes).map((pattern) => pathFilter(root, pattern));
  return (path) =>
    (wanted.length === 0 || wanted.some((accepts) => accepts(path))) && limits.every((accepts) => accepts(path));
}

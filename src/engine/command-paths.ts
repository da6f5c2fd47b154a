/** Where the words of a command lead on disk. */
import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { unescapePattern } from "../syntax/shell-word.ts";

/** Stands for a part of a word that only running the command would tell. No real argument can hold it. */
export const UNKNOWN = "\0";

const MAX_MATCHES = 5000;

export const isWithin = (folder: string, path: string) => path === folder || path.startsWith(join(folder, "/"));

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const statOf = (path: string) => attempt(() => statSync(path, { throwIfNoEntry: false }));
export const entriesOf = (folder: string): Dirent[] =>
  attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Follows links one name at a time, as the kernel does: `link/..` is not the folder that holds the link. */
export function realPath(cwd: string, path: string): string {
  let real = isAbsolute(path) ? "/" : cwd;
  for (const name of path.split("/")) {
    const next = join(real, name);
    // These name a different file in each process.
    const isPerProcess = /^\/(dev|proc)\//.test(next);
    real = isPerProcess || !statOf(next) ? next : (attempt(() => realpathSync(next)) ?? next);
  }
  return real;
}

/** The path itself where it is a link: removing or moving a link leaves its target alone. */
export const ownPath = (cwd: string, path: string) =>
  path.endsWith("/") ? realPath(cwd, path) : join(realPath(cwd, dirname(path)), basename(path));

const hasWildcard = (pattern: string) => /[*?]|\[.*\]/s.test(pattern.replace(/\\./gs, ""));

/** What the shell would put in a pattern's place. Where shells differ it gives more, never less. */
export function expandGlob(cwd: string, pattern: string): string[] {
  const literal = unescapePattern(pattern);
  if (!hasWildcard(pattern)) return [literal];
  let found = [""];
  for (const [index, part] of pattern.split("/").entries()) {
    const folders = found.map((path) => (index === 0 ? "" : `${path}/`));
    found = folders.flatMap((folder) => namesMatching(cwd, folder, part).map((name) => folder + name));
    if (found.length > MAX_MATCHES) return [...found.slice(0, MAX_MATCHES), `${literal}${UNKNOWN}`];
  }
  return found.length > 0 ? found.sort() : [literal];
}

function namesMatching(cwd: string, folder: string, part: string): string[] {
  if (!hasWildcard(part)) return [unescapePattern(part)];
  // A set of characters depends on the locale, so it counts as any text.
  const glob = new Bun.Glob(part.replace(/\\.|\[.*\]|[{}!]/gs, (piece) => (piece[0] === "\\" ? piece : "*")));
  const names = [...entriesOf(realPath(cwd, folder)).map((entry) => entry.name), ".."];
  return names.filter((name) => (part.startsWith(".") || !name.startsWith(".")) && glob.match(name));
}

/** What the shell makes of a word: `~`, variables, braces and globs. */
import { escapePattern, unescapePattern } from "../syntax/shell-word.ts";
import { folderEntries, realPath, UNKNOWN } from "./paths.ts";

/** The patterns that each variable may hold. */
export type Variables = Map<string, string[]>;

export const MAX_CHOICES = 64;
const MAX_MATCHES = 5000;
const MAX_VALUE_LENGTH = 4096;
const EXPANSION = /\\.|\$\{(\w+)\}|\$(\w+)|\$\{[^}]*\}?|\$\(.*\)|`.*`|\$\\?[@*?]/gs;

/** The patterns that a word may become once `~`, variables and braces are filled in. */
export function substitute(pattern: string, variables: Variables, cwd: string): string[] {
  const home = pattern.replace(/^~([^/]*)/, (_, user) => (user ? `/home/${user}${UNKNOWN}` : "$HOME"));
  const valuesOf = (piece: string, name: string | undefined): string[] => {
    if (piece.startsWith("\\")) return [piece];
    if (name === "PWD" || /^(\$\(|`)pwd.$/.test(piece)) return [escapePattern(cwd)];
    // What it makes is new, so it is scratch space even if TMPDIR lies in the home folder.
    if (/^(\$\(|`)mktemp( -\w+)*.$/.test(piece)) return ["/tmp/mktemp"];
    const values = variables.get(name ?? "") ?? [UNKNOWN];
    return values.slice(0, MAX_CHOICES).map((value) => (value.length > MAX_VALUE_LENGTH ? UNKNOWN : value));
  };
  const choices = home
    .matchAll(/\$\{?(\w+)/g)
    .reduce((most, [piece, name]) => Math.max(most, valuesOf(piece, name).length), 1);
  return Array.from({ length: choices }, (_, choice) =>
    home.replace(EXPANSION, (piece, braced, bare) => {
      const values = valuesOf(piece, braced ?? bare);
      return values[choice % values.length] ?? "";
    }),
  ).flatMap(expandBraces);
}

function expandBraces(pattern: string): string[] {
  const done: string[] = [];
  const waiting = [pattern];
  for (let next = waiting.shift(); next !== undefined; next = waiting.shift()) {
    if (done.length + waiting.length > MAX_CHOICES) return [...done, ...waiting, UNKNOWN];
    const group = next.matchAll(/(?<!\\)\{([^{}]*)\}/g).find(([, inside]) => inside?.includes(","));
    if (!group) done.push(next);
    else for (const choice of group[1]?.split(",") ?? []) waiting.push(next.replace(group[0], () => choice));
  }
  return done;
}

const hasWildcard = (pattern: string) => /[*?[]/.test(pattern.replace(/\\./gs, ""));

/** The paths that a glob stands for, none for a plain word. Where shells differ it gives more, never less. */
export function globMatches(cwd: string, pattern: string): string[] {
  if (!hasWildcard(pattern) || pattern === "[") return [];
  let found = [pattern.startsWith("/") ? "" : "."];
  for (const part of pattern.split("/").filter(Boolean)) {
    found = found.flatMap((folder) => namesMatching(cwd, `${folder}/`, part).map((name) => `${folder}/${name}`));
    if (found.length > MAX_MATCHES) return [...found.slice(0, MAX_MATCHES), `./${UNKNOWN}`];
  }
  return found.sort();
}

function namesMatching(cwd: string, folder: string, part: string): string[] {
  if (!hasWildcard(part)) return [unescapePattern(part)];
  // What a set or a `?` matches depends on the locale, so each counts as any text.
  const glob = new Bun.Glob(
    part.replace(/\\.|\[.*\]|[[{}!?]/gs, (piece) => (piece[0] === "\\" ? piece : "*")).replace(/(?<!\\)\*+/g, "*"),
  );
  const names = [...folderEntries(realPath(cwd, folder)).map((entry) => entry.name), ".."];
  return names.filter((name) => (part.startsWith(".") || !name.startsWith(".")) && glob.match(name));
}

/** The entries of git's trees and indexes, as file states whose hash is git's. */
import type { FileState } from "../files/types.ts";
import type { Git } from "./git.ts";

export type Entries = Map<string, FileState>;

/** Git tries each name on each entry, and a command line is only so long. With more names, it lists everything. */
const MOST_NAMED = 100;
/** A file may be called `:(top)*`, and the user may have set any of these. */
const LITERAL_PATHS = { GIT_LITERAL_PATHSPECS: "1", GIT_GLOB_PATHSPECS: "0", GIT_ICASE_PATHSPECS: "0" };

/** Reads lines such as "100644 blob HASH\tPATH" and "100644 HASH 0\tPATH". */
function entriesIn(records: string[]): Entries {
  return new Map(
    records.map((record) => {
      const [, mode = "", hash = "", path = ""] = record.match(/^(\d+) (?:\w+ )?(\w{40,})[ \d]*\t(.*)$/s) ?? [];
      return [path, { hash, mode: Number.parseInt(mode, 8) }];
    }),
  );
}

/** Holds the entries of these paths, and maybe others. */
function list(git: Git, command: string[], paths: string[]): Entries {
  if (paths.length === 0) return new Map();
  const named = paths.length > MOST_NAMED ? [] : paths;
  return entriesIn(git.with(LITERAL_PATHS).records([...command, "-z", "--", ...named]));
}

export const readIndex = (git: Git, paths: string[]): Entries => list(git, ["ls-files", "--stage"], paths);

/** Undefined on a branch with no commit yet. */
export const headOf = (git: Git): string | undefined => git.revParse("--verify", "HEAD");

export const readCommit = (git: Git, commit: string | undefined, paths: string[]): Entries =>
  commit ? list(git, ["ls-tree", "-r", commit], paths) : new Map();

/** Sets these entries of the index. A null one is removed, and first, since a folder may take its place. */
export function writeIndex(git: Git, entries: Entries): void {
  const isSha256 = entries.values().some((state) => !state) && git.revParse("--show-object-format") === "sha256";
  const none = { mode: 0, hash: "0".repeat(isSha256 ? 64 : 40) };
  const lines = [...entries]
    .map(([path, state]) => ({ path, ...(state ?? none) }))
    .sort((a, b) => a.mode - b.mode)
    .map(({ path, mode, hash }) => `${mode.toString(8)} ${hash}\t${path}\0`);
  git.bytes(["update-index", "-z", "--index-info"], lines.join(""));
}

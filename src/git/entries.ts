/** The entries of git's trees and indexes, as file states whose hash is git's. */
import type { FileState } from "../workspace/types.ts";
import type { Git } from "./git.ts";

export type Entries = Map<string, FileState>;

/** Reads lines such as "100644 blob HASH\tPATH" and "100644 HASH 0\tPATH". */
function entriesIn(records: string[]): Entries {
  return new Map(
    records.map((record) => {
      const [, mode = "", hash = "", path = ""] = record.match(/^(\d+) (?:\w+ )?(\w{40,})[ \d]*\t(.*)$/s) ?? [];
      return [path, { hash, mode: Number.parseInt(mode, 8) }];
    }),
  );
}

export const readIndex = (git: Git): Entries => entriesIn(git.records(["ls-files", "--stage", "-z"]));

/** Empty on a branch with no commit yet. */
export const readHead = (git: Git): Entries =>
  entriesIn(git.revParse("--verify", "HEAD") ? git.records(["ls-tree", "-r", "-z", "HEAD"]) : []);

/** Sets these entries of the index. A null one is removed, and first, since a folder may take its place. */
export function writeIndex(git: Git, entries: Entries): void {
  const none = { mode: 0, hash: "0".repeat(git.revParse("--show-object-format") === "sha256" ? 64 : 40) };
  const lines = [...entries]
    .map(([path, state]) => ({ path, ...(state ?? none) }))
    .sort((a, b) => a.mode - b.mode)
    .map(({ path, mode, hash }) => `${mode.toString(8)} ${hash}\t${path}\0`);
  git.bytes(["update-index", "-z", "--index-info"], lines.join(""));
}

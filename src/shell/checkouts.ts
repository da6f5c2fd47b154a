/** The files that git replaced while a command ran, because it checked out another commit. */

import { closestWith } from "../files/paths.ts";
import { gitLines, queryGit } from "./git-query.ts";

const MAX_MOVES = 200;

export interface Head {
  commit: string;
  branch: string;
}

export const isInRepository = (folder: string): boolean => closestWith(folder, ".git") !== undefined;

/** What is checked out now, if the project is in a git repository that has a commit. */
export function readHead(root: string): Head | undefined {
  if (!isInRepository(root)) return undefined;
  const [commit, branch] = gitLines(root, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]) ?? [];
  return commit && branch ? { commit, branch } : undefined;
}

/**
 * Each path that a checkout has replaced since `start`, with the commit that it came from. A pull, a merge, a rebase
 * and a reset count too, unless `switchesOnly`. A commit does not, since it changes no file.
 */
export function checkedOutSince(root: string, start: Head, switchesOnly: boolean): Map<string, string> {
  const paths = new Map<string, string>();
  for (const { from, to, action } of movesSince(root, start)) {
    if (from === to || (switchesOnly ? action !== "checkout" : action === "commit")) continue;
    const changed = gitLines(root, ["diff-tree", "-r", "--name-only", "--relative", "-z", from, to], "\0");
    for (const path of changed ?? []) paths.set(path, to);
  }
  return paths;
}

/** Oldest first. `action` is the git command that the reflog gives as the cause. */
function movesSince(root: string, start: Head): { from: string; to: string; action: string }[] {
  const now = readHead(root);
  if (!now || now.commit === start.commit) return [];
  const log = ["log", "--walk-reflogs", "--no-show-signature", `-${MAX_MOVES}`, "--format=%H %gs", "HEAD", "--"];
  const entries = (gitLines(root, log) ?? []).map((line) => line.split(/[ :]/));
  const count = entries.findIndex(([commit]) => commit === start.commit);
  // A repository may keep no reflog. Then only a change of branch can be told.
  if (count < 1) return now.branch === start.branch ? [] : [{ from: start.commit, to: now.commit, action: "checkout" }];
  return entries
    .slice(0, count)
    .map(([to = "", action = ""], index) => ({ from: entries[index + 1]?.[0] ?? "", to, action }))
    .reverse();
}

/** The commits of the stash that were made before a time. */
export function stashesBefore(root: string, timeMs: number): string[] {
  const entries = gitLines(root, [
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    "--format=%h %ct",
    "refs/stash",
    "--",
  ]);
  return (entries ?? [])
    .map((entry) => entry.split(" "))
    .flatMap(([commit = "", seconds]) => (Number(seconds) * 1000 < timeMs ? commit : []));
}

export const contentInCommit = (root: string, commit: string, path: string): Uint8Array | undefined =>
  queryGit(root, ["cat-file", "blob", `${commit}:./${path}`]);

/** Asks git about the project's repository, such as which files it replaced while a command ran. */
import { childEnvironment } from "../config/secrets.ts";
import { closestWith } from "../files/paths.ts";
import { systemProgram } from "./sandbox/toolchains.ts";

const MAX_MOVES = 200;
const TIMEOUT_MS = 3000;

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
  const log = ["log", "--walk-reflogs", "--no-show-signature", "--format=%h %ct", "refs/stash", "--"];
  return (gitLines(root, log) ?? [])
    .map((entry) => entry.split(" "))
    .flatMap(([commit = "", seconds]) => (Number(seconds) * 1000 < timeMs ? commit : []));
}

export const contentInCommit = (root: string, commit: string, path: string): Uint8Array | undefined =>
  queryGit(root, ["cat-file", "blob", `${commit}:./${path}`]);

/**
 * Nobody has approved this call, so git must start no other program. It gets no file monitor, does not write the
 * index, which would run a hook, and does not fetch a missing object.
 */
function queryGit(root: string, args: string[]): Buffer | undefined {
  const git = systemProgram("git", root);
  if (!git || args.some((arg) => arg.includes("\0"))) return undefined;
  const { success, stdout } = Bun.spawnSync([git, "--no-optional-locks", "-c", "core.fsmonitor=", ...args], {
    cwd: root,
    env: { ...childEnvironment(), GIT_ALLOW_PROTOCOL: "none" },
    timeout: TIMEOUT_MS,
  });
  return success ? stdout : undefined;
}

export const gitLines = (root: string, args: string[], separator = "\n"): string[] | undefined =>
  queryGit(root, args)?.toString().split(separator).filter(Boolean);

/** Runs the user's git, and reads and writes the entries of its trees and indexes. */

import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../base/user-error.ts";
import type { FileState } from "../files/types.ts";

export class Git {
  constructor(
    readonly cwd: string,
    readonly env: Record<string, string> = {},
  ) {
    if (!Bun.which("git")) throw new UserError("This needs git, which is not on PATH. Install it.");
  }

  with(env: Record<string, string>, cwd = this.cwd): Git {
    return new Git(cwd, { ...this.env, ...env });
  }

  attempt(args: string[], input: string | Uint8Array = "") {
    const env = { ...process.env, ...this.env };
    return Bun.spawnSync(["git", ...args], { cwd: this.cwd, env, stdin: Buffer.from(input) });
  }

  bytes(args: string[], input?: string | Uint8Array): Buffer {
    const { success, stdout, stderr } = this.attempt(args, input);
    if (success) return stdout;
    throw new UserError(`git ${args[0]} failed: ${String(stderr).trim()}`);
  }

  text(args: string[], input?: string | Uint8Array): string {
    return String(this.bytes(args, input)).replace(/\n$/, "");
  }

  /** The records of a command that was given `-z`. */
  records(args: string[]): string[] {
    return this.text(args).split("\0").filter(Boolean);
  }

  /** The answer of `git rev-parse`, if it has one. */
  revParse(...args: string[]): string | undefined {
    const { success, stdout } = this.attempt(["rev-parse", ...args]);
    return success ? String(stdout).replace(/\n$/, "") : undefined;
  }
}

/** Git at the top of the repository that holds `root`, and the way from there to `root`, as in "packages/cart/". */
export function repositoryOf(root: string): { git: Git; prefix: string } {
  const here = new Git(root);
  const { success, stdout, stderr } = here.attempt(["rev-parse", "--show-toplevel"]);
  if (!success) throw new UserError(`This needs a git repository, and git says: ${String(stderr).trim()}`);
  return { git: new Git(String(stdout).replace(/\n$/, "")), prefix: here.revParse("--show-prefix") ?? "" };
}

export const gitWorkFolder = () => mkdtempDisposableSync(join(tmpdir(), "loa-git-"));

/** Entries of a tree or an index by path, as file states whose hash is git's. */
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
export const headCommit = (git: Git): string | undefined => git.revParse("--verify", "HEAD");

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

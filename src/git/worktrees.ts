/** Where Loa's worktrees are. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { stateFolder } from "../config/files.ts";
import { Git } from "./git.ts";

export interface Worktree {
  /** The project's folder in the worktree, which is below its top if the project is. */
  path: string;
  branch: string;
}

export const BRANCHES = "loa/";

/** Beside the state folder, which a sandbox seals. */
export const worktreesFolder = (): string => `${stateFolder()}-worktrees`;

/** The other worktrees that Loa made of this project and that are still there. */
export function worktreesOf(root: string): Worktree[] {
  if (!existsSync(worktreesFolder()) || !Bun.which("git")) return [];
  const git = new Git(root);
  const prefix = git.revParse("--show-prefix") ?? "";
  const listing = String(git.attempt(["worktree", "list", "--porcelain"]).stdout);
  return Array.from(listing.matchAll(/^worktree (.*)\nHEAD \w+\nbranch refs\/heads\/(.*)$/gm))
    .map(([, top = "", branch = ""]) => ({ path: resolve(top, prefix), branch }))
    .filter(({ path, branch }) => branch.startsWith(BRANCHES) && path !== root && existsSync(join(path, ".loa")));
}

/** A checkout and a branch for one task. It is a project like any other, with a `.loa/` of its own. */
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../base/user-error.ts";
import { readSmallFile } from "../config/files.ts";
import type { Settings } from "../config/keys.ts";
import * as trust from "../config/trust.ts";
import { Project } from "../engine/project.ts";
import { shareDependencies } from "./dependencies.ts";
import { repositoryOf } from "./git.ts";
import { BRANCHES, worktreesFolder } from "./worktrees.ts";

const SETTINGS_FILES = [trust.PROJECT_FILE, trust.MCP_FILE];

/** Starts from the last commit. `uncommitted` names the files whose present state is therefore not in it. */
export function addWorktree(root: string, settings: Settings, request: string) {
  const { git, prefix } = repositoryOf(root);
  if (git.revParse("--verify", `HEAD:${prefix}`) === undefined) {
    throw new UserError("A worktree starts from the last commit, and this folder is in none. Commit it first.");
  }
  const words = request.toLowerCase().match(/[a-z\d]{1,12}/g) ?? [];
  const folder = worktreesFolder();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // `remove` deletes by this name, so it must be nobody else's.
  let name: string;
  do name = [...words.slice(0, 3), crypto.randomUUID().slice(0, 4)].join("-");
  while (existsSync(join(folder, name)) || git.revParse("--verify", BRANCHES + name));
  // Some tools take the project's name from its folder.
  const top = join(realpathSync(folder), name, basename(git.cwd));
  const worktree = { path: resolve(top, prefix), branch: BRANCHES + name };

  const remove = () => {
    git.attempt(["worktree", "remove", "--force", top]);
    git.attempt(["branch", "-D", worktree.branch]);
    rmSync(dirname(top), { recursive: true, force: true });
  };
  try {
    // Git leaves the checkout and its branch behind when a hook fails.
    git.bytes(["worktree", "add", "--quiet", "-b", worktree.branch, top, "HEAD"]);
    trust.claimStore(worktree.path);
    shareTrust(root, worktree.path);
    shareMemory(root, worktree.path, settings);
    shareDependencies(git.cwd, top);
  } catch (error) {
    remove();
    throw error;
  }
  const status = git.records(["--no-optional-locks", "status", "--porcelain", "--no-renames", "-z"]);
  const uncommitted = status
    .map((line) => line.slice(3))
    .filter((path) => !SETTINGS_FILES.includes(path.slice(prefix.length)));
  return { ...worktree, uncommitted, remove };
}

/** The worktree gets the project's standing approvals, and its settings files as they are now, trusted if they are. */
function shareTrust(root: string, there: string): void {
  for (const rule of trust.standingRules(root)) trust.addStandingRule(there, rule);
  for (const name of SETTINGS_FILES) rmSync(join(there, name), { force: true });
  const { trusted = [], untrusted = [] } = Object.groupBy(
    SETTINGS_FILES.filter((name) => readSmallFile(join(root, name)) !== undefined)
      // As bytes: without its byte order mark, a committed file would count as changed.
      .map((name) => ({ name, bytes: readFileSync(join(root, name)) })),
    ({ name, bytes }) =>
      trust.settingsAreTrusted(root, new TextDecoder().decode(bytes), name) ? "trusted" : "untrusted",
  );
  // Trust covers whatever is there when it is given, so the untrusted files come afterwards.
  for (const { name, bytes } of trusted) writeFileSync(join(there, name), bytes, { mode: 0o600 });
  trust.trustProject(there);
  for (const { name, bytes } of untrusted) writeFileSync(join(there, name), bytes, { mode: 0o600 });
}

function shareMemory(root: string, there: string, settings: Settings): void {
  using from = Project.view(root, settings);
  if (!from || from.readonly) return;
  using to = Project.open(there, settings);
  to.journal.transaction(() => {
    for (const { seq, time, ...event } of from.journal.read<{ type: string }>("memory"))
      to.journal.append("memory", event);
  });
}

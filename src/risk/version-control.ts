/** The commands of git, Subversion, Mercurial and Jujutsu that discard uncommitted work or history. */

import { resolve } from "node:path";
import { closestWith, isInside } from "../files/paths.ts";
import { gitLines } from "../shell/checkouts.ts";
import { hasAbbreviated, parseGit, parseOptions } from "../syntax/shell-options.ts";
import { someOf } from "../task/describe.ts";
import { isScratch, realPath, statOf } from "./paths.ts";
import type { ProgramRun } from "./runs.ts";

export const versionControlLoss = (run: ProgramRun, root: string): string | undefined =>
  run.program === "git" ? gitLoss(run, root) : otherVcsLoss(run);

function gitLoss({ args, cwd }: ProgramRun, root: string): string | undefined {
  const { own, subcommand, rest } = parseGit(args);
  const given = parseOptions(rest, "-b -B -c -m -e -o -s --source");
  const has = (names: string) => hasAbbreviated(given, names);
  const [first = ""] = given.operands;
  const folder = own.values("-C").reduce((from, to) => realPath(from, to), cwd);
  const elsewhere = own.has("--git-dir --work-tree");
  const stakes = elsewhere ? undefined : stakesIn(folder, root);
  const showing = (loss: string, stake: string | undefined) => (stake ? `${loss} ${stake}` : loss);
  if (subcommand === "push") {
    const forced =
      has("-f -d --force-with-lease --delete --mirror --prune") || given.operands.some((ref) => /^[+:]./.test(ref));
    if (!forced || has("-n --dry-run")) return undefined;
    return showing("It overwrites or deletes commits on the remote.", stakes?.upstream());
  }
  if (isScratch(folder, root) && !elsewhere) return undefined;
  const paths = given.operands.filter((name) => statOf(realPath(folder, name))).map((name) => resolve(folder, name));
  const uncommitted = (name = subcommand) =>
    showing(`git ${name} discards uncommitted changes, yours included.`, stakes?.changes(paths));
  switch (subcommand) {
    case "reset":
      return has("--hard") ? uncommitted("reset --hard") : undefined;
    case "checkout": {
      const isPath = (name: string) => /^:|[*\0]/.test(name) || statOf(realPath(folder, name));
      const restores = rest.slice(0, -1).includes("--") || given.operands.length > 1 || given.operands.some(isPath);
      return restores || has("-f -p --force --patch --pathspec-from-file") ? uncommitted() : undefined;
    }
    case "restore":
      return has("-S --staged") && !has("-W --worktree") ? undefined : uncommitted();
    case "switch":
      return has("-f --force --discard-changes") ? uncommitted() : undefined;
    case "read-tree":
      return has("-u") && has("--reset") ? uncommitted() : undefined;
    case "worktree":
    case "submodule":
      return has("-f --force") && first !== "add"
        ? `git ${subcommand} discards that folder's uncommitted changes.`
        : undefined;
    case "rm":
    case "checkout-index":
      return has("-f --force") && !has("--cached") ? uncommitted() : undefined;
    case "clean":
      if (has("-n --dry-run")) return undefined;
      return showing(
        "git clean deletes untracked files, which git cannot bring back.",
        stakes?.untracked(paths.length > 0 ? paths : [folder], has("-x -X")),
      );
    case "stash":
      return /^(drop|clear)$/.test(first) ? showing("It deletes stashed work.", stakes?.stashes()) : undefined;
    case "branch":
      if (!has("-D -M -f --force")) return undefined;
      return showing("It deletes or moves a branch whose commits may be nowhere else.", stakes?.branch(first));
    case "update-ref":
      return has("-d") ? "It deletes a ref whose commits may be nowhere else." : undefined;
    case "reflog":
    case "gc":
    case "prune":
      return subcommand === "prune" || has("--prune") || /^(expire|delete)$/.test(first)
        ? "It deletes what git keeps to recover lost commits."
        : undefined;
    case "filter-branch":
    case "filter-repo":
      return "It rewrites the repository's history.";
    default:
      return undefined;
  }
}

const MAX_SHOWN = 10;
const MAX_LENGTH = 100;

/**
 * Functions that each name, in a sentence, the work that could be lost. A nested repository is not asked, since a
 * command could have made it.
 */
function stakesIn(folder: string, root: string) {
  const top = closestWith(folder, ".git") ?? root;
  if (!isInside(root, folder) || !isInside(top, root)) return undefined;
  const commits = (...range: string[]) => gitLines(root, ["rev-list", "--oneline", ...range, "--"]);
  const files = (paths: string[], ...options: string[]) => statusLines(root, paths, options);
  const pathOf = (line: string) => line.slice(3);
  return {
    changes: (paths: string[]) => listed("Changed now", files(paths, "-uno")?.map(pathOf)),
    untracked(paths: string[], ignoredToo: boolean) {
      const lines = files(paths, "-unormal", ...(ignoredToo ? ["--ignored"] : []));
      return listed("Untracked now", lines?.filter((line) => /^[?!]/.test(line)).map(pathOf));
    },
    upstream: () => listed("Only on this branch's upstream, as last fetched", commits("HEAD..@{upstream}")),
    stashes: () => listed("Stashed now", commits("--walk-reflogs", "refs/stash")),
    branch: (name: string) => listed("On that branch and not on this one", commits(`HEAD..refs/heads/${name}`)),
  };
}

function listed(label: string, items: string[] = []): string | undefined {
  if (items.length === 0) return undefined;
  const lines = items.map((item) => item.replace(/\p{Cc}/gu, " ").slice(0, MAX_LENGTH));
  return `${label}: ${someOf(lines, MAX_SHOWN)}.`;
}

/** To compare a file, git would pass it through the filter that the repository names, so each is switched off. */
function statusLines(root: string, paths: string[], options: string[]): string[] | undefined {
  const filters = gitLines(root, ["config", "--list", "--name-only"])?.filter((key) => key.startsWith("filter."));
  // `-c` takes the first "=" for the end of the key.
  if (!filters || filters.some((key) => /[=\uFFFD]/.test(key))) return undefined;
  const off = filters.flatMap((key) => ["-c", `${key}=`]);
  const status = ["status", "--porcelain", "--no-renames", "--ignore-submodules=all", ...options];
  return gitLines(root, [...off, "-c", "core.quotePath=false", "--literal-pathspecs", ...status, "--", ...paths]);
}

const OTHER_VCS_VALUED =
  "-R --repository --cwd --config --color --username --password --config-dir -m --message -r --rev";

/** With `options`, a subcommand discards only if it is given one of them. */
const DISCARDING: [subcommand: RegExp, options?: string][] = [
  [/^svn revert\b/],
  [/^svn cleanup\b/, "--remove-unversioned --remove-ignored"],
  [/^svn (rm|del|delete|remove)\b/, "--force"],
  [/^hg (revert|purge|clean|strip|rollback)\b/],
  [/^hg (up|update|co|checkout)\b/, "-C --clean"],
  [/^hg shelve\b/, "-d --delete --cleanup"],
  [/^jj (restore|abandon|op(eration)? abandon)\b/],
];

function otherVcsLoss({ program, args }: ProgramRun): string | undefined {
  const { operands, has } = parseOptions(args, OTHER_VCS_VALUED);
  if (has("-n --dry-run --print -h --help")) return undefined;
  const command = [program, ...operands].join(" ");
  const discards = DISCARDING.some(([subcommand, options]) => subcommand.test(command) && (!options || has(options)));
  return discards ? `${program} ${operands[0]} discards work, yours included.` : undefined;
}

/** The git commands that lose work. */
import { hasAbbreviated, parseGit, parseOptions } from "./command-options.ts";
import { isScratch, realPath, statOf } from "./command-paths.ts";
import type { Run } from "./command-runs.ts";

export function gitLoss({ args, cwd }: Run, root: string): string | undefined {
  const { own, subcommand, rest } = parseGit(args);
  const given = parseOptions(rest, "-b -B -c -m -e -o -s --source");
  const has = (names: string) => hasAbbreviated(given, names);
  const [first = ""] = given.operands;
  if (subcommand === "push") {
    const forced =
      has("-f -d --force-with-lease --delete --mirror --prune") || given.operands.some((ref) => /^[+:]./.test(ref));
    return forced && !has("-n --dry-run") ? "It overwrites or deletes commits on the remote." : undefined;
  }
  const folder = own.values("-C").reduce((from, to) => realPath(from, to), cwd);
  if (isScratch(folder, root) && !own.has("--git-dir --work-tree")) return undefined;
  const uncommitted = `git ${subcommand} discards uncommitted changes, yours included.`;
  switch (subcommand) {
    case "reset":
      return has("--hard") ? "git reset --hard discards all uncommitted changes, yours included." : undefined;
    case "checkout": {
      const isPath = (name: string) => /^:|[*\0]/.test(name) || statOf(realPath(folder, name));
      const restores = rest.slice(0, -1).includes("--") || given.operands.length > 1 || given.operands.some(isPath);
      return restores || has("-f -p --force --patch --pathspec-from-file") ? uncommitted : undefined;
    }
    case "restore":
      return has("-S --staged") && !has("-W --worktree") ? undefined : uncommitted;
    case "switch":
      return has("-f --force --discard-changes") ? uncommitted : undefined;
    case "rm":
    case "worktree":
    case "submodule":
    case "checkout-index":
      return has("-f --force") && !has("--cached") && first !== "add" ? uncommitted : undefined;
    case "clean":
      return has("-n --dry-run") ? undefined : "git clean deletes untracked files, which git cannot bring back.";
    case "stash":
      return /^(drop|clear)$/.test(first) ? "It deletes stashed work." : undefined;
    case "branch":
      return has("-D -M -f --force") ? "It deletes or moves a branch whose commits may be nowhere else." : undefined;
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

/** The git commands that lose work. */
import { resolve } from "node:path";
import { hasAbbreviated, parseGit, parseOptions } from "../syntax/shell-options.ts";
import { stakesIn } from "./git-stakes.ts";
import { isScratch, realPath, statOf } from "./paths.ts";
import type { ProgramRun } from "./runs.ts";

export function gitLoss({ args, cwd }: ProgramRun, root: string): string | undefined {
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

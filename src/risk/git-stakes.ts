/** Names the work that a git command could lose. Nobody has approved anything yet, so git must run no other program. */

import { closestWith, isInside } from "../files/paths.ts";
import { gitLines } from "../shell/git-query.ts";
import { someOf } from "../task/describe.ts";

const MAX_SHOWN = 10;
const MAX_LENGTH = 100;

/** Each gives a sentence, or nothing. Only the project's own repository is asked: a command can make a nested one. */
export function stakesIn(folder: string, root: string) {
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

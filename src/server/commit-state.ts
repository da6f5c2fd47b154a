/** Whether a session's files are still to be committed. Only git knows, since a person may commit in any way. */
import { orNothing } from "../base/user-error.ts";
import { Git } from "../git/git.ts";

/** A command line is only so long. Of more files, the first stand for all. */
const MOST_NAMED = 200;

/** Undefined outside a repository, or without git. */
export function isCommitted(root: string, paths: string[]): boolean | undefined {
  // Without optional locks, this look never stands in the way of the person's own git.
  const options = ["--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "--untracked-files=all"];
  return orNothing(() => new Git(root).text([...options, "--", ...paths.slice(0, MOST_NAMED)]) === "");
}

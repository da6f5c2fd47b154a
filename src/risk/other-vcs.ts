/** The commands of Subversion, Mercurial and Jujutsu that discard what is not committed, or history itself. */
import { parseOptions } from "../syntax/shell-options.ts";
import type { ProgramRun } from "./runs.ts";

const VALUED = "-R --repository --cwd --config --color --username --password --config-dir -m --message -r --rev";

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

export function otherVcsLoss({ program, args }: ProgramRun): string | undefined {
  const { operands, has } = parseOptions(args, VALUED);
  if (has("-n --dry-run --print -h --help")) return undefined;
  const command = [program, ...operands].join(" ");
  const discards = DISCARDING.some(([subcommand, options]) => subcommand.test(command) && (!options || has(options)));
  return discards ? `${program} ${operands[0]} discards work, yours included.` : undefined;
}

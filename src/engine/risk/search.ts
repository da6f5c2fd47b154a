/** Lets a search of whole folders go ahead where it would only pass secret files on its way. */
import { basename } from "node:path";
import { assessCommand } from "./assess.ts";
import { realPath } from "./paths.ts";
import { runsOf } from "./runs.ts";
import { secretsOf } from "./secrets.ts";

const LEADING_SEARCH = /^\s*(?:cd [\w./-]+ *&& *)?([ef]?grep|rg)(?= )/;
const PLAIN_NAME = /^[\w.-]+$/;
/** Checkpoints hold copies of the secret files, and a remote's address can hold a password. */
const PRIVATE = [".git", ".loa"];

/**
 * The command with options that leave out those files, `.git/` and `.loa/`.
 * The new command is judged like any other. Unless it is then sure only to read, the given one is returned.
 */
export async function skippingSecrets(command: string, projectRoot: string): Promise<string> {
  const [head, program] = LEADING_SEARCH.exec(command) ?? [];
  if (!head) return command;
  const root = realPath(process.cwd(), projectRoot);
  const search = (await runsOf(command, root)).find((run) => run.program === program);
  const names = [...new Set((search ? secretsOf(search, root) : []).map((path) => basename(path)))].sort();
  if (names.length === 0 || !names.every((name) => PLAIN_NAME.test(name))) return command;
  const options =
    program === "rg"
      ? [...names, ...PRIVATE].map((name) => `-g '!${name}'`)
      : [...names.map((name) => `--exclude=${name}`), ...PRIVATE.map((name) => `--exclude-dir=${name}`)];
  const narrowed = `${head} ${options.join(" ")}${command.slice(head.length)}`;
  return (await assessCommand(narrowed, root)).readOnly ? narrowed : command;
}

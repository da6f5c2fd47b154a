/** Lets a search of whole folders go ahead where it would only pass secret files on its way. */
import { basename, join } from "node:path";
import { PRIVATE_FOLDERS } from "../files/paths.ts";
import { assessCommand } from "./assess.ts";
import { realPath, statOf } from "./paths.ts";
import { runsOf } from "./runs.ts";
import { secretsOf } from "./secrets.ts";

const LEADING_SEARCH = /^\s*(?:cd [\w./-]+ *&& *)?([ef]?grep|rg)(?= )/;
const PLAIN_NAME = /^[\w.-]+$/;

/**
 * The command with options that leave out those files and the private folders: checkpoints hold copies of the secret
 * files, and a remote's address can hold a password.
 * The new command is judged like any other. Unless it is then sure only to read, the given one is returned.
 */
export function skippingSecrets(command: string, projectRoot: string): string {
  const [head, program] = LEADING_SEARCH.exec(command) ?? [];
  if (!head) return command;
  const root = realPath(process.cwd(), projectRoot);
  const search = runsOf(command, root).find((run) => run.program === program);
  const names = [...new Set((search ? secretsOf(search, root) : []).map((path) => basename(path)))].sort();
  if (names.length === 0 || !names.every((name) => PLAIN_NAME.test(name))) return command;
  const folders = PRIVATE_FOLDERS.filter((name) => name === ".git" || name === ".loa" || statOf(join(root, name)));
  const options =
    program === "rg"
      ? [...names, ...folders].map((name) => `-g '!${name}'`)
      : [...names.map((name) => `--exclude=${name}`), ...folders.map((name) => `--exclude-dir=${name}`)];
  const narrowed = `${head} ${options.join(" ")}${command.slice(head.length)}`;
  return assessCommand(narrowed, root).readOnly ? narrowed : command;
}

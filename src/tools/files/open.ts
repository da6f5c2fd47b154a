/** Opens a path or finds a symbol that the model named. */

import { existsSync, readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { wideEncodingOf } from "../../base/encoding.ts";
import { UserError } from "../../base/user-error.ts";
import { isSecretPath } from "../../config/secrets.ts";
import { isPrivate, resolveInProject } from "../../files/paths.ts";
import { isBinary } from "../../files/text.ts";
import type { Definition } from "../../syntax/outline.ts";

export const MAX_EDITED_BYTES = 64 * 2 ** 20;

/** Reports and attachments live outside the project's files, under names like `artifact:notes.md`. */
export const artifactName = (path: string): string | undefined => path.match(/^artifact:\/*(.*)/s)?.[1];

/** Space around a path is dropped, unless a file has that very name. */
export function projectPath(root: string, given: string, access: "read" | "write"): string {
  const path = existsSync(resolve(root, given)) ? given : given.trim();
  const resolved = resolveInProject(root, path, access);
  // The name counts as well as the place: `.env` is often a link to a file with a plain name.
  if (![resolved, relative(root, resolve(root, path))].some(isSecretPath) && !resolved.split("/").some(isPrivate))
    return resolved;
  throw new UserError(`${path} may hold secrets, so the file tools leave it alone. Ask the user for what you need.`);
}

export const wideTextAdvice = (encoding: string): string =>
  `${encoding} text, and the file tools need UTF-8. Use a command, such as iconv -f ${encoding} -t UTF-8, and keep the file's encoding.`;

/** A text file's bytes, or null if there is no such file. */
export function readText(file: string, name: string): Uint8Array | null {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return null;
  if (!stats.isFile()) throw new UserError(`${name} is ${stats.isDirectory() ? "a folder" : "no regular file"}.`);
  if (stats.size > MAX_EDITED_BYTES) throw new UserError(`${name} is over 64 MiB. Use a command such as head or grep.`);
  const bytes = readFileSync(file);
  const wide = wideEncodingOf(bytes);
  if (wide) throw new UserError(`${name} is ${wideTextAdvice(wide)}`);
  if (isBinary(bytes)) throw new UserError(`${name} is a binary file of ${stats.size} bytes.`);
  return bytes;
}

export const readProjectText = (root: string, path: string): Uint8Array | null => readText(join(root, path), path);

/** The definitions that `name` means: `run`, or `Server.run` where that is needed to tell. */
export function findSymbol(path: string, definitions: Definition[], name: string): Definition[] {
  const wanted = name
    .trim()
    .replace(/\(.*/s, "")
    .replace(/::|#|\.prototype\./g, ".");
  const exact = definitions.filter(({ qualified }) => qualified === wanted || qualified === name);
  const found = exact.length > 0 ? exact : definitions.filter(({ qualified }) => qualified.endsWith(`.${wanted}`));
  if (found.length > 0) return found;
  const known = definitions.slice(0, 40).map(({ qualified }) => qualified);
  const next = known.length > 0 ? `It has: ${known.join(", ")}.` : "Use line numbers.";
  throw new UserError(`${path} has no symbol "${name}". ${next}`);
}

/** Opens a path or finds a symbol that the model named. Where it named none that exists, says what it may have meant. */

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { wideEncodingOf } from "../../base/encoding.ts";
import { didYouMean } from "../../base/nearest.ts";
import { UserError } from "../../base/user-error.ts";
import { isSecretPath } from "../../config/secrets.ts";
import { straightQuotes } from "../../edit/match.ts";
import type { Checkpoints } from "../../files/checkpoints.ts";
import { isPrivate, pathIn, resolveInProject } from "../../files/paths.ts";
import { scanFiles } from "../../files/scan.ts";
import { decode, isBinary, splitLines } from "../../files/text.ts";
import type { Definition } from "../../syntax/outline.ts";
import { unlessUserError } from "../tool.ts";
import type { Version } from "./listing.ts";

export const MAX_EDITED_BYTES = 64 * 2 ** 20;

/** Reports and attachments live outside the project's files, under names like `artifact:notes.md`. */
export const artifactName = (path: string): string | undefined => path.match(/^artifact:\/*(.*)/s)?.[1];

/** Space around a path is dropped, unless a file has that very name. */
export function projectPath(root: string, given: string, access: "read" | "write"): string {
  const path = existsIn(root, given) ? given : given.trim();
  const resolved = resolveInProject(root, path, access);
  // The name counts as well as the place: `.env` is often a link to a file with a plain name.
  if (![resolved, relative(root, resolve(root, path))].some(isSecretPath) && !resolved.split("/").some(isPrivate))
    return resolved;
  throw new UserError(`${path} may hold secrets, so the file tools leave it alone. Ask the user for what you need.`);
}

export const wideTextAdvice = (encoding: string): string =>
  `${encoding} text, and the file tools need UTF-8. Use a command, such as iconv -f ${encoding} -t UTF-8, and keep the file's encoding.`;

/** A text file's bytes, or null if there is no such file. */
export function readTextBytes(file: string, name: string): Uint8Array | null {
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

export const readProjectText = (root: string, path: string): Uint8Array | null => readTextBytes(join(root, path), path);

/** A text file as it is now. Its content is stored under `hash`, so that its line numbers can be followed later. */
export function versionOf(checkpoints: Checkpoints, path: string): Version | undefined {
  const hash = unlessUserError(() => checkpoints.stateOf(path))?.hash;
  const bytes = hash && unlessUserError(() => checkpoints.get(hash));
  if (!bytes || isBinary(bytes)) return undefined;
  const text = decode(bytes);
  return { path, hash, text, lines: splitLines(text) };
}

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

/** Any short name is a letter or two away from many others. */
const LEAST_TYPO_CHARS = 6;

/** Shapes of a path that a model writes by mistake, each with what the model is told. */
const MISTAKES: [RegExp, string][] = [
  [/[\p{Cc}\p{Zl}\p{Zp}\u200B\u202A-\u202E\uFEFF\uFFFD]/u, "holds a line break or an unseen character"],
  [/(^|\/)\s|\s(\/|$)/, "has a space at the edge of a name"],
  [/["`]|^'.*'$/, "holds quotation marks"],
  [/\\/, "holds a backslash, and folders are parted by /"],
  [/[*<>|]/, "holds a wildcard or a placeholder"],
  [/\.\w+(:\d+([-:]\d+)?|#L\d+(-L?\d+)?)$/, "ends in line numbers"],
  [/^(~|\$HOME|\$PWD|file:|https?:|[A-Za-z]:)\//, "does not start from the project's root"],
];

/** A name without what is easily lost when it is retyped: case, spaces, and the way its characters are composed. */
const keyOf = (name: string) => straightQuotes(name.normalize("NFKC").toLowerCase()).replace(/[\s\p{Cf}"'`]/gu, "");

/** The path, with each name that does not exist spelt as its look-alike in that folder is. */
function respelt(root: string, path: string): string {
  return path.split(/[/\\]/).reduce((folder, name) => {
    const isThere = existsSync(join(root, folder, name));
    const isFolder = !isThere && existsSync(join(root, folder)) && statSync(join(root, folder)).isDirectory();
    const siblings = isFolder ? readdirSync(join(root, folder)) : [];
    return pathIn(folder, siblings.find((sibling) => keyOf(sibling) === keyOf(name)) ?? name);
  }, "");
}

/** Whether a path that the model named exists, taken from the project's root. */
export const existsIn = (root: string, path: string): boolean => existsSync(resolve(root, path));

/** Says that a file does not exist, and names those that the path may stand for, or else the `next` move. */
export function noSuchFile(root: string, path: string, next: string): UserError {
  const saying = (advice: string) => new UserError(`${path} does not exist. ${advice}`);
  const twin = respelt(root, path);
  if (twin && existsSync(join(root, twin))) return saying(`Did you mean ${twin}?`);
  const files = Array.from(scanFiles(root), (file) => file.path);
  const looseName = (one: string) => keyOf(basename(one)).replace(/[_-]/g, "");
  const [name, stem] = [looseName(twin), parse(twin).name];
  const siblings = files.filter((one) => dirname(one) === dirname(twin));
  const found = new Set([
    ...siblings.filter((one) => parse(one).name === stem),
    ...files.filter((one) => looseName(one) === name),
  ]);
  if (found.size > 0) return saying(`Did you mean ${[...found].slice(0, 5).join(" or ")}?`);
  const names = stem.length < LEAST_TYPO_CHARS ? [] : siblings.map((one) => basename(one));
  return saying(next + didYouMean(basename(twin), names));
}

/** Refuses to create a file whose path looks like a mistake. `named` is the path as the model gave it. */
export function refuseOddPath(root: string, path: string, named: string): void {
  const refusal = (why: string) => new UserError(`Nothing was created: the path ${JSON.stringify(path)} ${why}`);
  if (named.trim().endsWith("/")) throw refusal("was given as a folder. Name a file in it.");
  const twin = respelt(root, path);
  if (twin !== path) throw refusal(`is nearly the name of something that exists. Did you mean ${twin}?`);
  if (root.lastIndexOf("/") > 0 && `/${path}`.startsWith(`${root}/`))
    throw refusal(`repeats the project's own. Did you mean ${path.slice(root.length)}?`);
  // A folder that exists may have any name.
  const names = path.split("/");
  const firstNew = names.findIndex((_, index) => !existsSync(join(root, ...names.slice(0, index + 1))));
  const mistake = MISTAKES.find(([shape]) => shape.test(names.slice(firstNew).join("/")));
  if (mistake) throw refusal(`${mistake[1]}. Give a plain path, such as src/a.py.`);
}

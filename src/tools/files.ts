/** What the file tools share: opening a path that the model named, and reporting an edit. */
import { readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isSecretPath } from "../config/secrets.ts";
import { UserError } from "../config/user-error.ts";
import { newSyntaxErrors } from "../syntax/errors.ts";
import type { Definition } from "../syntax/outline.ts";
import { someOf } from "../task/describe.ts";
import { countLines } from "../workspace/diff.ts";
import { elision, type Patched } from "../workspace/patch/patch.ts";
import { resolveInProject } from "../workspace/paths.ts";
import { isPrivate } from "../workspace/scan.ts";
import { decode, isBinary } from "../workspace/text.ts";
import type { ToolResult, Write } from "./tool.ts";

export const MAX_FILE_BYTES = 64 * 2 ** 20;

/** Reports and attachments live outside the project's files, under names like `artifact:notes.md`. */
export const artifactName = (path: string): string | undefined => path.match(/^artifact:\/*(.*)/s)?.[1];

export function projectPath(root: string, path: string, access: "read" | "write"): string {
  const resolved = resolveInProject(root, path, access);
  // The name counts as well as the place: `.env` is often a link to a file with a plain name.
  if (![resolved, relative(root, resolve(root, path))].some(isSecretPath) && !resolved.split("/").some(isPrivate))
    return resolved;
  throw new UserError(`${path} may hold secrets, so the file tools leave it alone. Ask the user for what you need.`);
}

/** A text file's bytes, or null if there is no such file. */
export function readText(file: string, name: string): Uint8Array | null {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return null;
  if (!stats.isFile()) throw new UserError(`${name} is ${stats.isDirectory() ? "a folder" : "no regular file"}.`);
  if (stats.size > MAX_FILE_BYTES) throw new UserError(`${name} is over 64 MiB. Use a command such as head or grep.`);
  const bytes = readFileSync(file);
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

export interface Edited extends Write {
  added: number;
  removed: number;
  notes: string[];
}

/** What an edit would do to a file. One that drops code for a placeholder is refused. */
export async function editOf(path: string, before: Uint8Array | null, patched: Patched): Promise<Edited> {
  if ("error" in patched) throw new UserError(`${path} is unchanged: ${patched.error}`);
  const [old, text] = [before ? decode(before) : "", decode(patched.bytes)];
  const placeholder = elision(old, text);
  if (placeholder) {
    throw new UserError(
      `${path} is unchanged: "${placeholder.trim()}" would replace real code. Send the code in full.`,
    );
  }
  const places = patched.count > 1 ? [`It matched in ${patched.count} places.`] : [];
  const notes = [...places, ...(await syntaxNotes(path, old, text))];
  return { path, before, after: patched.bytes, ...countLines(old, text), notes };
}

/** The result of a call that makes these edits. `refusals` says which others it could not make. */
export function reportEdits(edits: Edited[], refusals: string[] = []): ToolResult {
  const writes = edits.filter(({ before, added, removed }) => !before || added + removed > 0);
  if (writes.length === 0 && refusals.length > 0) throw new UserError(`Nothing changed. ${refusals.join("\n")}`);
  const names = (files: Edited[]) =>
    someOf(
      files.map(({ path }) => path),
      8,
    );
  if (writes.length === 0)
    return { ok: true, text: `${names(edits)} already reads so.`, brief: `left ${names(edits)} as it was` };
  const total = (key: "added" | "removed") => writes.reduce((sum, edit) => sum + edit[key], 0);
  const brief = `${writes[0]?.before ? "edited" : "created"} ${names(writes)} +${total("added")} -${total("removed")}`;
  const failed = refusals.length > 0 ? ["These were not made; send only them again:", ...refusals] : [];
  const text = [brief, ...writes.flatMap(({ notes }) => notes), ...failed].join("\n");
  return {
    ok: refusals.length === 0,
    text,
    brief: refusals.length > 0 ? `${brief}, but ${refusals.length} failed` : brief,
    writes,
  };
}

export async function syntaxNotes(path: string, before: string, after: string): Promise<string[]> {
  const errors = await newSyntaxErrors(path, before, after);
  return errors.slice(0, 3).map(({ line, text }) => `New syntax error at ${path}:${line}: ${text}`);
}

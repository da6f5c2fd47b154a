/** What an edit would do to a file, and how the model is told. */
import { UserError } from "../../config/user-error.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import { someOf } from "../../task/describe.ts";
import { countLines } from "../../workspace/diff.ts";
import { elision, type Patched } from "../../workspace/patch/patch.ts";
import { decode } from "../../workspace/text.ts";
import type { ToolResult, Write } from "../tool.ts";

export interface Edited extends Write {
  added: number;
  removed: number;
  notes: string[];
  /** Whether it brings no new syntax error. */
  parses: boolean;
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
  const errors = await syntaxNotes(path, old, text);
  const notes = [...places, ...errors];
  return { path, before, after: patched.bytes, ...countLines(old, text), notes, parses: errors.length === 0 };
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

/** What an edit would do to a file, and how the model is first. */
import { UserError } from "../../base/user-error.ts";
import { elision, type Patched } from "../../edit/patch.ts";
import { countLines } from "../../files/diff.ts";
import { hashOf } from "../../files/store.ts";
import { decode } from "../../files/text.ts";
import { newSyntaxErrors, type SyntaxProblem } from "../../syntax/errors.ts";
import { someOf } from "../../task/describe.ts";
import type { Mention } from "../../task/events.ts";
import { failure, pathsOf, refusalText, type ToolResult, type Write } from "../tool.ts";
import { type Spot, unwrap } from "../wrappers/unwrap.ts";

export interface Edited extends Write {
  added: number;
  removed: number;
  notes: string[];
  /** The lines that the notes name. */
  mentions: Mention[];
  /** Whether it brings no new syntax error. */
  parses: boolean;
}

/** The refusal of an edit of one file. */
export const unchanged = (path: string, why: string) => new UserError(`${path} is unchanged: ${why}`);

/** What an edit would do to a file. One that drops code for a placeholder is refused. */
export async function editOf(path: string, before: Uint8Array | null, patched: Patched): Promise<Edited> {
  if ("error" in patched) throw unchanged(path, patched.error);
  const [old, text] = [before ? decode(before) : "", decode(patched.bytes)];
  const placeholder = elision(old, text);
  if (placeholder) throw unchanged(path, `"${placeholder.trim()}" would replace real code. Send the code in full.`);
  const places = patched.count > 1 ? [`It matched in ${patched.count} places.`] : [];
  const write = { path, before, after: patched.bytes };
  const { notes, mentions } = syntaxNotes(write, await newSyntaxErrors(path, old, text));
  return { ...write, ...countLines(old, text), notes: [...places, ...notes], mentions, parses: notes.length === 0 };
}

/** The result of a call that makes these edits. `refusals` says which others it could not make. */
export function reportEdits(edits: Edited[], refusals: string[] = []): ToolResult {
  const writes = edits.filter(({ before, added, removed }) => !before || added + removed > 0);
  if (writes.length === 0 && refusals.length > 0)
    return failure("patch_file", `Nothing changed. ${refusals.join("\n")}`);
  const names = (files: Edited[]) => someOf(pathsOf(files), 8);
  if (writes.length === 0) {
    const text = [`${names(edits)} already reads so.`, ...edits.flatMap(({ notes }) => notes)].join("\n");
    return { ok: true, text, brief: `left ${names(edits)} as it was` };
  }
  const total = (key: "added" | "removed") => writes.reduce((sum, edit) => sum + edit[key], 0);
  const [subject, lines] = [names(writes), { added: total("added"), removed: total("removed") }];
  const brief = `${writes[0]?.before ? "edited" : "created"} ${subject} +${lines.added} -${lines.removed}`;
  const failed = refusals.length > 0 ? ["These were not made; send only them again:", ...refusals] : [];
  const text = [brief, ...writes.flatMap(({ notes }) => notes), ...failed].join("\n");
  const mentions = writes.flatMap((write) => write.mentions);
  const summary =
    refusals.length > 0 ? { brief: `${brief}, but ${refusals.length} failed` } : { brief, subject, lines };
  return { ...(mentions.length > 0 && { mentions }), ok: refusals.length === 0, text, ...summary, writes };
}

export function syntaxNotes({ path, after }: Write, errors: SyntaxProblem[]): Pick<Edited, "notes" | "mentions"> {
  const first = errors.slice(0, 3);
  return {
    notes: first.map(({ line, text }) => `New syntax error at ${path}:${line}: ${text}`),
    mentions: first.map(({ line }) => ({ path, hash: hashOf(after), start: line, end: line })),
  };
}

/** New text without the fence or the like that the model wrapped around it. A refusal names the file. */
export async function unwrappedAt(spot: Spot, sent: string): Promise<string> {
  return unwrap(sent, spot).catch((error) => Promise.reject(unchanged(spot.path, refusalText(error))));
}

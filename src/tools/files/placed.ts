/** An edit as lines of the file as it is now, and many of them applied at once. */
import { UserError } from "../../config/user-error.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import { languageOf } from "../../syntax/languages.ts";
import { indentOf, movedTo } from "../../workspace/patch/indent.ts";
import { insertAfterLine, type Patched, replaceLines } from "../../workspace/patch/patch.ts";
import { splitLines } from "../../workspace/text.ts";
import type { ToolContext } from "../tool.ts";
import type { Edit } from "./edit-script.ts";
import { locate } from "./places.ts";

/** An insertion is the empty range before line `start`. */
export interface Placed {
  start: number;
  end: number;
  text: string;
}

const NUMBER = /^\d+\|/;

/** `others` are the edits of this file that are placed already. */
export async function place(edit: Edit, text: string, others: Placed[], context: ToolContext): Promise<Placed> {
  const { inserts } = edit;
  if (inserts && edit.lines.length === 0) throw new UserError("no lines follow it.");
  const { start, end, isSymbol } = await locate(edit, text, context);
  if (!inserts && start > end) throw new UserError("the first line comes after the last.");
  const old = splitLines(text);
  const isListing = edit.lines.every((line) => !line || NUMBER.test(line)) && !old.some((line) => NUMBER.test(line));
  const sent = edit.lines.map((line) => (isListing ? line.replace(NUMBER, "") : line));
  if (isDiff(edit.path, sent, inserts ? [] : old.slice(start - 1, end)))
    throw new UserError("this is a diff. Give only the new lines, with no + or - before them.");
  const lines = inserts ? sent : await withIndentation(edit.path, old, start, end, sent);
  const gap = inserts && isSymbol && lines[0] ? gapBelow(old, end) : "";
  const placed = { start: inserts ? end + 1 : start, end, text: gap + lines.map((line) => `${line}\n`).join("") };
  if (others.some((other) => other.start <= placed.end && placed.start <= other.end))
    throw new UserError("it overlaps an earlier edit.");
  return placed;
}

/**
 * A small model leaves out the indentation. It is put back for one changed line of code, and for several if only that
 * makes them parse. A line that differs in nothing else is meant to move.
 */
async function withIndentation(path: string, old: string[], start: number, end: number, sent: string[]) {
  const [replaced = "", first = ""] = [old[start - 1], sent[0]];
  const isFlush = indentOf(replaced) && /^\S/.test(first) && languageOf(path);
  if (!isFlush) return sent;
  const moved = movedTo(indentOf(replaced), sent);
  if (start === end && sent.length === 1) return first.trim() === replaced.trim() ? sent : moved;
  const parses = async (lines: string[]) => {
    const after = [...old.slice(0, start - 1), ...lines, ...old.slice(end)];
    return (await newSyntaxErrors(path, old.join("\n"), after.join("\n"))).length === 0;
  };
  return !(await parses(sent)) && (await parses(moved)) ? moved : sent;
}

/** In a list of Markdown or YAML, lines do begin with `-`, but none is a replaced line with one more. */
function isDiff(path: string, lines: string[], replaced: string[]): boolean {
  if (!lines.every((line) => /^([-+ ]|$)/.test(line))) return false;
  if (languageOf(path)) return lines.some((line) => /^[-+]/.test(line));
  return lines.some((line) => /^-.*\w/.test(line) && replaced.includes(line.slice(1)));
}

/** The blank lines that this file keeps after the definition that ends at line `end`. */
function gapBelow(lines: string[], end: number): string {
  const blanks = lines.slice(end).findIndex((line) => line.trim() !== "");
  return "\n".repeat(Math.min(2, Math.max(1, blanks)));
}

/** From the bottom up, so that each leaves the places of the rest as they are. */
export function applyAll(before: Uint8Array, placed: Placed[]): Patched {
  let bytes = before;
  for (const { start, end, text } of placed.toSorted((a, b) => a.start - b.start || a.end - b.end).reverse()) {
    const patched = start > end ? insertAfterLine(bytes, end, text) : replaceLines(bytes, start, end, text);
    if ("error" in patched) return patched;
    bytes = patched.bytes;
  }
  return { bytes, count: 1 };
}

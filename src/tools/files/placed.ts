/** An edit as lines of the file as it is now, found by symbol or by number, and many of them applied at once. */

import { UserError } from "../../base/user-error.ts";
import { cutLine } from "../../config/secrets.ts";
import { insertAfterLine, type Patched, replaceLines } from "../../edit/patch.ts";
import { decode, joinLines, splitLines } from "../../files/text.ts";
import { droppedAttributes, withAttributes } from "../../syntax/attributes.ts";
import type { Lines } from "../../syntax/folds.ts";
import { outline } from "../../syntax/outline.ts";
import { unwrap } from "../wrappers/unwrap.ts";
import type { Edit } from "./edit-script.ts";
import { IMPORTS, importsEnd } from "./imports.ts";
import {
  gapBelow,
  indentedAsLines,
  indentedAsSibling,
  indentedAsSymbol,
  type Placed,
  spaced,
  startWithComment,
} from "./layout.ts";
import { parseLines } from "./listing.ts";
import { findSymbol } from "./open.ts";
import { NeedsALook, type Seen } from "./seen.ts";

/** `others` are the edits of this file that are placed already. `notes` tell the model what was done beyond its words. */
export async function place(
  edit: Edit,
  text: string,
  others: Placed[],
  seen: Seen,
): Promise<Placed & { notes: string[] }> {
  const { path, inserts } = edit;
  if (inserts && edit.lines.length === 0) throw new UserError("no lines follow it.");
  const { end, isSymbol, ...found } = await locate(edit, text, seen);
  const start = inserts ? end + 1 : found.start;
  if (!inserts && start > end) throw new UserError("the first line comes after the last.");
  const isTaken = (lines: Lines) => others.some((other) => other.start <= lines.end && lines.start <= other.end);
  if (isTaken({ start, end })) throw new UserError("it overlaps an earlier edit.");
  const old = splitLines(text);
  const part = (from: number, to?: number) => joinLines(old.slice(from, to));
  const spot = { path, above: part(0, start - 1), replaced: part(start - 1, end), below: part(end) };
  const sent = splitLines(await unwrap(joinLines(edit.lines), spot));
  if (!isSymbol) return { start, end, lines: inserts ? sent : await indentedAsLines(spot, sent), notes: [] };
  if (inserts) {
    const lines = await indentedAsSibling(spot, sent, old[found.start - 1] ?? "");
    return { start, end, lines: lines[0] ? [...gapBelow(old, end), ...lines] : lines, notes: [] };
  }
  const lines = await indentedAsSymbol(spot, sent);
  const isRetyped = lines.some((line) => line.trim());
  const kept = isRetyped ? await unseenAttributes(path, old, { start, end }, lines, seen) : [];
  const notes = kept.map(({ text, owner }) => `Kept ${cutLine(text.replace(/\s+/g, " "), 60)} on ${owner}.`);
  const name = edit.place.split(/[.:#]/).at(-1) ?? "";
  const comment = { start: startWithComment(path, old, start, name, lines), end: start - 1 };
  const takesComment = comment.start < start && !isTaken(comment) && seen.wasShown(old, comment);
  return { start: takesComment ? comment.start : start, end, lines: withAttributes(lines, kept), isSymbol, notes };
}

/** The attributes that the new lines leave out and that the model cannot have known of. */
async function unseenAttributes(path: string, old: string[], range: Lines, lines: string[], seen: Seen) {
  const dropped = await droppedAttributes(path, old, range, lines);
  const unseen = dropped.filter((one) => !seen.wasShown(old, one));
  const unsure = unseen.find(({ row, name, rivals }) => row === undefined || rivals.some((one) => one.name === name));
  if (!unsure) return unseen;
  throw new NeedsALook(
    `${unsure.owner} has a decorator or attribute that you were not shown. Retype it, if it stays.`,
    [range],
  );
}

/** From the bottom up, so that each leaves the places of the rest as they are. */
export async function applyAll(path: string, before: Uint8Array, placed: Placed[]): Promise<Patched> {
  let bytes = before;
  const sorted = placed.toSorted((a, b) => a.start - b.start || a.end - b.end);
  for (const [index, edit] of [...sorted.entries()].reverse()) {
    const { start, end, lines } = await spaced(path, splitLines(decode(bytes)), edit, sorted[index - 1]?.end ?? 0);
    const text = joinLines(lines);
    const patched = start > end ? insertAfterLine(bytes, end, text) : replaceLines(bytes, start, end, text);
    if ("error" in patched) return patched;
    bytes = patched.bytes;
  }
  return { bytes, count: 1 };
}

/** The lines to replace; for an insertion, `end` is the line that it follows. */
async function locate(edit: Edit, text: string, seen: Seen): Promise<Lines & { isSymbol?: true }> {
  if (edit.place === "end") return { start: 0, end: splitLines(text).length };
  if (edit.place === IMPORTS) return { start: 0, end: importsEnd(splitLines(text), await outline(edit.path, text)) };
  const numbered = parseLines(edit.place);
  if (!numbered) return { ...(await bySymbol(edit, text, seen)), isSymbol: true };
  const lines = edit.inserts ? { start: numbered.end, end: numbered.end } : numbered;
  if (lines.end === 0 || lines.start > lines.end) return lines;
  return seen.byNumber(edit, lines, text);
}

async function bySymbol(edit: Edit, text: string, seen: Seen): Promise<Lines> {
  const { path, place } = edit;
  const definitions = await outline(path, text);
  const all = findSymbol(path, definitions, place);
  const [found] = all;
  if (!found || all.length > 1) {
    const names = [...new Set(all.map(({ qualified }) => qualified))];
    if (names.length === all.length) throw new UserError(`"${place}" could be ${names.join(" or ")}. Name one.`);
    throw new NeedsALook(`"${place}" is defined ${all.length} times. Name its lines.`, all);
  }
  if (edit.inserts) return found;
  const neighbour = definitions.find(
    (other) =>
      other !== found &&
      other.depth <= found.depth &&
      [other.start, other.end].some((line) => line >= found.start && line <= found.end) &&
      (other.depth === found.depth || other.start === other.end),
  );
  if (neighbour) throw new UserError(`${place} shares a line with ${neighbour.name}. Use old.`);
  await seen.refuseIfUnknown(edit, found, text);
  return found;
}

/** An edit as lines of the file as it is now, and many of them applied at once. */
import { cutLine } from "../../config/secrets.ts";
import { UserError } from "../../config/user-error.ts";
import { droppedAttributes, withAttributes } from "../../syntax/attributes.ts";
import type { Lines } from "../../syntax/folds.ts";
import { insertAfterLine, type Patched, replaceLines } from "../../workspace/patch/patch.ts";
import { decode, joinLines, splitLines } from "../../workspace/text.ts";
import type { ToolContext } from "../tool.ts";
import { unwrap } from "../wrappers/unwrap.ts";
import { gapBelow, type Placed, spaced } from "./blank-lines.ts";
import { startWithComment } from "./comments.ts";
import type { Edit } from "./edit-script.ts";
import { indentedAsLines, indentedAsSibling, indentedAsSymbol } from "./indentation.ts";
import { locate, wasShown } from "./places.ts";
import { NeedsALook } from "./readings.ts";

/** `others` are the edits of this file that are placed already. `notes` tell the model what was done beyond its words. */
export async function place(
  edit: Edit,
  text: string,
  others: Placed[],
  context: ToolContext,
): Promise<Placed & { notes: string[] }> {
  const { path, inserts } = edit;
  if (inserts && edit.lines.length === 0) throw new UserError("no lines follow it.");
  const { end, isSymbol, ...found } = await locate(edit, text, context);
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
  const kept = isRetyped ? await unseenAttributes(path, old, { start, end }, lines, context) : [];
  const notes = kept.map(({ text, owner }) => `Kept ${cutLine(text.replace(/\s+/g, " "), 60)} on ${owner}.`);
  const name = edit.place.split(/[.:#]/).at(-1) ?? "";
  const comment = { start: startWithComment(path, old, start, name, lines), end: start - 1 };
  const takesComment = comment.start < start && !isTaken(comment) && wasShown(path, old, comment, context);
  return { start: takesComment ? comment.start : start, end, lines: withAttributes(lines, kept), isSymbol, notes };
}

/** The attributes that the new lines leave out and that the model cannot have known of. */
async function unseenAttributes(path: string, old: string[], range: Lines, lines: string[], context: ToolContext) {
  const dropped = await droppedAttributes(path, old, range, lines);
  const unseen = dropped.filter((one) => !wasShown(path, old, one, context));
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

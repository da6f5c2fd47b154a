/**
 * Finds an edit's place in the file as it is now, by symbol or by number, and fits the new lines to what is around them:
 * their indentation, the blank lines at their end, and the comment above a symbol. `docs/edits.md` sums up the rules.
 */

import { UserError } from "../../base/user-error.ts";
import { cutLine } from "../../config/secrets.ts";
import { indentOf, movedTo } from "../../edit/indent.ts";
import { type Edit, type Patched, replaceLines } from "../../edit/patch.ts";
import { decode, joinLines, splitLines } from "../../files/text.ts";
import { droppedAttributes, withAttributes } from "../../syntax/attributes.ts";
import { isDataFile } from "../../syntax/data.ts";
import type { Lines } from "../../syntax/folds.ts";
import { languageOf } from "../../syntax/languages.ts";
import { rowsInStrings } from "../../syntax/literal.ts";
import { type Definition, holdsValue, outline } from "../../syntax/outline.ts";
import { parsesWith, type Spot, unwrap, wholeText } from "../wrappers/unwrap.ts";
import { findSymbol } from "./open.ts";
import { LinesNotSeen, type Seen } from "./seen.ts";

/** New lines for a range of a file. An insertion is the empty range before line `start`. */
export interface Placed extends Lines {
  lines: string[];
  isSymbol?: boolean;
  /** What the model is told that Loa did beyond what it asked for. */
  notes?: string[];
}

/** `others` are the edits of this file that are placed already. */
export async function placeEdit(edit: Edit, text: string, others: Placed[], seen: Seen): Promise<Placed> {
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
  if (!isSymbol) return { start, end, lines: inserts ? sent : await indentedAsLines(spot, sent) };
  if (inserts) {
    const lines = await indentedAsSibling(spot, sent, old[found.start - 1] ?? "");
    return { start, end, lines: lines[0] ? [...gapBelow(old, end), ...lines] : lines };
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
  throw new LinesNotSeen(
    `${unsure.owner} has a decorator or attribute that you were not shown. Retype it, if it stays.`,
    [range],
  );
}

/** Applies a file's edits from the bottom up, so that none moves the lines of those that are left. */
export async function applyAll(path: string, before: Uint8Array, placed: Placed[]): Promise<Patched> {
  let bytes = before;
  const sorted = placed.toSorted((a, b) => a.start - b.start || a.end - b.end);
  for (const [index, edit] of [...sorted.entries()].reverse()) {
    const { lines, ...range } = await spaced(path, splitLines(decode(bytes)), edit, sorted[index - 1]?.end ?? 0);
    const patched = replaceLines(bytes, range, lines);
    if ("error" in patched) return patched;
    bytes = patched.bytes;
  }
  return { bytes, count: 1 };
}

/** The lines that an edit replaces or follows. */
async function locate(edit: Edit, text: string, seen: Seen): Promise<Lines & { isSymbol?: true }> {
  const only = (line: number) => ({ start: line, end: line });
  if (edit.place === "end") return only(splitLines(text).length);
  if (edit.place === IMPORTS) return only(importsEnd(splitLines(text), await outline(edit.path, text)));
  if (!edit.range) return { ...(await bySymbol(edit, text, seen)), isSymbol: true };
  const lines = edit.inserts ? only(edit.range.end) : edit.range;
  // Line 0 is the top of the file, and the caller refuses a range that runs backwards.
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
    throw new LinesNotSeen(`"${place}" is defined ${all.length} times. Name its lines.`, all);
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

const firstOf = (lines: string[]) => lines.find((line) => line.trim()) ?? "";
const keyOf = (line: string) => /^\s*([^\s:]+):/.exec(line)?.[1];

/**
 * Restores the indentation that a small model leaves out: for one changed line, and for several if they retype a
 * definition or parse only with it. If the indentation is all that changed, the model meant to change it.
 */
async function indentedAsLines(spot: Spot, sent: string[]): Promise<string[]> {
  const old = splitLines(spot.replaced);
  const [replaced = "", first = ""] = [old[0], sent[0]];
  const indent = replaced.trim() && indentOf(replaced);
  if (!indent || !/^\S/.test(first)) return sent;
  const onlyMoves = sent.every((line, index) => line.trim() === old[index]?.trim());
  if (old.length === 1 && sent.length === 1) {
    const isSameKey = isDataFile(spot.path) && keyOf(first) !== undefined && keyOf(first) === keyOf(replaced);
    return !onlyMoves && (languageOf(spot.path) || isSameKey) ? movedTo(indent, sent) : sent;
  }
  if (!languageOf(spot.path)) return sent;
  const isRetyped = !onlyMoves && first === replaced.trimStart() && (await defines(spot, wholeText(spot), 1));
  return isRetyped || !(await parsesWith(spot, joinLines(sent))) ? aligned(spot, sent, indent) : sent;
}

/** Lines that replace a symbol are indented as the symbol was. */
async function indentedAsSymbol(spot: Spot, sent: string[]): Promise<string[]> {
  const [indent, first] = [indentOf(spot.replaced), firstOf(sent)];
  if (!first || indentOf(first) === indent || !languageOf(spot.path)) return sent;
  const lines = await aligned(spot, sent, indent);
  const isDeeper = indentOf(first).length > indent.length;
  if (isDeeper && !(await defines(spot, spot.above + joinLines(lines) + spot.below, lines.length)))
    throw new UserError("these lines look like its body alone. Give the whole definition.");
  return lines;
}

/** Lines that go between two members of a class are indented as those are. `member` is the first line of the upper one. */
async function indentedAsSibling(spot: Spot, sent: string[], member: string): Promise<string[]> {
  const indent = indentOf(member);
  const isBetween = indentOf(firstOf(splitLines(spot.below))) === indent;
  const isShort = indentOf(firstOf(sent)).length < indent.length;
  return isBetween && isShort && languageOf(spot.path) ? aligned(spot, sent, indent) : sent;
}

/** The lines at this indentation, if they parse there. It may be missing from all of them, or from the first alone. */
async function aligned(spot: Spot, sent: string[], indent: string): Promise<string[]> {
  const [first = "", ...rest] = sent;
  const isRestInPlace = /^\S/.test(first) && rest.every((line) => !line.trim() || line.startsWith(indent));
  const moved = await codeMovedTo(spot.path, indent, sent, splitLines(spot.replaced));
  for (const lines of [...(isRestInPlace ? [[indent + first, ...rest]] : []), moved])
    if (await parsesWith(spot, joinLines(lines))) return lines;
  return sent;
}

/** Indents code anew. Lines within its strings stay as they are, unless moving them makes them match the `old` code. */
export async function codeMovedTo(path: string, indent: string, code: string[], old: string[] = []): Promise<string[]> {
  const moved = movedTo(indent, code);
  const rows = await rowsInStrings(path, joinLines(code));
  const repeated = (lines: string[]) => rows.filter((row) => old.includes(lines[row] ?? "")).length;
  if (repeated(moved) > repeated(code)) return moved;
  return code.map((line, row) => (rows.includes(row) ? line : (moved[row] ?? line)));
}

/** Whether a definition of the file's `text` begins within so many lines from the spot. */
async function defines({ path, above }: Spot, text: string, lines: number): Promise<boolean> {
  const passed = splitLines(above).length;
  return (await outline(path, text)).some(({ start }) => passed < start && start <= passed + lines);
}

const isBlank = (line: string | undefined) => line?.trim() === "";

const blanksAtEnd = (lines: string[]) => lines.length - 1 - lines.findLastIndex((line) => !isBlank(line));
const blanksAtStart = (lines: string[]) => blanksAtEnd(lines.toReversed());

/** The edit with its blank lines put right. `taken` is the last line of the edit above, which must be left alone. */
async function spaced(path: string, file: string[], edit: Placed, taken: number): Promise<Placed> {
  const { start, end } = edit;
  const [above, replaced, below] = [file.slice(0, start - 1), file.slice(start - 1, end), file.slice(end)];
  const [sent, following] = [blanksAtEnd(edit.lines), blanksAtStart(below)];
  const body = edit.lines.slice(0, edit.lines.length - sent);
  if (body.length === 0) {
    const narrowsAGap = isBlank(replaced[0]) && isBlank(replaced.at(-1)) && sent > 0 && sent < replaced.length;
    if (start > end || narrowsAGap) return edit;
    // A symbol that is deleted takes one of its two gaps along.
    const isOutside = (line = "") => !line || indentOf(line).length < indentOf(replaced[0] ?? "").length;
    const gapAbove = Math.min(blanksAtEnd(above), start - 1 - taken);
    if (edit.isSymbol && gapAbove > 0 && isOutside(below[0])) return { start: start - gapAbove, end, lines: [] };
    if (edit.isSymbol && !isBlank(above.at(-1)) && isOutside(above.at(-1)))
      return { start, end: end + following, lines: [] };
    if (replaced.every(isBlank)) return { start, end, lines: [] };
  }
  let gap = body.length === 0 || following === below.length ? 0 : Math.max(0, sent - following);
  const wasApart = following < below.length ? blanksAtEnd(file.slice(0, end)) : 0;
  if (gap < wasApart && (await endsADefinition(path, [...above, ...body], below))) gap = wasApart;
  return { start, end, lines: [...body, ...Array<string>(gap).fill("")] };
}

async function endsADefinition(path: string, above: string[], below: string[]): Promise<boolean> {
  const definitions = await outline(path, joinLines([...above, ...below]));
  return definitions.some((one) => one.end === above.length && !holdsValue(one));
}

/** The blank lines that this file keeps after the definition that ends at line `end`. */
function gapBelow(lines: string[], end: number): string[] {
  const blanks = lines.slice(end).findIndex((line) => !isBlank(line));
  return Array<string>(Math.min(2, Math.max(1, blanks))).fill("");
}

const COMMENT = /^\s*(\/\/|\/\*|\*( |\/|$)|#( |$)|--( |-|$))/;

/**
 * The first line of the comment that goes with the symbol at line `start`, when `sent` takes its place: one that `sent`
 * retypes, or the symbol's documentation if `sent` has its own or is empty. It is `start` if there is none.
 */
function startWithComment(path: string, file: string[], start: number, name: string, sent: string[]): number {
  const first = sent.find((line) => line.trim())?.trim();
  if (!languageOf(path) || (first && !COMMENT.test(first))) return start;
  const above = file.slice(0, start - 1);
  const comment = above.slice(above.findLastIndex((line) => !COMMENT.test(line)) + 1).map((line) => line.trim());
  // Go marks documentation by nothing but the name as its first word.
  const opensDoc = (line: string) => /^(\/\*\*|\/\/\/ (?!<reference))/.test(line) || line.startsWith(`// ${name} `);
  const opening = first && !opensDoc(first) ? (line: string) => line === first : opensDoc;
  // Of several block comments, only the last is the symbol's.
  const at = Math.max(
    comment.findIndex(opening),
    comment.findLastIndex((line) => line.startsWith("/*") && opening(line)),
  );
  return at < 0 ? start : start - comment.length + at;
}

/** The place of a new import in an edit. Loa writes it instead of a line number, which would be read as the model's. */
export const IMPORTS = "(imports)";

export const IMPORT =
  /^(import|from \S+ import|use|using|require(_relative)?|#\s*include)\b|^(const|let|var) .*= require\(/;
export const REMARK = /^\s*(#(?!\s*(include|define|if|else|endif))|\/\/|\/\*|\*[ /]|\*$|@\w)/;

/** The line after which an import goes: the last one-line import, or else what precedes the first definition. */
function importsEnd(lines: string[], definitions: Definition[]): number {
  const head = lines.slice(0, (definitions[0]?.start ?? 1) - 1);
  const last = head.findLastIndex((line) => IMPORT.test(line) && !/[({,\\]\s*$/.test(line));
  return (
    (last >= 0 ? last : head.findLastIndex((line) => line.startsWith("#!") || (line.trim() && !REMARK.test(line)))) + 1
  );
}

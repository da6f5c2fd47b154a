/**
 * Fits new lines to the file around them: the indentation that a small model leaves out, the blank lines at their end,
 * and the comment above a symbol, which must neither be doubled nor outlive it. `docs/edits.md` states the rules.
 */
import { UserError } from "../../base/user-error.ts";
import { indentOf, movedTo } from "../../edit/indent.ts";
import { joinLines, splitLines } from "../../files/text.ts";
import { isDataFile } from "../../syntax/data.ts";
import type { Lines } from "../../syntax/folds.ts";
import { languageOf } from "../../syntax/languages.ts";
import { rowsInStrings } from "../../syntax/literal.ts";
import { holdsValue, outline } from "../../syntax/outline.ts";
import { parsesWith, type Spot, textOf } from "../wrappers/unwrap.ts";

const firstOf = (lines: string[]) => lines.find((line) => line.trim()) ?? "";
const keyOf = (line: string) => /^\s*([^\s:]+):/.exec(line)?.[1];

/**
 * Lines that replace others. Their indentation is put back for one changed line, and for several if they retype a
 * definition or parse only with it. Lines that differ in nothing else are meant to move.
 */
export async function indentedAsLines(spot: Spot, sent: string[]): Promise<string[]> {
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
  const isRetyped = !onlyMoves && first === replaced.trimStart() && (await defines(spot, textOf(spot), 1));
  return isRetyped || !(await parsesWith(spot, joinLines(sent))) ? aligned(spot, sent, indent) : sent;
}

/** What replaces a symbol stands as deep as that did. */
export async function indentedAsSymbol(spot: Spot, sent: string[]): Promise<string[]> {
  const [indent, first] = [indentOf(spot.replaced), firstOf(sent)];
  if (!first || indentOf(first) === indent || !languageOf(spot.path)) return sent;
  const lines = await aligned(spot, sent, indent);
  const isDeeper = indentOf(first).length > indent.length;
  if (isDeeper && !(await defines(spot, spot.above + joinLines(lines) + spot.below, lines.length)))
    throw new UserError("these lines look like its body alone. Give the whole definition.");
  return lines;
}

/** What follows a member, whose first line is `member`, is a member too if more of them come below it. */
export async function indentedAsSibling(spot: Spot, sent: string[], member: string): Promise<string[]> {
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

/** Code at another indentation. The lines of its strings stay, unless only moving them gives lines of the `old` code. */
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

/** New lines for a range of a file. An insertion is the empty range before line `start`. */
export interface Placed extends Lines {
  lines: string[];
  isSymbol?: boolean;
}

const isBlank = (line: string | undefined) => line?.trim() === "";

function blanksAtEnd(lines: string[]): number {
  return lines.length - 1 - lines.findLastIndex((line) => !isBlank(line));
}

function blanksAtStart(lines: string[]): number {
  const first = lines.findIndex((line) => !isBlank(line));
  return first < 0 ? lines.length : first;
}

/** The edit with its blank lines put right. `taken` is the last line of the edit above, which must be left alone. */
export async function spaced(path: string, file: string[], edit: Placed, taken: number): Promise<Placed> {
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
  const wasApart = following === 0 && below.length > 0 ? blanksAtEnd(file.slice(0, end)) : 0;
  if (gap < wasApart && (await endsADefinition(path, [...above, ...body], below))) gap = wasApart;
  return { start, end, lines: [...body, ...Array<string>(gap).fill("")] };
}

async function endsADefinition(path: string, above: string[], below: string[]): Promise<boolean> {
  const definitions = await outline(path, `${[...above, ...below].join("\n")}\n`);
  return definitions.some((one) => one.end === above.length && !holdsValue(one));
}

/** The blank lines that this file keeps after the definition that ends at line `end`. */
export function gapBelow(lines: string[], end: number): string[] {
  const blanks = lines.slice(end).findIndex((line) => !isBlank(line));
  return Array<string>(Math.min(2, Math.max(1, blanks))).fill("");
}

const COMMENT = /^\s*(\/\/|\/\*|\*( |\/|$)|#( |$)|--( |-|$))/;

/**
 * The first line of the comment that goes with the symbol at line `start`, when `sent` takes its place: one that `sent`
 * retypes, or the symbol's documentation if `sent` has its own or is empty. It is `start` if there is none.
 */
export function startWithComment(path: string, file: string[], start: number, name: string, sent: string[]): number {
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

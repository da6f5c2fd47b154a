/** A small model leaves out the indentation of new lines, which in Python or YAML moves them to another block. */
import { UserError } from "../../config/user-error.ts";
import { isDataFile } from "../../syntax/data.ts";
import { languageOf } from "../../syntax/languages.ts";
import { rowsInStrings } from "../../syntax/literal.ts";
import { outline } from "../../syntax/outline.ts";
import { indentOf, movedTo } from "../../workspace/patch/indent.ts";
import { joinLines, splitLines } from "../../workspace/text.ts";
import { parsesWith, type Spot, textOf } from "../wrappers/spot.ts";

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

/** The rule for blank lines at the end of an edit by line or symbol. `docs/edits.md` states it. */
import type { Lines } from "../../syntax/folds.ts";
import { holdsValue, outline } from "../../syntax/outline.ts";
import { indentOf } from "../../workspace/patch/indent.ts";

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

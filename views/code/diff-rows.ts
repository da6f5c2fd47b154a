/** A file's diff as rows: changed lines with their context, and a gap for each stretch that is folded away. */
import { type FileDiff, hunksOf } from "../../src/files/diff.ts";
import { capLine, splitLines } from "../../src/files/text.ts";
import { type CodeSpan, highlight, markRanges } from "./highlight.ts";

export interface DiffLine {
  sign: " " | "-" | "+";
  old?: number;
  new?: number;
  text: string;
  /** How a changed line ends, if that is not with LF and the changed lines do not all end alike. */
  ending?: string;
}

/** `gap` is the old number of the first line that it hides. */
export type DiffRow = DiffLine | { gap: number; hidden: number };

const MAX_LINE_CHARS = 2000;
/** Two lines that share less than this are different lines, and marking their words would be noise. */
const LEAST_SHARED = 0.4;

export function diffRows({ before, after }: FileDiff, opened: number[] = []): DiffRow[] {
  const oldLines = splitLines(before ?? "");
  const rows: DiffRow[] = [];
  const next = { old: 1, new: 1 };
  const add = (sign: DiffLine["sign"], text: string) =>
    rows.push({ sign, text, old: sign === "+" ? undefined : next.old++, new: sign === "-" ? undefined : next.new++ });
  const passTo = (line: number) => {
    const hidden = line - next.old;
    if (opened.includes(next.old) || hidden <= 1) {
      for (const text of oldLines.slice(next.old - 1, line - 1)) add(" ", text);
    } else {
      rows.push({ gap: next.old, hidden });
      Object.assign(next, { old: line, new: next.new + hidden });
    }
  };
  for (const hunk of hunksOf(before ?? "", after ?? "")) {
    passTo(hunk.oldStart);
    for (const line of hunk.lines) add(line[0] as DiffLine["sign"], line.slice(1));
  }
  passTo(oldLines.length + 1);
  markEndings(rows, before ?? "", after ?? "");
  return rows;
}

/** Without a mark, two lines that differ only in their endings would look equal. */
function markEndings(rows: DiffRow[], before: string, after: string): void {
  const endingsIn = (text: string) => text.match(/\r?\n/g) ?? [];
  const [old, now] = [endingsIn(before), endingsIn(after)];
  const changed = rows.flatMap((row) => ("sign" in row && row.sign !== " " ? row : []));
  const byEnding = Map.groupBy(changed, (line) => (line.old ? old[line.old - 1] : now[(line.new ?? 0) - 1]));
  if (byEnding.size < 2) return;
  for (const line of byEnding.get("\r\n") ?? []) line.ending = "CRLF";
  for (const line of byEnding.get(undefined) ?? []) line.ending = "no line ending";
}

/** Highlighting and word marks, which are slow, for only the rows that are shown. */
export function spansOf(path: string, rows: DiffRow[]): Map<DiffLine, CodeSpan[]> {
  const spans = new Map<DiffLine, CodeSpan[]>();
  const textOf = (line: DiffLine) => capLine(line.text, MAX_LINE_CHARS);
  for (const stretch of stretches(rows, (row) => "sign" in row)) {
    for (const other of ["+", "-"]) {
      const side = stretch.filter(({ sign }) => sign !== other);
      const highlighted = highlight(path, side.map(textOf));
      for (const [index, line] of side.entries()) spans.set(line, highlighted[index] ?? []);
    }
  }
  for (const changed of stretches(rows, (row) => "sign" in row && row.sign !== " ")) {
    const { "-": removed = [], "+": added = [] } = Object.groupBy(changed, ({ sign }) => sign);
    const slack = Math.min(3, Math.abs(removed.length - added.length));
    let free = 0;
    for (const [index, old] of removed.entries()) {
      for (let at = Math.max(free, index - slack); at <= index + slack; at++) {
        const line = added[at];
        const words = line && changedWords(textOf(old), textOf(line));
        if (!words) continue;
        spans.set(old, markRanges(spans.get(old) ?? [], words.removed));
        spans.set(line, markRanges(spans.get(line) ?? [], words.added));
        free = at + 1;
        break;
      }
    }
  }
  return spans;
}

function stretches(rows: DiffRow[], belongs: (row: DiffRow) => boolean): DiffLine[][] {
  const all: DiffLine[][] = [[]];
  for (const row of rows) {
    if (belongs(row)) all.at(-1)?.push(row as DiffLine);
    else all.push([]);
  }
  return all.filter(({ length }) => length > 0);
}

function changedWords(before: string, after: string) {
  const ranges = { removed: [] as [number, number][], added: [] as [number, number][] };
  let [old, now, shared] = [0, 0, 0];
  for (const { value, added, removed } of Bun.diff.words(before, after)) {
    if (removed) ranges.removed.push([old, old + value.length]);
    else if (added) ranges.added.push([now, now + value.length]);
    else shared += value.trim().length;
    if (!added) old += value.length;
    if (!removed) now += value.length;
  }
  return shared >= LEAST_SHARED * Math.max(before.trim().length, after.trim().length) ? ranges : undefined;
}

import { joinLines, splitLines } from "./text.ts";

/** One changed file. `null` on a side means that the file did not exist there. */
export interface FileDiff {
  path: string;
  before: string | null;
  after: string | null;
  binary?: boolean;
}

/** Starts are 1-based. A side with no lines starts at the line that follows the gap. */
export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  /** Each starts with " ", "-" or "+", and has no line ending. */
  lines: string[];
}

export function hunksOf(before: string, after: string, context = 3): Hunk[] {
  return Bun.diff.hunks(before, after, { context }).map((hunk) => ({
    ...hunk,
    lines: hunk.lines.filter((line) => !line.startsWith("\\")).map((line) => line.replace(/\r$/, "")),
  }));
}

export function countLines(before: string, after: string): { added: number; removed: number } {
  const count = { added: 0, removed: 0 };
  for (const hunk of Bun.diff.hunks(before, after, { context: 0 })) {
    count.added += hunk.newLines;
    count.removed += hunk.oldLines;
  }
  return count;
}

/** A patch that `git apply` accepts, line endings included. Empty when no line differs. */
export function unifiedDiff(path: string, before: string | null, after: string | null, context = 3): string {
  const hunks = Bun.diff.hunks(before ?? "", after ?? "", { context });
  if (hunks.length === 0) return "";
  const range = (start: number, length: number) => `${length === 0 ? start - 1 : start},${length}`;
  return [
    `--- ${before === null ? "/dev/null" : `a/${path}`}`,
    `+++ ${after === null ? "/dev/null" : `b/${path}`}`,
    ...hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]),
    "",
  ].join("\n");
}

/**
 * Where lines `start` to `end` (1-based, inclusive) of `before` are in `after`.
 * Undefined if one of them changed, if something was put between them, or if equal lines nearby make their place unclear.
 */
export function followLines(
  before: string,
  after: string,
  start: number,
  end: number,
): { start: number; end: number } | undefined {
  const [old, now] = [splitLines(before), splitLines(after)];
  const down = shiftOf(old, now, start, end);
  const up = shiftOf(old.toReversed(), now.toReversed(), old.length + 1 - end, old.length + 1 - start);
  const agree = down !== undefined && up !== undefined && down + up === now.length - old.length;
  return agree ? { start: start + down, end: end + down } : undefined;
}

function shiftOf(before: string[], after: string[], start: number, end: number): number | undefined {
  let shift = 0;
  for (const hunk of Bun.diff.hunks(joinLines(before), joinLines(after), { context: 0 })) {
    if (hunk.oldStart > end) break;
    if (hunk.oldStart + hunk.oldLines > start) return undefined;
    shift += hunk.newLines - hunk.oldLines;
  }
  return shift;
}

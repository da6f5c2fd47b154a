/** The parts of a file that seldom matter to an edit, known by their look in any language. A long listing leaves them out. */
import type { Definition } from "./outline.ts";

export interface Lines {
  start: number;
  end: number;
}

export interface Fold extends Lines {
  label: "licence" | "rest of comment" | "tests" | typeof MORE_ROWS;
}

type Defined = Pick<Definition, "name" | "start" | "end">;

/** A shorter listing is what was asked for, and is shown as it is. */
export const LONG_LISTING = 60;
/** A smaller fold saves too little to be worth making the model wonder what it hides. */
const LEAST = { lines: 3, chars: 160 };
const LEAST_ROWS_CHARS = 600;
/** A shorter run of line comments explains the code below it, and is never folded. */
const LONG_REMARK = 10;
const LONGEST_COMMENT = 200;
const EXAMPLE_LINES = 16;

const LINE_COMMENT = /^\s*(\/\/|--\s|#([#!]*$|#|!\/| (?!\s*(include|if|define|pragma|else|endif)\b)))/;
const LICENCE = /copyright|licensed under|spdx-license|permission (is hereby granted|to use)|all rights reserved/i;
const LITERAL = String.raw`(-?\d[\w.]*|[bru]?"[^"]*"|[bru]?'[^']*')`;
const ROW = new RegExp(
  String.raw`^\s*([[({]?\s*${LITERAL}\s*([,:]|$|#|//)|[\w. ]{1,80}(=>|[=:])\s*${LITERAL}|#define )`,
);

export const MORE_ROWS = "more such rows";

/** The folds are in order and do not overlap. With `keepTests`, for a file of tests, only comments and data are folded. */
export function foldsOf(lines: string[], definitions: Defined[], { keepTests = false } = {}): Fold[] {
  const folds: Fold[] = [];
  const found = [...(keepTests ? [] : tests(definitions)), ...comments(lines, definitions), ...tables(lines)];
  for (const fold of found.sort((a, b) => a.start - b.start)) {
    const isWorthIt = fold.end - fold.start + 1 >= LEAST.lines && charsOf(lines, fold) >= LEAST.chars;
    if (isWorthIt && fold.start > (folds.at(-1)?.end ?? 0)) folds.push(fold);
  }
  return folds;
}

/** A range as a listing gives it: lines to show, and between them the folds. Whoever asks for a fold alone gets its lines. */
export function withFolds({ start, end }: Lines, folds: Fold[]): (Lines | Fold)[] {
  const parts: (Lines | Fold)[] = [];
  let next = start;
  for (const fold of end - start < LONG_LISTING ? [] : folds) {
    const inside = { ...fold, start: Math.max(start, fold.start), end: Math.min(end, fold.end) };
    if (inside.end - inside.start + 1 < LEAST.lines) continue;
    if (inside.end - inside.start > 0.9 * (end - start)) return [{ start, end }];
    if (next < inside.start) parts.push({ start: next, end: inside.start - 1 });
    parts.push(inside);
    next = inside.end + 1;
  }
  return next <= end ? [...parts, { start: next, end }] : parts;
}

const charsOf = (lines: string[], { start, end }: Lines) => lines.slice(start - 1, end).join("\n").length;

/** All of a licence, and of any other long comment what follows its first words. */
function comments(lines: string[], definitions: Defined[]): Fold[] {
  const starts = new Set(definitions.map(({ start }) => start));
  const folds: Fold[] = [];
  for (let start = 1; start <= lines.length; start++) {
    const end = commentEnd(lines, start);
    if (end === undefined) continue;
    const comment = lines.slice(start - 1, end);
    // If a definition starts inside it, it only looked like a comment.
    if (comment.some((_, index) => starts.has(start + index))) continue;
    const isRemark = LINE_COMMENT.test(comment[0] ?? "");
    const firstWords = start + comment.findIndex((line) => /\p{L}/u.test(line));
    if (start < 5 && LICENCE.test(comment.join("\n"))) folds.push({ start, end, label: "licence" });
    else if (!isRemark) folds.push({ start: Math.max(start, firstWords) + 1, end, label: "rest of comment" });
    else if (comment.length >= LONG_REMARK) folds.push({ start: start + 2, end, label: "rest of comment" });
    start = end;
  }
  return folds;
}

/** The last line of the comment or docstring that opens at line `start`, if one does. */
function commentEnd(lines: string[], start: number): number | undefined {
  const lastBefore = (isPast: (line: string) => boolean) => {
    let end = start;
    while (end < Math.min(lines.length, start + LONGEST_COMMENT) && !isPast(lines[end] ?? "")) end++;
    return end;
  };
  const first = lines[start - 1] ?? "";
  if (LINE_COMMENT.test(first)) return lastBefore((line) => !LINE_COMMENT.test(line));
  const [, opener, rest = ""] = /^\s*(\/\*|[ru]?""")(.*)/.exec(first) ?? [];
  if (!opener) return undefined;
  const closer = opener === "/*" ? "*/" : '"""';
  if (rest.includes(closer)) return start;
  // Anywhere but below a `def`, a `class` or the top of the file, quotes may as well close a string.
  const above = lines.slice(Math.max(0, start - 31), start - 1).findLast((line) => /^\s*[^\s#]/.test(line));
  if (opener !== "/*" && above !== undefined && !/(^\s*(def|class|async def) .*|\)( *->.*)?):\s*(#.*)?$/.test(above))
    return undefined;
  const end = lastBefore((line) => line.includes(closer)) + 1;
  return lines[end - 1]?.includes(closer) ? end : start;
}

/** The middle of each long run of constants or of data. Its ends show what it is, and where to add to it. */
function tables(lines: string[]): Fold[] {
  const runs: number[][] = [[]];
  for (const [index, line] of lines.entries()) {
    if (ROW.test(line.slice(0, 400))) runs.at(-1)?.push(index + 1);
    else if (line.trim() && !LINE_COMMENT.test(line) && runs.at(-1)?.length) runs.push([]);
  }
  return runs
    .filter((rows) => rows.length > 3)
    .map((rows): Fold => ({ start: (rows[1] ?? 0) + 1, end: (rows.at(-1) ?? 0) - 1, label: MORE_ROWS }))
    .filter((fold) => charsOf(lines, fold) >= LEAST_ROWS_CHARS);
}

/** The tests that end a source file, but for a short last one as an example. */
function tests(definitions: Defined[]): Fold[] {
  const outermost: Defined[] = [];
  for (const one of definitions) if (one.start > (outermost.at(-1)?.end ?? 0)) outermost.push(one);
  const cases = definitions.filter(({ name }) => name.startsWith("test_"));
  const isTest = ({ name, start, end }: Defined) =>
    /^(test_|tests$)/.test(name) ||
    (name.startsWith("Test") && cases.some((one) => start < one.start && one.end <= end));
  const first = outermost.findIndex(isTest);
  const [head, last] = [outermost[first], outermost.at(-1)];
  if (first < 1 || !head || !last || !isTest(last)) return [];
  const tail = outermost.slice(first);
  if (tail.filter(isTest).length * 2 < tail.length) return [];
  const end = last.end - last.start < EXAMPLE_LINES ? last.start - 1 : last.end;
  return [{ start: head.start, end, label: "tests" }];
}

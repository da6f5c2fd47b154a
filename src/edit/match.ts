/** Finds an edit's old text in a file, forgiving its formatting, and says what is nearest to it if it is not there. */

import { hunksOf } from "../files/diff.ts";
import { capLine, lineStarts, splitLines } from "../files/text.ts";
import type { Splice } from "../files/types.ts";
import { indentOf, reindenter } from "./indent.ts";

/** A place where the old text was found, and the new text as it should be written there. */
export interface TextMatch extends Splice {
  line: number;
}

/** Counted from 0. */
interface Point {
  row: number;
  column: number;
}

interface Span {
  from: Point;
  to: Point;
}

/**
 * Looks for `old` exactly, then with any kind of quotes, then with any indentation, and returns the first matches found.
 * Both texts have LF endings. A second match is returned even if it overlaps the first, since the place is then ambiguous.
 */
export function findMatches(text: string, old: string, replacement: string): TextMatch[] {
  if (old === "") return [];
  const lines = text.split(/\r?\n/);
  const starts = lineStarts(text);
  const offset = ({ row, column }: Point) => (starts[row] ?? text.length) + column;
  const place = ({ from, to }: Span) => ({ line: from.row + 1, start: offset(from), end: offset(to) });

  const exact = occurrences(lines, old).map(place);
  const exactMatches = exact.map((found) => ({ ...found, text: replacement }));
  // Text that is found only by starting in the middle of an indentation was sent with too little of it.
  const [only, second] = exact;
  const lead = only && !second ? text.slice(starts[only.line - 1], only.start) : "";
  const isShort = /^[ \t]+$/.test(lead) && indentOf(old) && !isIndentedFor(lead + indentOf(old), replacement);
  if (only && !isShort) return exactMatches;

  const straight = lines.map(straightQuotes);
  const fileUsesTabs = /^\t/m.test(text) && !/^ {2}/m.test(text);
  const adapted = (spans: Span[], adapt: (actual: string[], span: Span) => string | undefined) =>
    spans.flatMap((span) => {
      const found = place(span);
      const written = adapt(text.slice(found.start, found.end).split(/\r?\n/), span);
      return written === undefined ? [] : [{ ...found, text: written }];
    });
  const loose = () =>
    adapted(looseSpans(straight, straightQuotes(old)), (actual, span) =>
      reindented(old, replacement, actual, span.from.column > 0, fileUsesTabs),
    );

  if (only) {
    const shifted = loose().filter((match) => match.line === only.line);
    return shifted.length === 1 ? shifted : exactMatches;
  }
  const requoted = adapted(occurrences(straight, straightQuotes(old)), (actual) => merged(old, replacement, actual));
  return requoted.length > 0 ? requoted : loose();
}

/** Whether a replacement's later lines are written for a first line with this indentation, so that they must not move. */
function isIndentedFor(indent: string, replacement: string): boolean {
  const [first = "", second] = replacement.split("\n").filter((line) => line.trim());
  const opensBlock = /[:{([,]\s*$/.test(first);
  return second !== undefined && indentOf(second).length >= indent.length + Number(opensBlock);
}

/** Replaces curly quotes. The text keeps its length, so offsets into it stay valid. */
export function straightQuotes(text: string): string {
  return text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

function occurrences(lines: string[], needle: string): Span[] {
  const text = lines.join("\n");
  const offsets: number[] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) offsets.push(at);
  const overlapping = offsets.length === 1 ? text.indexOf(needle, (offsets[0] ?? 0) + 1) : -1;
  if (overlapping >= 0) offsets.push(overlapping);

  const starts = lineStarts(text);
  const height = lineStarts(needle).length - 1;
  let row = 0;
  return offsets.map((at) => {
    while ((starts[row + 1] ?? Infinity) <= at) row++;
    return {
      from: { row, column: at - (starts[row] ?? 0) },
      to: { row: row + height, column: at + needle.length - (starts[row + height] ?? 0) },
    };
  });
}

/** Where `old` is when the space around each line is overlooked. Several lines may start or end within a line, but not within a word. */
function looseSpans(lines: string[], old: string): Span[] {
  if (!old.trim()) return [];
  const keys = [...lines, ""].map((line) => line.trim());
  const wanted = old.split("\n").map((line) => line.trim());
  const withinWord = ({ row, column }: Point) =>
    column > 0 && /^[\p{L}\p{N}_$]{2}$/u.test(keys[row]?.slice(column - 1, column + 1) ?? "");
  const inLine = ({ row, column }: Point): Point => {
    const line = lines[row] ?? "";
    return { row, column: column === keys[row]?.length ? line.length : line.length - line.trimStart().length + column };
  };
  return occurrences(keys, wanted.join("\n")).flatMap(({ from, to }) => {
    const startsLate = from.column > 0;
    const endsEarly = to.column !== keys[to.row]?.length;
    if (wanted.length === 1 && (startsLate || endsEarly)) return [];
    if ((startsLate && indentOf(old)) || withinWord(from) || withinWord(to)) return [];
    return [{ from: startsLate ? inLine(from) : from, to: to.column > 0 ? inLine(to) : to }];
  });
}

function reindented(old: string, replacement: string, actual: string[], startsLate: boolean, fileUsesTabs: boolean) {
  const sent = old.split("\n");
  const added = replacement.split("\n");
  const whole = startsLate ? undefined : reindenter(sent, actual, added, fileUsesTabs);
  if (whole) return merged(old, replacement, actual, whole);
  if (indentOf(old)) return undefined;
  // A quotation often starts at its first word, and only the later lines carry their indentation.
  const rest = reindenter(sent.slice(1), actual.slice(1), added.slice(1), fileUsesTabs);
  const lead = indentOf(actual[0] ?? "");
  if (!rest || !(startsLate || lead)) return undefined;
  return merged(old, replacement, actual, (line, row) => (row > 0 ? rest(line) : line && lead + line));
}

/** The replacement, in which whatever the model only repeated is as the file has it. */
function merged(old: string, replacement: string, actual: string[], indent = (line: string, _row: number) => line) {
  const hasCurly = (text: string) => straightQuotes(text) !== text;
  const requote = hasCurly(old) && !actual.some(hasCurly) ? straightQuotes : (line: string) => line;
  const [sent, fresh] = [old.split("\n"), replacement.split("\n")];
  const lines: string[] = [];
  let row = 0;
  for (const { oldStart, oldLines, newStart, newLines } of hunksOf(`${old}\n`, `${replacement}\n`, 0)) {
    for (; row < oldStart - 1; row++) lines.push(actual[row] ?? "");
    const added = fresh.slice(newStart - 1, newStart - 1 + newLines);
    const spelt = asTheFileSpells(sent.slice(row, row + oldLines), actual.slice(row, row + oldLines), added);
    for (const [index, line] of added.entries()) {
      const moved = line.trim() ? actual[sent.indexOf(line)] : undefined;
      const written = moved === undefined ? (spelt[index] ?? "") : indentOf(line) + moved.trimStart();
      lines.push(indent(requote(written), lines.length));
    }
    row += oldLines;
  }
  return [...lines, ...actual.slice(row)].join("\n");
}

/** A line's words and signs, without its indentation. The last is the space at its end, with a line break. */
const tokensOf = (line: string): string[] => [
  ...(line.trim().match(/[\p{L}\p{N}]+|./gsu) ?? []),
  `${line.slice(line.trimEnd().length)}\n`,
];

/** The lines `added` in place of `sent`, with the quotes and the trailing space of `actual` where they did not change. */
function asTheFileSpells(sent: string[], actual: string[], added: string[]): string[] {
  const [from, real, to] = [sent.flatMap(tokensOf), actual.flatMap(tokensOf), added.flatMap(tokensOf)];
  if (from.length !== real.length || Bun.deepEquals(from, real)) return added;
  const listed = (tokens: string[]) => tokens.map((token) => `${JSON.stringify(token)}\n`).join("");
  let [text, at] = ["", 0];
  for (const { oldStart, oldLines, newStart, newLines } of hunksOf(listed(from), listed(to), 0)) {
    text += real.slice(at, oldStart - 1).join("") + to.slice(newStart - 1, newStart - 1 + newLines).join("");
    at = oldStart - 1 + oldLines;
  }
  const bodies = (text + real.slice(at).join("")).split("\n");
  return added.map((line, index) => (line.trim() ? line.slice(0, line.search(/\S/)) + bodies[index] : line));
}

const SHOWN_LINES = 12;
/** A line found more often than this, such as `}`, says nothing about the place. */
const COMMON = 20;
const LEAST_SHARE = 0.25;

/** Says that `old` is not in `text`, and quotes the lines that the model most likely meant. */
export function explainMiss(text: string, old: string): { error: string; lines?: number[] } {
  const lines = splitLines(text);
  const sent = splitLines(old);
  const keys = lines.map(keyOf);
  const wanted = sent.map(keyOf);
  const top = alignByLines(keys, wanted) ?? alignByWords(keys, wanted);
  if (top === undefined)
    return { error: "the old text is not in it, nor anything like it. Read the file and copy the text from it." };

  const wrong = wanted.findIndex((key, i) => key !== keys[top + i]);
  const misindented = sent.findIndex((line, i) => line.trim() && indentOf(line) !== indentOf(lines[top + i] ?? ""));
  const focus = Math.max(0, wrong >= 0 ? wrong : misindented);
  const first = Math.max(0, top + (sent.length > SHOWN_LINES ? Math.max(0, focus - 2) : 0));
  const shown = lines.slice(first, Math.min(first + SHOWN_LINES, Math.max(first, top + sent.length) + 1));
  const cause =
    wrong < 0 && misindented >= 0
      ? `the old text is indented differently: line ${top + focus + 1} has ${describe(lines[top + focus])}, you sent ${describe(sent[focus])}`
      : "the old text is not in it";
  const listing = shown.map((line, i) => `${first + i + 1}|${capLine(line, 240)}`).join("\n");
  return { error: `${cause}. Copy it from the nearest lines:\n${listing}`, lines: shown.map((_, i) => first + i + 1) };
}

function keyOf(line: string): string {
  return straightQuotes(line.trim());
}

function describe(line = ""): string {
  const indent = indentOf(line);
  const tabs = indent.replaceAll(" ", "").length;
  const count = (n: number, noun: string) => (n ? [`${n} ${noun}${n > 1 ? "s" : ""}`] : []);
  return [...count(tabs, "tab"), ...count(indent.length - tabs, "space")].join(" and ") || "no indentation";
}

/** Each line that is in the file votes for the row where the quotation would then start; rare and long lines count most. */
function alignByLines(keys: string[], wanted: string[]): number | undefined {
  const rowsOf = Map.groupBy(keys.keys(), (row) => keys[row]);
  const votes = new Map<number, number>();
  for (const [i, key] of wanted.entries()) {
    const rows = rowsOf.get(key) ?? [];
    if (rows.length > COMMON || !/[\p{L}\p{N}]/u.test(key)) continue;
    for (const row of rows) votes.set(row - i, (votes.get(row - i) ?? 0) + key.length / rows.length);
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Places the quotation's longest line on the line that shares most of its words. */
function alignByWords(keys: string[], wanted: string[]): number | undefined {
  const wordsOf = (line: string) => new Set(line.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const longest = wanted.reduce((a, b) => (b.length > a.length ? b : a), "");
  const target = wordsOf(longest);
  const shareOf = (words: Set<string>) => words.intersection(target).size / (words.union(target).size || 1);
  const shares = keys.map((key) => shareOf(wordsOf(key)));
  const best = shares.reduce((most, share) => Math.max(most, share), LEAST_SHARE);
  return best > LEAST_SHARE ? shares.indexOf(best) - wanted.indexOf(longest) : undefined;
}

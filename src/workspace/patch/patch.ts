import { decode, splitLines } from "../text.ts";
import { findMatches, type Match } from "./match.ts";
import { explainMiss } from "./miss.ts";
import { applySplices, lineStarts, type Patched, withLf } from "./splice.ts";

export { elision } from "./elision.ts";
export { applySplices, type Patched, type Splice } from "./splice.ts";

/** How a listing numbers its lines: `12|text`. */
const LINE_NUMBER = /^ *\d+\|/;

/** Replaces the one place where `old` is, or with `all` every place. Forgives formatting, never a different word. */
export function replaceText(bytes: Uint8Array, old: string, replacement: string, { all = false } = {}): Patched {
  const text = decode(bytes);
  let [from, to] = [asSent(old), asSent(replacement)];
  if (from === "") {
    if (text === "") return replaceWhole(bytes, to);
    return { error: "the old text is empty. Quote the text to replace, or a line next to the new text." };
  }
  if (from === to) return { error: "the old and the new text are the same. Send the changed text as the new one." };

  let matches = findMatches(text, from, to);
  if (matches.length === 0 && isListing(from) && withoutNumbers(from).trim()) {
    [from, to] = [withoutNumbers(from), withoutNumbers(to)];
    if (from === to) return replaceText(bytes, from, to);
    matches = findMatches(text, from, to);
  }
  if (matches.length === 0) return { error: explainMiss(text, from) };
  if (matches.length > 1 && !all) return { error: explainSeveral(matches) };
  const apart = matches.filter((match, i) => match.start >= (matches[i - 1]?.end ?? 0));
  return applySplices(bytes, apart);
}

/** Replaces lines `start` to `end` (1-based, inclusive). An empty replacement deletes them. */
export function replaceLines(bytes: Uint8Array, start: number, end: number, replacement: string): Patched {
  const text = decode(bytes);
  const lines = splitLines(text);
  if (!isWithin(start, 1, end) || !isWithin(end, start, lines.length)) {
    return { error: `it has ${lines.length} lines, so ${start}-${end} is no range of it. Name lines that exist.` };
  }
  const starts = lineStarts(text);
  const pasted = replacement.trimStart().startsWith(`${start}|`) && !LINE_NUMBER.test(lines[start - 1] ?? "");
  const body = asSent(pasted ? withoutNumbers(replacement) : replacement);
  const ending = body !== "" && end < starts.length ? "\n" : "";
  return applySplices(bytes, [
    { start: starts[start - 1] ?? 0, end: starts[end] ?? text.length, text: body.replace(/\n$/, "") + ending },
  ]);
}

/** Inserts whole lines after `line`; 0 puts them at the top. */
export function insertAfterLine(bytes: Uint8Array, line: number, added: string): Patched {
  const text = decode(bytes);
  const count = splitLines(text).length;
  if (!isWithin(line, 0, count)) return { error: `it has ${count} lines. Name a line from 0 to ${count}.` };
  const body = asSent(added).replace(/\n$/, "");
  const at = lineStarts(text)[line];
  if (at === undefined) return applySplices(bytes, [{ start: text.length, end: text.length, text: `\n${body}` }]);
  return applySplices(bytes, [{ start: at, end: at, text: `${body}\n` }]);
}

/** The bytes for a whole new content, with the BOM and line endings of the file that it replaces, if there is one. */
export function replaceWhole(bytes: Uint8Array | null, content: string): Patched {
  if (bytes?.length) return applySplices(bytes, [{ start: 0, end: decode(bytes).length, text: asSent(content) }]);
  // With no line endings to follow, those that were sent stand.
  const checked = applySplices(new Uint8Array(), [{ start: 0, end: 0, text: content }]);
  return "error" in checked ? checked : { bytes: Buffer.from(content), count: 1 };
}

/** The model's text without what only the file decides: the BOM and the kind of line ending. */
function asSent(text: string): string {
  return withLf(text.replace(/^\uFEFF/, ""));
}

function isWithin(line: number, least: number, most: number): boolean {
  return Number.isInteger(line) && line >= least && line <= most;
}

function isListing(text: string): boolean {
  return splitLines(text).every((line) => line === "" || LINE_NUMBER.test(line));
}

function withoutNumbers(text: string): string {
  return text.replace(new RegExp(LINE_NUMBER, "gm"), "");
}

function explainSeveral(matches: Match[]): string {
  const lines = [...new Set(matches.map((match) => match.line))];
  const listed = `${lines.slice(0, 10).join(", ")}${lines.length > 10 ? ", …" : ""}`;
  return `the old text occurs ${matches.length} times, at line${lines.length > 1 ? "s" : ""} ${listed}. Add neighbouring text to pick one.`;
}

import { capLine, decode, splitLines } from "../text.ts";
import { findMatches, type Match } from "./match.ts";
import { explainMiss } from "./miss.ts";
import { applySplices, lineStarts, type Patched, type Splice, withLf } from "./splice.ts";

export { elision } from "./elision.ts";
export { applySplices, type Patched, type Splice } from "./splice.ts";

/** Replaces the one place where `old` is, or with `all` every place. Forgives formatting, never a different word. */
export function replaceText(bytes: Uint8Array, old: string, replacement: string, { all = false } = {}): Patched {
  const text = decode(bytes);
  const [from, to] = [asSent(old), asSent(replacement)];
  if (from === "") {
    if (text === "") return replaceWhole(bytes, to);
    return { error: "the old text is empty. Quote the text to replace, or a line next to the new text." };
  }
  if (from === to) return { error: "the old and the new text are the same. Send the changed text as the new one." };

  const matches = findMatches(text, from, to);
  if (matches.length === 0) return explainMiss(text, from);
  if (matches.length > 1 && !all) return explainSeveral(matches);
  const [{ start = 0, end = 0, line = 0 } = {}] = matches;
  if (!all && /\S\s+\S/.test(from) && [start, end].some((at) => isWithinWord(text, at))) {
    return {
      error: `the old text matches only part of a word, at line ${line}: ${capLine(splitLines(text)[line - 1]?.trim() ?? "", 200)}\nQuote whole words.`,
      lines: [line],
    };
  }
  const apart = matches.filter((match, i) => match.start >= (matches[i - 1]?.end ?? 0));
  return applySplices(
    bytes,
    apart.map((match, i) => asWholeLines(text, match, apart[i - 1]?.end ?? 0)),
  );
}

/** `x = 1` is also found in `max = 10`. The letter of an escape such as `\n` belongs to no word. */
const isWithinWord = (text: string, at: number): boolean =>
  at > 0 && text[at - 2] !== "\\" && /^[A-Za-z\d]{2}$/.test(text.slice(at - 1, at + 1));

/** Whole lines that are deleted leave no empty one, and whole lines that are replaced do not run into the next. */
function asWholeLines(text: string, match: Splice, taken: number): Splice {
  const lineStart = text.slice(0, match.start).lastIndexOf("\n") + 1;
  const old = text.slice(match.start, match.end);
  if (lineStart < taken || text.slice(lineStart, match.start).trim() || !old.trim()) return match;
  if (old.endsWith("\n")) {
    if (match.text === "") return { ...match, start: lineStart };
    const joinsOnPurpose = /\s$/.test(match.text) || match.text === withLf(old).trimEnd() || match.end === text.length;
    return joinsOnPurpose ? match : { ...match, text: `${match.text}\n` };
  }
  const rest = /[ \t]*(\r?\n|$)/y;
  rest.lastIndex = match.end;
  return match.text === "" && !/^\r?\n/.test(old) && rest.test(text)
    ? { start: lineStart, end: rest.lastIndex, text: "" }
    : match;
}

/** Replaces lines `start` to `end` (1-based, inclusive). An empty replacement deletes them. */
export function replaceLines(bytes: Uint8Array, start: number, end: number, replacement: string): Patched {
  const text = decode(bytes);
  const lines = splitLines(text);
  if (!isWithin(start, 1, end) || !isWithin(end, start, lines.length)) {
    return { error: `it has ${lines.length} lines, so ${start}-${end} is no range of it. Name lines that exist.` };
  }
  const starts = lineStarts(text);
  const body = asSent(replacement);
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
export function asSent(text: string): string {
  return withLf(text.replace(/^\uFEFF/, ""));
}

function isWithin(line: number, least: number, most: number): boolean {
  return Number.isInteger(line) && line >= least && line <= most;
}

function explainSeveral(matches: Match[]): Patched {
  const lines = [...new Set(matches.map((match) => match.line))];
  const listed = `${lines.slice(0, 10).join(", ")}${lines.length > 10 ? ", …" : ""}`;
  return {
    error: `the old text occurs ${matches.length} times, at line${lines.length > 1 ? "s" : ""} ${listed}. Add neighbouring text to pick one.`,
    lines: lines.slice(0, 10),
  };
}

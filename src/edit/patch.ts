/** Turns an edit into a file's new bytes, and finds a placeholder that stands for dropped code. */

import { isUtf8 } from "node:buffer";
import { hunksOf } from "../files/diff.ts";
import { capLine, decode, isBinary, joinLines, lineStarts, splitLines, withLf } from "../files/text.ts";
import type { Splice } from "../files/types.ts";
import type { Lines } from "../syntax/folds.ts";
import { explainMiss, findMatches, type TextMatch } from "./match.ts";

/** New lines for one place of a file. */
export interface Edit {
  path: string;
  /** The place as it is written in a header: lines such as `12-14`, a symbol, or `end`. */
  place: string;
  /** Set if the place is given by line numbers. */
  range?: Lines;
  /** Whether the lines go in after the place, instead of replacing it. */
  inserts: boolean;
  lines: string[];
}

/** The new bytes and how many places were edited, or an `error` for the model with the `lines` that it mentions. */
export type Patched = { bytes: Uint8Array; count: number } | { error: string; lines?: number[] };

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
    const quoted = capLine(splitLines(text)[line - 1]?.trim() ?? "", 200);
    const error = `the old text matches only part of a word, at line ${line}: ${quoted}\nQuote whole words.`;
    return { error, lines: [line] };
  }
  const apart = matches.filter((match, i) => match.start >= (matches[i - 1]?.end ?? 0));
  const splices = apart.map((match, i) => asWholeLines(text, match, apart[i - 1]?.end ?? 0));
  return applySplices(bytes, splices);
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

/** Replaces a range of lines, counted from 1. An empty range, which ends before it starts, inserts after line `end`. */
export function replaceLines(bytes: Uint8Array, { start, end }: Lines, lines: string[]): Patched {
  const text = decode(bytes);
  const count = splitLines(text).length;
  const inserts = start > end;
  if (inserts && end > count) return { error: `it has ${count} lines. Name a line from 0 to ${count}.` };
  if (start < 1 || end > count)
    return { error: `it has ${count} lines, so ${start}-${end} is no range of it. Name lines that exist.` };
  const starts = lineStarts(text);
  const [from, to] = [starts[start - 1], starts[end]];
  const body = asSent(joinLines(lines));
  // A file that ends without a line break goes on doing so.
  const written = to === undefined ? (inserts ? "\n" : "") + body.slice(0, -1) : body;
  return applySplices(bytes, [{ start: from ?? text.length, end: to ?? text.length, text: written }]);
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

function explainSeveral(matches: TextMatch[]): Patched {
  const lines = [...new Set(matches.map((match) => match.line))];
  const listed = `${lines.slice(0, 10).join(", ")}${lines.length > 10 ? ", …" : ""}`;
  return {
    error: `the old text occurs ${matches.length} times, at line${lines.length > 1 ? "s" : ""} ${listed}. Add neighbouring text to pick one.`,
    lines: lines.slice(0, 10),
  };
}

/**
 * Puts each splice's text in its place, with the file's own line endings. Only what really differs is written:
 * all else keeps its bytes, in any encoding.
 */
export function applySplices(bytes: Uint8Array, splices: Splice[]): Patched {
  if (isBinary(bytes)) return { error: "it is not UTF-8 text. Change it with a command." };
  const text = decode(bytes);
  const sorted = splices.toSorted((a, b) => a.start - b.start || a.end - b.end);
  if (sorted.some(({ start, end }, i) => !(start >= (sorted[i - 1]?.end ?? 0) && start <= end && end <= text.length))) {
    return { error: "the edits overlap or lie outside the file. Make them one at a time." };
  }
  const ending = usualEnding(text);
  const changes = sorted.flatMap((splice) => changedParts(text, splice, ending));
  const error = encodingFault(bytes, text, changes);
  if (error) return { error };

  const byteAt = byteCursor(bytes, text);
  const pieces: Uint8Array[] = [];
  let kept = 0;
  for (const change of changes) {
    pieces.push(bytes.subarray(kept, byteAt(change.start)), Buffer.from(change.text));
    kept = byteAt(change.end);
  }
  return { bytes: Buffer.concat([...pieces, bytes.subarray(kept)]), count: splices.length };
}

function usualEnding(text: string): string {
  const crlf = text.length - withLf(text).length;
  return crlf * 2 > lineStarts(text).length - 1 ? "\r\n" : "\n";
}

/** Narrows a splice to the lines that differ, and within them to the characters that differ. */
function changedParts(text: string, splice: Splice, ending: string): Splice[] {
  const old = text.slice(splice.start, splice.end);
  const wanted = withLf(splice.text);
  const oldStarts = lineStarts(old);
  const newStarts = lineStarts(wanted);
  return hunksOf(withLf(old), wanted, 0).map((hunk) => {
    const start = oldStarts[hunk.oldStart - 1] ?? old.length;
    const removed = old.slice(start, oldStarts[hunk.oldStart - 1 + hunk.oldLines]);
    const added = wanted.slice(newStarts[hunk.newStart - 1], newStarts[hunk.newStart - 1 + hunk.newLines]);
    const endings = removed.match(/\r?\n/g) ?? [];
    let line = 0;
    const ended = added.replaceAll("\n", () => endings[line++] ?? endings.at(-1) ?? ending);
    return withoutCommonEnds(splice.start + start, removed, ended);
  });
}

function withoutCommonEnds(start: number, removed: string, added: string): Splice {
  const splitsPair = (at: number) => /[\uDC00-\uDFFF]/.test(removed.charAt(at));
  const shorter = Math.min(removed.length, added.length);
  let head = 0;
  while (head < shorter && removed[head] === added[head]) head++;
  if (splitsPair(head)) head--;
  let tail = 0;
  while (tail < shorter - head && removed.at(-1 - tail) === added.at(-1 - tail)) tail++;
  if (splitsPair(removed.length - tail)) tail--;
  return { start: start + head, end: start + removed.length - tail, text: added.slice(head, added.length - tail) };
}

function encodingFault(bytes: Uint8Array, text: string, changes: Splice[]): string | undefined {
  const written = changes.map((change) => change.text.toWellFormed()).join("");
  if (!isUtf8(bytes)) {
    if (!/\P{ASCII}/u.test(written)) return undefined;
    return "it is not UTF-8, so only ASCII can be written to it. Edit around each \uFFFD, and write other characters as escapes.";
  }
  if (!written.includes("\uFFFD") || text.includes("\uFFFD")) return undefined;
  return "the new text holds U+FFFD, the mark of a broken character. Send the real character, or an escape.";
}

/** Turns offsets into `text`, asked in rising order, into offsets into the bytes that it was decoded from. */
function byteCursor(bytes: Uint8Array, text: string): (offset: number) => number {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let byte = decoder.decode(bytes.subarray(0, 3)) === "\uFEFF" ? 3 : 0;
  let at = 0;
  // One U+FFFD stands for up to three bytes.
  const brokenLength = () => [3, 2].find((n) => decoder.decode(bytes.subarray(byte, byte + n)) === "\uFFFD") ?? 1;
  return (offset) => {
    for (const [index, readable] of text.slice(at, offset).split("\uFFFD").entries()) {
      if (index > 0) byte += brokenLength();
      byte += Buffer.byteLength(readable);
    }
    at = offset;
    return byte;
  };
}

const COMMENT = /^(\/\/+|#+|--|;+|\{?\/\*+|\*|<!--)/;
const ELLIPSIS = /^(\.\.\.|…)|(\.\.\.|…)$/;
const STANDS_FOR_CODE =
  /\b(rest|remaining|remainder|existing|unchanged|same|omitted|previous|original|other|more|etc)\b/i;
const SAYS_SO = [
  /^(the )?(rest|remainder) of (the |your )?(\w+ )?(code|file|class|function|method|module|implementation|test)s?( (goes )?here)?$/i,
  /^(keep |all |the )*(rest|remainder|remaining|existing|other|previous|original|everything else)\b.*\b(unchanged|the same|as before|as is|omitted|goes here)$/i,
  /^(keep )?(existing|unchanged|previous|original) (code|implementation|methods|functions|imports)( here)?$/i,
  /^(unchanged|same as before)$|\b(omitted|truncated) for brevity$/i,
];

/** The new placeholder line, such as `// ... rest unchanged`, if code was dropped for it. */
export function elision(before: string, after: string): string | undefined {
  const known = new Set(splitLines(before).map((line) => line.trim()));
  for (const hunk of hunksOf(before, after, 2)) {
    const side = (mark: string) => hunk.lines.filter((line) => line[0] === mark).map((line) => line.slice(1).trim());
    const added = side("+");
    const dropped = side("-").filter(isCode).length;
    if (dropped === 0) continue;
    // Bare dots are also Python's empty body, so they count only where much is gone.
    const muchIsGone = dropped - added.filter(isCode).length >= 5;
    const found = added.find((line) => !known.has(line) && isPlaceholder(line, muchIsGone));
    if (found) return found;
  }
  return undefined;
}

function isCode(line: string): boolean {
  return line !== "" && !COMMENT.test(line);
}

function isPlaceholder(line: string, bareDotsCount: boolean): boolean {
  if (line.length > 160 || !(COMMENT.test(line) || /^(\[?(\.\.\.|…)( |$)|\[.* .*\]$)/.test(line))) return false;
  const body = line
    .replace(COMMENT, "")
    .replace(/\*\/\}?$|-->$|[[\]()]/g, "")
    .trim();
  const words = body.replace(/^[.… ]+|[.… ]+$/g, "");
  if (!ELLIPSIS.test(body)) return SAYS_SO.some((phrase) => phrase.test(words));
  return words === "" ? bareDotsCount : STANDS_FOR_CODE.test(words);
}

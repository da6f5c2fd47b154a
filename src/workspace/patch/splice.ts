import { isUtf8 } from "node:buffer";
import { hunksOf } from "../diff.ts";
import { decode, isBinary } from "../text.ts";

/** The new bytes and how many places were edited, or a sentence for the model that names the next move, and the `lines` whose numbers it gives. */
export type Patched = { bytes: Uint8Array; count: number } | { error: string; lines?: number[] };

/** `start` and `end` are UTF-16 offsets into `decode(bytes)`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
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

export function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** The offset of each line, and after a final line ending the length of the text. */
export function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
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

/** Making a change to another version of its file, as a cherry-pick does. */
import { isLinkMode, sameState } from "./file-state.ts";
import { isBinary } from "./text.ts";
import type { Change, FileState } from "./types.ts";

/** Contents by their hash: Loa's checkpoints, or git's objects. */
export interface Blobs {
  get(hash: string): Uint8Array;
  put(bytes: Uint8Array): string;
}

/** `onto` with the change made to it. Undefined if it differs from `before` in the very lines that change. */
export function carry(blobs: Blobs, { before, after }: Change, onto: FileState): FileState | undefined {
  if (!after || sameState(onto, before)) return after;
  if (!onto) return undefined;
  const mode = before?.mode === after.mode ? onto.mode : after.mode;
  if (onto.hash === before?.hash || onto.hash === after.hash) return { hash: after.hash, mode };
  if (before?.hash === after.hash) return { hash: onto.hash, mode };

  const [from, to, other] = [before, after, onto].map((state) => textOf(blobs, state));
  if (from === undefined || to === undefined || other === undefined) return undefined;
  const merged = mergeLines(from, to, other);
  // Beside lines that differ, an insertion that is there already would pass for a new one, or for a conflict.
  const mayBeThere = merged === undefined ? to.length > from.length : merged.length > other.length;
  const without = mayBeThere ? mergeLines(to, from, other) : undefined;
  if (without !== undefined && without !== other && mergeLines(from, to, without) === other)
    return { hash: onto.hash, mode };
  return merged === undefined ? undefined : { hash: blobs.put(Buffer.from(merged, "latin1")), mode };
}

/** The content with a character for each byte, so that any encoding survives. A link or a binary file has no text. */
export function textOf(blobs: Blobs, state: FileState): string | undefined {
  if (!state) return "";
  const bytes = Buffer.from(blobs.get(state.hash));
  const text = bytes.toString("latin1");
  return isLinkMode(state.mode) || (isBinary(bytes) && !/^(\xff\xfe|\xfe\xff)/.test(text)) ? undefined : text;
}

/** Puts `text` in the place of the lines from `start` up to `end`, counted from 0. */
type Splice = { start: number; end: number; text: string };

/** Lines with their endings. */
export const linesOf = (text: string) => text.split(/(?<=\n)/);

function splices(from: string, to: string): Splice[] {
  const lines = linesOf(to);
  return Bun.diff.hunks(from, to, { context: 0 }).flatMap(({ oldStart, oldLines, newStart, newLines }) => {
    const [start, added] = [oldStart - 1, lines.slice(newStart - 1, newStart - 1 + newLines)];
    if (oldLines !== newLines) return [{ start, end: start + oldLines, text: added.join("") }];
    return added.map((text, index) => ({ start: start + index, end: start + index + 1, text }));
  });
}

/** Unlike diff3 and git, this takes changes to neighbouring lines: the model often edits right beside a person. */
function mergeLines(from: string, one: string, other: string): string | undefined {
  const lines = linesOf(from);
  const all = [...splices(from, one), ...splices(from, other)].sort((a, b) => a.start - b.start || a.end - b.end);
  const parts: string[] = [];
  let last: Splice = { start: -1, end: 0, text: "" };
  for (const splice of all) {
    if (Bun.deepEquals(splice, last)) continue;
    const isSamePlace = splice.start === last.start && splice.end === last.end;
    if (splice.start < last.end || isSamePlace) return undefined;
    parts.push(lines.slice(last.end, splice.start).join(""), splice.text);
    last = splice;
  }
  const whole = [...parts, lines.slice(last.end).join("")].filter(Boolean);
  // A last line with no ending must not run into what the other side appended.
  return whole.slice(0, -1).every((part) => part.endsWith("\n")) ? whole.join("") : undefined;
}

import { oneLine } from "../frames/frames.ts";

export const PASSAGE_CHARS = 400;

/**
 * Cuts a text into passages that are short enough to quote whole. A passage ends where a paragraph does if it can, or
 * else where a sentence does. A short text stays as it is.
 */
export function passagesOf(text: string): string[] {
  if (text.length <= PASSAGE_CHARS) return text.trim() ? [text] : [];
  const passages: string[] = [];
  for (const piece of text.split(/\n\s*\n/).flatMap((paragraph) => piecesOf(oneLine(paragraph)))) {
    const last = passages.at(-1);
    if (last && last.length + piece.length < PASSAGE_CHARS) passages[passages.length - 1] = `${last} ${piece}`;
    else if (piece) passages.push(piece);
  }
  return passages;
}

/** As many words as fit a passage. Text without spaces is cut anywhere. */
const WORDS = new RegExp(String.raw`\S.{0,${PASSAGE_CHARS - 1}}(?= |$)|\S{1,${PASSAGE_CHARS}}`, "gu");

const piecesOf = (paragraph: string): string[] =>
  paragraph.length <= PASSAGE_CHARS
    ? [paragraph]
    : paragraph.split(/(?<=[.!?]) |(?<=[。！？])/).flatMap((sentence) => sentence.match(WORDS) ?? []);

/** Cuts a text into passages, and applies a person's edits to them. A session and past work both read a text this way. */
import type { MemoryEdit } from "./events.ts";

/** A passage has the white space that follows it, so together they are the whole text. */
export interface Passage {
  text: string;
  isForgotten: boolean;
}

export const PASSAGE_CHARS = 400;

/** The places where a text that is too long is cut: after a paragraph, a sentence, a line or a word, or else anywhere. */
const CUTS = [/(?<=\n\r?\n)/, /(?<=[.!?]\s|[。！？])/, /(?<=\n)/, /(?<=\s)/, /(?:)/u];

function piecesOf(text: string, depth = 0): string[] {
  const cut = CUTS[depth];
  return text.length <= PASSAGE_CHARS || !cut ? [text] : text.split(cut).flatMap((part) => piecesOf(part, depth + 1));
}

/** Each is short enough to quote whole. */
function passagesOf(text: string): Passage[] {
  const passages = [""];
  for (const piece of piecesOf(text)) {
    const last = passages.pop() ?? "";
    passages.push(...(last.length + piece.length <= PASSAGE_CHARS ? [last + piece] : [last, piece]));
  }
  return passages.map((text) => ({ text, isForgotten: false }));
}

/** An edit names a passage by this, since what a person sees of it has its secrets masked. */
export const hashOfPassage = ({ text }: Passage): string => Bun.hash(text.trim()).toString(36);

export const keptText = (passages: Passage[]): string =>
  passages.map(({ text, isForgotten }) => (isForgotten ? "" : text)).join("");

/** The passages of a text after these edits, which are oldest first. */
export function editedPassages(original: string, edits: MemoryEdit[]): Passage[] {
  let passages = passagesOf(original);
  for (const edit of edits) {
    if (edit.passage) passages = passages.map((one) => (hashOfPassage(one) === edit.passage ? edited(one, edit) : one));
    else if (edit.old === keptText(passages))
      passages = edit.text ? passagesOf(edit.text) : passages.map((one) => edited(one, edit));
  }
  return passages;
}

function edited({ text }: Passage, edit: MemoryEdit): Passage {
  const isReworded = edit.text !== "" && edit.text !== edit.old;
  return { text: isReworded ? text.replace(text.trim(), () => edit.text) : text, isForgotten: edit.text === "" };
}

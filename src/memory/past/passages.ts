export const PASSAGE_CHARS = 400;

/** The places where a text that is too long is cut: after a paragraph, a sentence, a line or a word, or else anywhere. */
const CUTS = [/(?<=\n\r?\n)/, /(?<=[.!?]\s|[。！？])/, /(?<=\n)/, /(?<=\s)/, /(?:)/u];

function piecesOf(text: string, depth = 0): string[] {
  const cut = CUTS[depth];
  return text.length <= PASSAGE_CHARS || !cut ? [text] : text.split(cut).flatMap((part) => piecesOf(part, depth + 1));
}

/** Cuts a text into passages that are short enough to quote whole. Each stands in the text letter for letter. */
export function passagesOf(text: string): string[] {
  if (text.length <= PASSAGE_CHARS) return text.trim() ? [text] : [];
  const passages = [""];
  for (const piece of piecesOf(text)) {
    const last = passages.pop() ?? "";
    passages.push(...(last.length + piece.length <= PASSAGE_CHARS ? [last + piece] : [last, piece]));
  }
  return passages.flatMap((passage) => passage.trim() || []);
}

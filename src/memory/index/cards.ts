/** A card is what gets embedded in place of code: a line of plain words about one file or definition. */
import type { Definition } from "../../syntax/outline.ts";
import { partsOf } from "../terms.ts";

/** A definition's card is stored under its first line, and the card of the whole file under this number. */
export const WHOLE_FILE = 0;

const OPENING_CHARS = 3000;
const COMMENT = /^\s*(\/\/[/!]?|\/\*+!?|\*|#(?!\S)|--|;+|r?"""|r?''')\s*/;
const BOILERPLATE = /copyright|licen[cs]e|spdx|coding[:=]|eslint|@ts-|noqa|pylint|warrant/i;
const SMALL_WORDS = new Set(
  "a an the this that of for to is are be it its if and or as in given return returns".split(" "),
);
const NOISE = new Set(
  "self cls class args kwargs def fn func function pub const let var mut async init index mod src lib".split(" "),
);

/** The first sentence or so of the comment that opens a file, unless that is a licence. */
export function openingComment(text: string): string {
  for (const block of text.slice(0, OPENING_CHARS).split(/\r?\n\s*\n/, 3)) {
    const lines = block.split("\n").filter((line) => !line.startsWith("#!"));
    if (!COMMENT.test(lines[0] ?? "") || BOILERPLATE.test(block)) continue;
    const isString = /"""|'''/.test(lines[0] ?? "");
    const prose = lines.filter((line) => isString || COMMENT.test(line)).map((line) => line.replace(COMMENT, ""));
    const sentence = prose
      .join(" ")
      .replace(/("""|'''|\*\/).*|\s\/\s*$/s, "")
      .replace(/\s+/g, " ")
      .trim();
    if (sentence) return sentence.slice(0, 160).toWellFormed();
  }
  return "";
}

const plainWords = (text: string, most: number) =>
  [...new Set(partsOf(text))]
    .filter((word) => !NOISE.has(word))
    .slice(0, most)
    .join(" ");

/** The first telling words of a definition's documentation. Each further word would slow the embedding model. */
const gistOf = (doc: string) =>
  partsOf(doc)
    .filter((word) => !SMALL_WORDS.has(word))
    .slice(0, 12)
    .join(" ");

/** Fields and variables have no card: they are many, and their names say all that there is to say. */
export const isMinor = ({ kind }: { kind: string }): boolean =>
  /^(field|variable|constant|property|variant)$/.test(kind);

/**
 * A definition of three lines or fewer gets a card only if it is documented. Cards may go to a server, and a secret
 * cannot be found once it is split into words, so `mask` comes first.
 */
export function cardsOf(
  path: string,
  whole: string,
  definitions: Definition[],
  mask: (text: string) => string,
): { start: number; text: string }[] {
  const text = mask(whole.slice(0, OPENING_CHARS));
  const place = path
    .replace(/\.\w+$/, "")
    .split("/")
    .slice(-3)
    .join(" ");
  const names = definitions.filter(({ depth }) => depth === 0).map(({ name }) => name);
  const about = `${openingComment(text)} ${plainWords(names.join(" ") || text.slice(0, 600), 16)}`.trim();
  const cards = definitions
    .filter((definition) => !isMinor(definition) && (definition.doc || definition.end - definition.start > 2))
    .map(({ start, qualified, signature, doc }) => ({
      start,
      text: `${plainWords(`${place} ${qualified} ${mask(signature)}`, 12)}${doc && `: ${gistOf(mask(doc))}`}`,
    }));
  return about ? [{ start: WHOLE_FILE, text: `${plainWords(place, 8)}: ${about}` }, ...cards] : cards;
}

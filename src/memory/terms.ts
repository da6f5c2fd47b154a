/** Turns code and prose alike into the terms that the index holds. */
import { stemmer } from "stemmer";

/** This matches more than letters, which is fast. `termsOfWord` then splits each distinct word properly, once. */
export const WORD = /[\w\u00c0-\uffff]+/g;

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー";
const RUN = new RegExp(`([${UNSPACED}]+)|[[\\p{L}\\p{M}\\p{N}_]--[${UNSPACED}]]+`, "gv");
const PART = /\p{Lu}{1,12}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{N}+/gu;
const MAX_WORD = 80;

const STOP_WORDS = new Set(
  `a about after all also am an and any are as at be because been but by can could did do does doing for from had has have
  here how i if in into is it its just like me more my no not of on one only or our please should so some such than that the
  their them then there these they this those to us very was we were what when where which while who why will with would you your`
    .split(/\s+/)
    .map(stemmer),
);

export const isStopWord = (term: string): boolean => STOP_WORDS.has(term);

/** `parseHTTPHeader` gives parse, http, header. */
export const partsOf = (text: string): string[] => (text.match(PART) ?? []).map((part) => part.toLowerCase());

/** Scripts without spaces are indexed by each pair of neighbours, which finds any word of two characters or more. */
function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.length === 1 ? characters : characters.slice(1).map((second, i) => characters[i] + second);
}

/** `retryPays` gives retri, pai and retrypai: an identifier is found by its parts, and more surely as a whole. */
export function termsOfWord(word: string): string[] {
  // Most words are one run, and `matchAll` is slow to start.
  if (/^\w+$/.test(word)) return stemsOf(word);
  return [...word.matchAll(RUN)].flatMap(([run, unspaced]) =>
    unspaced ? pairsOf(run.slice(0, 50 * MAX_WORD)) : stemsOf(run),
  );
}

function stemsOf(run: string): string[] {
  const parts = run.length <= MAX_WORD ? partsOf(run) : [];
  if (parts.length > 1) parts.push(parts.join(""));
  return parts.map(stemmer);
}

export const termsOf = (text: string): string[] => (text.match(WORD) ?? []).flatMap(termsOfWord);

/** The distinct terms of a text that say something of its subject. */
export const tellingTerms = (text: string): Set<string> => new Set(termsOf(text).filter((term) => !isStopWord(term)));

/** Remembers the answers of `compute`, and starts afresh when they grow many. Source code repeats its words a lot. */
export function memoized<T>(compute: (word: string) => T): (word: string) => T {
  const known = new Map<string, T>();
  return (word) => {
    let value = known.get(word);
    if (value === undefined) {
      if (known.size >= 60_000) known.clear();
      // A slice keeps alive the whole text that it was cut from, so the key is a copy.
      const copy = Buffer.from(word).toString();
      value = compute(copy);
      known.set(copy, value);
    }
    return value;
  };
}

/** Returns a function that rewrites a text as its terms with spaces between, which is all that FTS5 then has to split. */
export function termSpacer(): (text: string) => string {
  const spacedWord = memoized((word) => termsOfWord(word).join(" "));
  return (text) => (text.match(WORD) ?? []).map((word) => spacedWord(word)).join(" ");
}

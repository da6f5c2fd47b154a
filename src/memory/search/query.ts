/** What a request or a bug report asks for: weighted terms, and the names, paths and text that it quotes. */
import type { Kind } from "../files.ts";
import { isStopWord, termsOf } from "../terms.ts";

export interface Query {
  text: string;
  /** The first line, which in a longer text usually sums it up. */
  title: string;
  terms: Map<string, number>;
  names: Name[];
  /** What may be files or modules, with `/` between the parts, and the line where one is given. */
  places: { path: string; line?: number }[];
  /** The kinds of file, other than source, that it asks about. */
  kinds: Set<Kind>;
}

export interface Name {
  name: string;
  /** What stood before the dot: `Cart` in `Cart.total`. */
  owner?: string;
  inTitle: boolean;
  /** Written as only code is: in backticks, called, dotted, or in snake or camel case. */
  isCode: boolean;
}

export const MAX_QUERY_CHARS = 100_000;
const MAX_TERMS = 80;
const MAX_NAMES = 200;
const TITLE_WEIGHT = 3;

const DOTTED = /[A-Za-z_$][\w$]{0,80}(?:(?:\.|::|#|->)[A-Za-z_$][\w$]{0,80}){0,12}/g;
const FILE = /([\p{L}\p{N}_@.\\/-]{1,300})(?:(?:", line |:|#L|\()(\d{1,7}))?/gu;
const ASKS_FOR: [Kind, RegExp][] = [
  ["test", /\b(tests?|specs?|fixtures?)\b/i],
  ["doc", /\b(docs?|documentation|documented|readme|changelog|guide|tutorial|examples?)\b/i],
  ["data", /\b(workflows?|ci|manifest|translations?|dependenc(y|ies)|(config(uration)?|json|ya?ml|toml) files?)\b/i],
];

export const looksLikeCode = (word: string): boolean => /_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}/.test(word);

export function parseQuery(whole: string): Query {
  const text = whole.slice(0, MAX_QUERY_CHARS).trim();
  const title = text.split("\n", 1)[0] ?? "";
  const kinds = ASKS_FOR.filter(([, words]) => title === text && words.test(text)).map(([kind]) => kind);
  return {
    text,
    title,
    terms: weigh(text, title),
    names: namesIn(text, title),
    places: placesIn(text),
    kinds: new Set(kinds),
  };
}

function weigh(text: string, title: string): Map<string, number> {
  const all = termsOf(text);
  const telling = all.filter((term) => !isStopWord(term) && !/^[a-z\d]$/.test(term));
  const inTitle = new Set(title === text ? [] : termsOf(title));
  const weighted = [...Map.groupBy(telling.length > 0 ? telling : all, (term) => term)].map(
    ([term, { length }]) => [term, 1 + Math.log(length) + (inTitle.has(term) ? TITLE_WEIGHT : 0)] as const,
  );
  return new Map(weighted.sort((a, b) => b[1] - a[1]).slice(0, MAX_TERMS));
}

function namesIn(text: string, title: string): Name[] {
  const names = new Map<string, Name>();
  for (const { 0: chain, index } of text.matchAll(DOTTED)) {
    const parts = chain.split(/\.|::|#|->/);
    const marked = parts.length > 1 || text[index - 1] === "`" || text[index + chain.length] === "(" || chain === text;
    parts.forEach((name, i) => {
      const owner = parts[i - 1];
      const isCode = marked || looksLikeCode(name);
      const key = `${owner} ${name} ${isCode}`;
      if (names.size < MAX_NAMES && !names.has(key))
        names.set(key, { name, owner, isCode, inTitle: index < title.length });
    });
  }
  return [...names.values()];
}

function placesIn(text: string): Query["places"] {
  const places = new Map<string, Query["places"][number]>();
  for (const [all, word = "", line] of text.matchAll(FILE)) {
    const path = word.replaceAll("\\", "/").replace(/^(\.{0,2}\/)+|\.+$/g, "");
    if (/[./]|^[A-Z]{4}|file$/.test(path) && places.size < MAX_NAMES)
      places.set(all, { path, line: line ? Number(line) : undefined });
  }
  return [...places.values()];
}

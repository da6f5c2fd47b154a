/** What a request or a bug report asks for: weighted terms, and the names and text that it quotes. */
import { type PathMention, pathsIn } from "../../base/paths-in-text.ts";
import type { FileKind } from "../files.ts";
import { isStopWord, partsOf, termsOf } from "../terms.ts";

export interface SearchQuery {
  text: string;
  /** The first line, which in a longer text usually sums it up. */
  title: string;
  terms: Map<string, number>;
  /** Neighbouring terms of the title, and how they would look side by side in code. */
  pairs: { terms: string[]; regex: RegExp }[];
  /** What may have been copied from the code. */
  quotes: string[];
  names: Name[];
  /** The kinds of file, other than source, that it asks about. */
  kinds: Set<FileKind>;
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
const MAX_TERMS = 48;
const MAX_NAMES = 200;
const MAX_PAIRS = 16;
const MAX_QUOTES = 30;
const TITLE_WEIGHT = 3;
const PASTED_WEIGHT = 0.6;
/** Indented, or ending as code does. A sentence in brackets ends so too, and is told by its full stop. */
const PASTED = /^\s|^>>>|(?<![.?!])[=(){}[\];]$/;

const DOTTED = /[A-Za-z_$][\w$]{0,80}(?:(?:\.|::|#|->)[A-Za-z_$][\w$]{0,80}){0,12}/g;
const ASKS_FOR: [FileKind, RegExp][] = [
  ["test", /\b(tests?|specs?|fixtures?)\b/i],
  ["doc", /\b(docs?|documentation|documented|readme|changelog|guide|tutorial|examples?)\b/i],
  ["data", /\b(workflows?|ci|manifest|translations?|dependenc(y|ies)|(config(uration)?|json|ya?ml|toml) files?)\b/i],
];

export const looksLikeCode = (word: string): boolean => /_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}/.test(word);

export function parseQuery(whole: string): SearchQuery {
  const text = whole.slice(0, MAX_QUERY_CHARS).trim();
  const title = text.split("\n", 1)[0] ?? "";
  const kinds = new Set(ASKS_FOR.filter(([, words]) => title === text && words.test(text)).map(([kind]) => kind));
  const [terms, names] = [weigh(text, title), namesIn(text, title)];
  return { text, title, terms, pairs: pairsIn(title), quotes: quotesIn(text, title), names, kinds };
}

const isTelling = (term: string) => !isStopWord(term) && !/^[a-z\d]$/.test(term);

/** A term counts more in the title, more again in backticks there, and less if only a pasted example or trace has it. */
function weigh(text: string, title: string): Map<string, number> {
  const all = termsOf(text);
  const telling = all.filter(isTelling);
  const inTitle = new Set(title === text ? [] : termsOf(title));
  const inBackticks = new Set(termsOf((title.match(/`[^`]+`/g) ?? []).join(" ")));
  const prose = text.split("\n").filter((line) => line === title || !PASTED.test(line.trimEnd()));
  const inProse = new Set(prose.flatMap(termsOf));
  const weighted = [...Map.groupBy(telling.length > 0 ? telling : all, (term) => term)].map(([term, { length }]) => {
    const weight = 1 + Math.log(length) + (inTitle.has(term) ? TITLE_WEIGHT : 0) + (inBackticks.has(term) ? 2 : 0);
    return [term, inProse.has(term) ? weight : weight * PASTED_WEIGHT] as const;
  });
  return new Map(weighted.sort((a, b) => b[1] - a[1]).slice(0, MAX_TERMS));
}

function pairsIn(title: string): SearchQuery["pairs"] {
  const terms = partsOf(title).flatMap(termsOf).filter(isTelling).slice(0, MAX_PAIRS);
  // A stem is the start of its word, but for a final y that became i.
  const [start, rest] = [(term: string) => term.replace(/(?<=..)i$/, ""), "[a-z]{0,4}[ _.-]?"];
  return terms.slice(1).map((second, i) => {
    const pair = [terms[i] ?? "", second];
    return { terms: pair, regex: new RegExp(pair.map(start).join(rest), "i") };
  });
}

function quotesIn(text: string, title: string): string[] {
  const lines = text.split("\n").map((line) => line.replace(/^[-+>\s]+|^\w*(Error|Exception): /, "").trim());
  const hyphenated = title.slice(0, 500).match(/-{0,2}[a-z]+(-[a-z]+)+|--[a-z]+/gi) ?? [];
  const strings = (text.match(/"[^"\n]{12,200}"|`[^`\n]{12,200}`/g) ?? []).map((quoted) => quoted.slice(1, -1));
  return [...new Set([...hyphenated, ...strings, ...lines.filter(({ length }) => length >= 20)])].slice(0, MAX_QUOTES);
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

/** What may be files or modules, each once. A stack trace's innermost frame comes first. `known` is as for `pathsIn`. */
export function namedPlaces(text: string, known?: string[]): PathMention[] {
  const places = [...new Map(pathsIn(text, known).map((each) => [each.written, each])).values()].slice(0, MAX_NAMES);
  // Python prints the innermost frame last.
  return text.includes('", line ') ? places.reverse() : places;
}

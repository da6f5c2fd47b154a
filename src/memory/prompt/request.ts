/** What a request's wording says about the code to show: which lines, what to change everywhere, and what else to write. */
import type { Kind } from "../files.ts";
import { isIdentifier } from "../search/patterns.ts";
import { kindsAskedFor, looksLikeCode } from "../search/query.ts";

const PATH = String.raw`(?<![\p{L}\p{N}_@./-])(?<file>[\p{L}\p{N}_@./-]{1,300})`;
const SPAN = String.raw`(?<start>\d{1,7})(?:(?: ?[-–] ?| to | through |\.\.)L?(?<end>\d{1,7}))?`;
const RANGES = [
  String.raw`${PATH}\x60?(?::L?|#L|,? \(?(?:at |on |around )?lines? )${SPAN}`,
  String.raw`\blines? ${SPAN} (?:of|in) \x60?${PATH}`,
];

/** As in `a.js:120-180`, "a.py lines 3 to 9" and "line 3 of a.py". One line alone has no `end`. */
export const rangesIn = (text: string): { file: string; start: number; end?: number }[] =>
  RANGES.flatMap((source) => [...text.matchAll(new RegExp(source, "giu"))])
    .slice(0, 8)
    .map(({ groups: { file = "", start, end } = {} }) => ({
      file,
      start: Number(start),
      end: Number(end) >= Number(start) ? Number(end) : undefined,
    }));

const SWEEP = /\b(renam\w+|callers?|call sites?|usages?|everywhere|(replace|remove|change) (all|each|every))\b/i;

/** Whether the request is about all the places that use something. */
export const isSweep = (text: string): boolean => SWEEP.test(text.trim().split("\n", 1)[0] ?? "");

/** The code whose uses matter: what is in backticks and is more than a name; in a sweep, names too. */
export function soughtIn(text: string): string[] {
  const quoted = Array.from(text.replace(/```.*?```/gs, "").matchAll(/`([^`\n]{2,200})`/g), ([, code = ""]) => code);
  const nameOf = (code: string) => /^(?:[\w$]+(?:\.|::|#))*([\w$]+)(?:\(\))?$/.exec(code)?.[1];
  if (!isSweep(text)) return quoted.filter((code) => !nameOf(code) && /[(=[]|\w \w/.test(code)).slice(0, 4);
  const renamed = /\brename (?:the )?(?:\w+ )??`?([\w$.:#]+)(?:\(\))?`? (?:\w+ )?(?:in \S+ )?(?:to|as)\b/i.exec(
    text,
  )?.[1];
  const words = (text.replace(/`[^`]*`|\S+\.[a-z]{1,4}\b/g, "").match(/[\w$]+/g) ?? []).filter(looksLikeCode);
  const sought = renamed ? [renamed] : [...quoted, ...words.filter(isIdentifier)];
  return [...new Set(sought.map((code) => nameOf(code) ?? code))].slice(0, 4);
}

const WRITES_TESTS =
  /\b(add|write|create|include|update|extend|cover|new|with|needs?|plus|and an?)\b[^.;\n]{0,40}\b(tests?|specs?)\b(?! (still |must |should )?pass)/i;

/** The kinds of file to be written too. "The tests must pass" asks for no test. */
export const kindsToWrite = (text: string): Kind[] =>
  kindsAskedFor(text).filter((kind) => kind !== "test" || WRITES_TESTS.test(text));

/** Whether a word stands as a verb wherever it occurs: "Add a row", but not "Fix add". */
export function isOnlyVerb(word: string, text: string): boolean {
  const escaped = RegExp.escape(word);
  return !new RegExp(String.raw`(?<!^|[.!?:*-] |\n)\b${escaped}\b(?! (an?|the)\b)`).test(text.trim());
}

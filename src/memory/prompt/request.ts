/** What a request's wording says about the code to show: which lines, what to change everywhere, what to imitate. */
import type { Kind } from "../files.ts";
import { isIdentifier } from "../search/patterns.ts";
import { kindsAskedFor, looksLikeCode } from "../search/query.ts";
import { isStopWord, partsOf, termsOf } from "../terms.ts";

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

const SWEEP =
  /\b(rename .{1,200}? (to|as)|(all|each|every|the|its) (callers?|call sites?|usages)|usages? of|everywhere|get rid of|(replace|remove|change) (all|each|every))\b/i;

/** Whether the request is about all the places that use something. */
const isSweep = (text: string): boolean => SWEEP.test(text.trim().split("\n", 1)[0] ?? "");

/** The names or the code that are to change wherever they are. */
export function soughtIn(text: string): string[] {
  if (!isSweep(text)) return [];
  const quoted = Array.from(text.replace(/```.*?```/gs, "").matchAll(/`([^`\n]{2,200})`/g), ([, code = ""]) => code);
  const nameOf = (code: string) => /^(?:[\w$]+(?:\.|::|#))*([\w$]+)(?:\(\))?$/.exec(code)?.[1];
  const renamed = renamedIn(text);
  const words = (text.replace(/`[^`]*`|\S+\.[a-z]{1,4}\b/g, "").match(/[\w$]+/g) ?? []).filter(looksLikeCode);
  const sought = renamed ? [renamed] : [...quoted, ...words.filter(isIdentifier)];
  return [...new Set(sought.map((code) => nameOf(code) ?? code))].slice(0, 4);
}

/** The old name in "rename the helper `a.old(x)` in b.py to new". */
function renamedIn(text: string): string | undefined {
  const phrase = /\brename ([^\n]{1,200}?) (?:in \S{1,200} )?(?:to|as)\b/i.exec(text)?.[1] ?? "";
  const words = phrase.replace(/\([^()]*\)/g, "").match(/`?[\w$.:#]+/g) ?? [];
  const names = words.filter((word) => !/^(function|method|class|variable|field|type|everywhere)$/.test(word));
  return (names.findLast((word) => word.startsWith("`") || looksLikeCode(word)) ?? names.at(-1))?.replace("`", "");
}

const WRITES_TESTS =
  /\b(add|write|create|include|update|extend|cover|new|with|needs?|plus|and an?)\b[^.;\n]{0,40}\b(tests?|specs?)\b(?! (still |must |should )?pass)/i;

/** The kinds of file to be written too. "The tests must pass" asks for no test. */
export const kindsToWrite = (text: string): Kind[] =>
  kindsAskedFor(text).filter((kind) => kind !== "test" || WRITES_TESTS.test(text.replace(/`[^`]*`/g, "")));

const ITEM = /^ {0,3}(?:[-*]|\d+[.)]) /gm;

/** A model splits a long list of things to do into steps before it reads anything, and each step gets its own code. */
export function needsPlan(text: string): boolean {
  const prose = text.replace(/```.*?```/gs, "");
  const items = prose.match(ITEM)?.length ?? 0;
  return (items >= 6 && prose.length > 600) || (items >= 3 && prose.length > 1200);
}

/** The items or paragraphs of a request that a step's goal is about, by number or by their words. All, if it cannot tell. */
export function itemsFor(goal: string, request: string): string {
  const items = request.split(/\n[ \t]*\n|\n(?= {0,3}(?:[-*]|\d+[.)]) )/, 200);
  const number = /\b(?:item|point|part) (\d+)\b/i.exec(goal)?.[1];
  const numbered = items.find((item) => number && /^\s*(\d+)[.)] /.exec(item)?.[1] === number);
  if (numbered) return numbered;
  const termsIn = items.map((item) => new Set(termsOf(item)));
  const asked = [...new Set(termsOf(goal))].filter((term) => !isStopWord(term));
  const rarities = asked.map((term) => ({ term, rarity: 1 / termsIn.filter((terms) => terms.has(term)).length }));
  const fits = termsIn.map((terms) =>
    rarities.reduce((sum, { term, rarity }) => sum + (terms.has(term) ? rarity : 0), 0),
  );
  const least = Math.max(...fits) / 2;
  return items.filter((_, i) => (fits[i] ?? 0) >= least).join("\n");
}

const LIKE =
  /\b(?:like|as (?:in|for|with)|same (?:way )?as|the way|next to|beside|alongside|similar(?:ly)? to|style of) (?:the (?:existing )?)?(`[^`]{1,80}`|[-@\w$.]{0,80}\w)/gi;

/** What a new thing is to be modelled on: the `--quiet` of "like --quiet does". */
export const modelsIn = (text: string): string[] =>
  Array.from(text.replace(/\s+/g, " ").matchAll(LIKE), ([, model = ""]) => model)
    .filter((model) => /^[-@`A-Z]/.test(model) || looksLikeCode(model))
    .map((model) => model.replace(/^`|(\(\))?`$/g, ""))
    .slice(0, 3);

/** A pattern for code where it is not part of a longer word. */
export function wholly(code: string): RegExp {
  const [before, after] = [/^[\w$]/.test(code) ? "(?<![\\w$])" : "", /[\w$]$/.test(code) ? "(?![\\w$])" : ""];
  return new RegExp(before + RegExp.escape(code) + after);
}

/** A flag or a key is spelt in several ways: `--dry-run` is also `dry_run`, `dryRun` and `DRY_RUN`. */
export function spellingsOf(name: string): RegExp {
  const parts = partsOf(name);
  return /[-_]/.test(name) && parts.length > 0 ? new RegExp(`\\b${parts.join("[-_]?")}\\b`, "i") : wholly(name);
}

/** The names, flags and code that a request holds. What it asks to have done with them is left to the model. */
import { basename } from "node:path";
import { looksLikeCode } from "../search/query.ts";
import { sum } from "../search/scorer.ts";
import { tellingTerms, termsOf } from "../terms.ts";

const FILE_NAME = /^[\w./-]+\.[a-z]{1,4}$/;

/** The names and the quoted code in a request's first line, which says what it is about. `a.b(c)` is the name `b`. */
export function codeInTitle(request: string): { names: string[]; quotes: string[] } {
  const title = request.trim().split("\n", 1)[0] ?? "";
  const [names, quotes] = [new Set<string>(), new Set<string>()];
  for (const [word, quoted] of title.matchAll(/`([^`]{2,200})`|[\w$]+(?:[./-][\w$]+)*/g)) {
    if (FILE_NAME.test(quoted ?? word)) continue;
    const name = /^(?:[\w$]+(?:\.|::|#))*([\w$]+)(?:\([\w$, .]*\))?$/.exec(quoted ?? word)?.[1];
    if (name && (quoted || looksLikeCode(name))) names.add(name);
    else if (quoted && !quoted.startsWith("--")) quotes.add(quoted);
  }
  return { names: [...names].slice(0, 4), quotes: [...quotes].slice(0, 2) };
}

/** The dotted names in a request's first line, such as `logger.debug`. */
export const membersIn = (request: string): string[] =>
  [...new Set(request.split("\n", 1)[0]?.match(/[A-Za-z_$][\w$]+(?:\.[A-Za-z_$][\w$]+)+/g))].slice(0, 3);

/** `setup.py` names a file, and not a function `setup`. */
export function withoutFileNames(request: string, paths: string[]): string {
  const names = new Set(paths.map((path) => basename(path)));
  return request.replace(/\w(?:[\w./-]{0,300}\w)?/g, (word) =>
    word.includes(".") && names.has(basename(word)) ? "" : word,
  );
}

/** The flags in a request's first paragraph, less those of a command that it quotes. */
export function flagsIn(request: string): string[] {
  const prose = (request.trim().split(/\n\s*\n|```/, 1)[0] ?? "").replace(/`([^`]*)`/g, (_, code: string) =>
    code.startsWith("--") ? code : "",
  );
  return [...new Set(prose.match(/(?<![\w-])--\w[\w-]{1,80}/g))].slice(0, 3);
}

/** The items or paragraphs of a request that a step's goal is about, by the words and numbers they share. With no such words, all of them. */
export function itemsFor(goal: string, request: string): string {
  const items = request.split(/\n[ \t]*\n|\n(?= {0,3}(?:[-*]|\d+[.)]) )/, 200);
  const termsIn = items.map((item) => new Set(termsOf(item)));
  const asked = [...tellingTerms(goal)];
  const rarities = asked.map((term) => ({ term, rarity: 1 / termsIn.filter((terms) => terms.has(term)).length }));
  const fits = termsIn.map((terms) => sum(rarities.map(({ term, rarity }) => (terms.has(term) ? rarity : 0))));
  const least = Math.max(...fits) / 2;
  return items.filter((_, i) => (fits[i] ?? 0) >= least).join("\n");
}

/** A pattern for code where it is not part of a longer word. */
export function wholly(code: string): RegExp {
  const [before, after] = [/^[\w$]/.test(code) ? "(?<![\\w$])" : "", /[\w$]$/.test(code) ? "(?![\\w$])" : ""];
  return new RegExp(before + RegExp.escape(code) + after);
}

/** A flag is spelt in several ways: `--dry-run` is also `dry_run`, `dryRun` and `DRY_RUN`. */
export const spellingsOf = (flag: string): RegExp =>
  new RegExp(`\\b${flag.slice(2).split(/[-_]/).join("[-_]?")}\\b`, "i");

/** What a search adds to its hits, so that the next turn need not be spent on reading. */
import { pathMeant } from "../../base/paths-in-text.ts";
import { languageOf } from "../../syntax/languages.ts";
import { someOf } from "../../task/describe.ts";
import { inProject } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { Imports, importGraph } from "../map/imports.ts";
import { isWithin, mapOf } from "../map/modules.ts";
import { mapForModel } from "../map/text.ts";
import { definitionsUsed } from "../map/uses.ts";
import { nameIn } from "./grep.ts";
import type { Hit, SearchResult } from "./results.ts";

/** A longer definition is more likely to be paid for in vain than to save a turn. */
const SHORT = { lines: 25, chars: 1000 };
const MOST_BODIES = 3;
const MOST_USED = 8;
const MAP_CHARS = 3000;

/**
 * Gives the first few hits their whole definition, if it is short. When a name is sought, only its own definitions
 * get one, and a note says what a sole definition uses.
 */
export async function withDetails(index: WordIndex, result: SearchResult, query: string): Promise<SearchResult> {
  if (result.isNear) return result;
  const all = result.files.flatMap(({ path, hits }) => hits.map((hit) => ({ path, hit })));
  const name = nameIn(query.trim().replace(/\(\)?$/, ""));
  const defining = all.filter(({ hit }) => hit.symbol?.split(".").at(-1) === name);
  // Of many exact matches, the first few are no likelier than the rest.
  const others = result.total && all.length > MOST_BODIES ? [] : all;
  const chosen = (defining.length > 0 ? defining : others).slice(0, MOST_BODIES);
  for (const { path, hit } of chosen) if (hit.symbol) hit.body = bodyOf(hit, (await index.read(path)).lines);

  const [only, rival] = defining;
  const used = only && !rival ? await definitionsUsed(new Imports(index), { ...only.hit, path: only.path }) : [];
  if (used.length === 0) return result;
  const places = used.map(
    ({ qualified, path, start }) => `${qualified} (${path === only?.path ? "line " : `${path}:`}${start})`,
  );
  return { ...result, notes: [...result.notes, `${only?.hit.symbol} uses ${someOf(places, MOST_USED)}.`] };
}

/** A matching line may lie in the comment above the definition. */
function bodyOf({ start, end, lines: matching }: Hit, lines: string[]): Hit["body"] {
  const first = Math.min(start, ...matching.slice(0, 1).map(({ number }) => number));
  const body = lines.slice(first - 1, end);
  const isShort = body.length <= SHORT.lines && body.join("\n").length <= SHORT.chars;
  return isShort ? body.map((text, i) => ({ number: first + i, text })) : undefined;
}

/** The map of the file or folder that a query spells, if it does. A bare word is a word, even if a folder has that name. */
export async function mapFor(index: WordIndex, query: string, patienceMs: number): Promise<SearchResult["map"]> {
  if (!/[./]/.test(query) || query.includes("\n")) return undefined;
  const { paths } = index;
  const written = inProject(index.root, query) || ".";
  const path = paths.some((file) => isWithin(written, file)) ? written : pathMeant(written, paths);
  // A README has no map, and is not worth the wait for one.
  if (!path || !paths.some((file) => isWithin(path, file) && languageOf(file))) return undefined;
  const map = mapOf(await importGraph(index, patienceMs), path === "." ? undefined : path);
  const [first] = map.modules;
  if (!first) return undefined;
  const text = mapForModel(map, MAP_CHARS);
  if (!first.isFile || first.path !== path) return { path, text };
  // A file also depends on the others of its package, and on what its imports pass on.
  const used = await definitionsUsed(new Imports(index), { path, start: 1, end: first.lines });
  const others = new Set(used.map((each) => each.path)).difference(
    new Set([path, ...first.uses.map((each) => each.path)]),
  );
  const indirect = others.size > 0 ? `\n  uses, with no import of its own, ${someOf([...others], 20)}` : "";
  return { path, text: text + indirect };
}

/** The one search behind the tool and the command: exact where the query occurs as written, ranked where it describes. */
import { UserError } from "../../base/user-error.ts";
import { within } from "../../base/within.ts";
import { pathFilter } from "../../files/glob.ts";
import type { WordIndex } from "../index/word-index.ts";
import { partsOf, termsOf } from "../terms.ts";
import type { Meaning } from "../vectors/meaning.ts";
import { ownersOf, type ScoredChunk } from "./chunks.ts";
import { mapFor, withDetails } from "./details.ts";
import { grep } from "./grep.ts";
import { isProse } from "./patterns.ts";
import { MAX_QUERY_CHARS, parseQuery } from "./query.ts";
import { rank } from "./rank.ts";
import { type FileHits, type Hit, headLineOf, type SearchResult } from "./results.ts";
import type { Scorer } from "./scorer.ts";
import type { Candidate } from "./signals.ts";

export interface SearchOptions {
  /** A folder, a file or a glob, relative to the project. */
  path?: string;
  regex?: boolean;
  /** The most files to return. */
  limit?: number;
  /** How long to wait for the word index before using what is ready. Exact results are complete either way. */
  patienceMs?: number;
}

const RANKED_FILES = 6;
const NEAR_NAMES = 3;
const LINES_PER_HIT = 4;
const PATIENCE_MS = 3000;

/** One name, as in `tax_for`, `def total` or `cart.total()`. One plain word may be a description, as "authentication" is. */
const ONE_NAME = /^(?![A-Z]?[a-z]+$)(?:(?:class|def|fn|func|function) )?(?:[\w$]+(?:\.|::))*([\w$]+)(?:\(\)?)?$/;

/** `Cart.total` and `Cart::total` name a definition, though its own line spells only `total`. */
const QUALIFIED = /^[\w$]+((\.|::|#|->)[\w$]+)+[?!]?(\(\))?$/;

const NO_MATCH = "No match. Ignored files and secrets are not searched.";
const NO_EXACT_MATCH = "No exact match, outside ignored files and secrets. The nearest:";

/** The path of a file or a folder gives its map, before the lines that spell it. */
export async function searchProject(
  index: WordIndex,
  meaning: Meaning,
  asked: string,
  options: SearchOptions,
): Promise<SearchResult> {
  const result = await withDetails(index, await find(index, meaning, asked, options), asked);
  const map = options.regex ? undefined : await mapFor(index, asked.trim(), options.patienceMs ?? PATIENCE_MS);
  if (!map) return result;
  // Guesses are not wanted beside it, nor is every line with a dot.
  return result.total && /[^./\s]/.test(asked) ? { ...result, map } : { files: [], notes: [], map };
}

async function find(index: WordIndex, meaning: Meaning, asked: string, options: SearchOptions): Promise<SearchResult> {
  const text = options.regex ? asked : asked.trim();
  if (text === "") throw new UserError("The query is empty. Give a name, some exact text or a description.");
  if (text.length > MAX_QUERY_CHARS)
    throw new UserError(`The query is over ${MAX_QUERY_CHARS} characters. Shorten it.`);
  const query = parseQuery(text);
  const describes = !options.regex && (isProse(text) || text.includes("\n"));
  // Asked first, so that the embedding model loads while the disk is read.
  const nearness = describes ? meaning.ask(query) : undefined;
  const accepts = pathFilter(index.root, options.path ?? "");
  await index.scan();
  const files = index.files.filter(({ path }) => accepts(path));
  if (files.length === 0 && options.path) {
    return { files: [], notes: [`No file to search at ${options.path}. Ignored files and secrets are left out.`] };
  }
  const caughtUp = () => index.catchUp().then(() => true);
  const isReady = (ms: number) => within(options.patienceMs ?? ms, caughtUp());

  // Only files that hold a description's words can match it exactly. Its first and last word may be parts of longer ones.
  const ready = !options.regex && (await isReady(describes ? PATIENCE_MS : 100));
  const terms = ready && describes && text === query.title ? termsOf(text.split(/\s+/).slice(1, -1).join(" ")) : [];
  const suspects = terms.length > 0 ? index.mayHold(terms) : undefined;
  const searched = files.filter(({ path }) => suspects?.has(path) ?? true);
  const exact = await grep(index, searched, text, options);
  if (options.regex) return exact.total ? exact : { ...exact, notes: [NO_MATCH, ...exact.notes] };
  const defining = describes ? [] : await qualifiedDefinitions(index, text, accepts);
  if (defining.length > 0) return withDefinitions(defining, exact, text, options.limit);
  if (exact.files.length > 0 && !describes) return exact;

  const notes = exact.files.length > 0 ? [] : exact.notes;
  if (!(ready || (!describes && (await isReady(PATIENCE_MS)))))
    notes.push(`Ranked from the ${index.done} of ${index.total} new files indexed so far.`);
  const count = options.limit ?? RANKED_FILES;
  const name = ONE_NAME.exec(text)?.[1];
  const ranking = await rank(index, query, {
    count,
    accepts,
    nearness: name ? undefined : (nearness ?? meaning.ask(query)),
  });
  if (name) {
    const near = nearNames(ranking.files, name).slice(0, options.limit);
    return { files: near, notes: [near.length > 0 ? NO_EXACT_MATCH : NO_MATCH, ...notes], isNear: true };
  }
  const ranked: FileHits[] = [];
  for (const file of ranking.files.slice(0, count)) {
    const hits =
      exact.files.find(({ path }) => path === file.path)?.hits ?? (await bestHits(index, file, ranking.scorer));
    ranked.push({ path: file.path, score: file.score, hits });
  }
  const others = exact.files.filter(({ path }) => !ranked.some((file) => file.path === path));
  const all = [...ranked, ...others.map((file) => ({ ...file, score: 0 }))].slice(0, options.limit);
  const unlisted =
    (exact.total?.files ?? 0) - all.filter(({ path }) => exact.files.some((file) => file.path === path)).length;
  if (unlisted > 0)
    notes.push(`Files left out that hold these very words: ${unlisted}. Put the words in quotes to list those.`);
  if (all.length === 0) notes.unshift(NO_MATCH);
  else if (!describes) notes.unshift(NO_EXACT_MATCH);
  if (meaning.fault) notes.push(meaning.fault);
  return { files: all, notes, isNear: !describes };
}

/** The first line of each definition that the query names with its owner. */
async function qualifiedDefinitions(index: WordIndex, query: string, accepts: (path: string) => boolean) {
  if (!QUALIFIED.test(query)) return [];
  const parts = query.replace("()", "").split(/\.|::|#|->/);
  const name = parts.at(-1) ?? "";
  const fits = ({ qualified }: { qualified: string }) => `.${qualified}`.endsWith(`.${parts.join(".")}`);
  const defining = index.definitionsNamed(name).filter(fits);
  const paths = new Set(defining.map(({ path }) => path));
  const files: FileHits[] = [];
  for (const path of [...paths].filter(accepts).slice(0, 5)) {
    const { lines, definitions } = await index.read(path);
    const hits = definitions.filter(fits).map((each) => headLineOf(each, lines));
    if (hits.length > 0) files.push({ path, score: 0, hits });
  }
  return files;
}

/** Definitions first, then the lines that spell the query. `cart.total` is no match for `Cart.total`, so those are left out. */
function withDefinitions(defining: FileHits[], exact: SearchResult, text: string, limit?: number): SearchResult {
  const linesIn = (files: FileHits[]) => files.flatMap(({ hits }) => hits.flatMap(({ lines }) => lines));
  if (!linesIn(exact.files).some((line) => line.text.includes(text))) {
    const note = `No line spells ${text}. For its uses, search for the last name alone.`;
    return { files: defining.slice(0, limit), notes: [note] };
  }
  const total = { lines: 0, files: 0, ...exact.total };
  const first = defining.map(({ path, hits }) => {
    const same = exact.files.find((file) => file.path === path);
    const listed = new Set(linesIn(same ? [same] : []).map(({ number }) => number));
    const added = hits.filter(({ lines }) => !lines.some(({ number }) => listed.has(number)));
    total.lines += added.length;
    if (!same) total.files++;
    return { path, score: exact.files[0]?.score ?? 0, hits: [...added, ...(same?.hits ?? [])] };
  });
  const others = exact.files.filter(({ path }) => !first.some((file) => file.path === path));
  return { ...exact, files: [...first, ...others].slice(0, limit), total };
}

/** The few definitions whose names have at least half of their words in common with the query, a line each. */
function nearNames(files: Candidate[], wanted: string): FileHits[] {
  const wordsOf = (name: string) => new Set(partsOf(name).flatMap(termsOf));
  const asked = wordsOf(wanted);
  const likeness = (name: string) => {
    const own = wordsOf(name);
    return own.intersection(asked).size / Math.max(own.size, asked.size, 1);
  };
  const sharedStart = (name: string) => [...`${wanted}\n`].findIndex((letter, i) => letter !== name[i]);
  const best = files
    .flatMap((file) => file.definitions.map((definition) => ({ file, definition, score: likeness(definition.name) })))
    .filter(({ score }) => score >= 0.5)
    .sort((a, b) => b.score - a.score || sharedStart(b.definition.name) - sharedStart(a.definition.name))
    .slice(0, NEAR_NAMES);
  return [...Map.groupBy(best, ({ file }) => file)].map(([{ path, lines }, found]) => ({
    path,
    score: found[0]?.score ?? 0,
    hits: found.map(({ definition }) => headLineOf(definition, lines)),
  }));
}

/** A file's best chunks, each shown by the lines that say most about the query. */
async function bestHits(index: WordIndex, file: Candidate, scorer: Scorer): Promise<Hit[]> {
  const owners = ownersOf(file.lines, await index.definitions(file.path, file.text));
  const show = ({ start, end }: ScoredChunk): Hit => {
    const lines = file.lines
      .slice(start - 1, end)
      .map((text, i) => ({ number: start + i, text, score: scorer.coverage(scorer.count(text)) }));
    const [first, ...rest] = lines.sort((a, b) => b.score - a.score);
    const owner = owners[first?.number ?? start];
    const more = rest.filter(({ number, score }) => (score > 0 || number === owner?.start) && owners[number] === owner);
    const shown = [...(first ? [first] : []), ...more]
      .slice(0, LINES_PER_HIT)
      .map(({ number, text }) => ({ number, text }));
    return {
      start: owner?.start ?? start,
      end: owner?.end ?? end,
      symbol: owner?.qualified,
      lines: shown.sort((a, b) => a.number - b.number),
    };
  };
  const top = file.chunks[0]?.score ?? 0;
  return file.chunks
    .slice(0, 2)
    .filter(({ score }) => score >= 0.8 * top)
    .map(show);
}

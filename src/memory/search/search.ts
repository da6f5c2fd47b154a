/** The one search behind the tool and the command: exact where the query occurs as written, ranked where it describes. */
import { UserError } from "../../config/user-error.ts";
import { pathFilter } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { within } from "../pace.ts";
import type { Meaning } from "../vectors/meaning.ts";
import { grep, linesOf } from "./grep.ts";
import { isProse, patternsOf } from "./patterns.ts";
import { MAX_QUERY_CHARS, parseQuery } from "./query.ts";
import { type RankedChunk, type RankedFile, rank } from "./rank.ts";
import type { FileHits, Hit, SearchResult } from "./results.ts";
import type { Scorer } from "./scorer.ts";

export interface SearchOptions {
  /** A folder, a file or a glob, relative to the project. */
  path?: string;
  regex?: boolean;
  /** The most files to return. */
  limit?: number;
  /** How long a ranked search waits for the word index before it uses what is ready. */
  patienceMs?: number;
}

const EXACT_FILES = 60;
const RANKED_FILES = 6;
const LINES_A_HIT = 4;

export async function search(
  index: WordIndex,
  meaning: Meaning,
  asked: string,
  options: SearchOptions,
): Promise<SearchResult> {
  const text = options.regex ? asked : asked.trim();
  if (text === "") throw new UserError("The query is empty. Give a name, some exact text or a description.");
  if (text.length > MAX_QUERY_CHARS)
    throw new UserError(`The query is over ${MAX_QUERY_CHARS} characters. Shorten it.`);
  const query = parseQuery(text);
  const describes = !options.regex && (isProse(text) || text.includes("\n"));
  // Asked for first, so that the embedding model loads while the disk is read.
  const early = describes ? meaning.ask(query) : undefined;
  const accepts = pathFilter(options.path ?? "");
  const files = (await index.scan()).filter(({ path }) => accepts(path));
  if (files.length === 0 && options.path) {
    return { files: [], notes: [`No file to search at ${options.path}. Ignored files and secrets are left out.`] };
  }

  const matches = await grep(index, files, text, patternsOf(text, options.regex ?? false));
  const { pattern, notes } = matches;
  const exact: FileHits[] = [];
  for (const file of matches.files.slice(0, options.limit ?? EXACT_FILES)) {
    if (pattern) exact.push(await linesOf(index, file, text, pattern));
  }
  const total = { lines: matches.files.reduce((sum, { count }) => sum + count, 0), files: matches.files.length };
  if (pattern && !describes) return { files: exact, total, notes };
  const nothing = "No match. Ignored files and secrets are not searched.";
  if (options.regex) return { files: [], notes: [nothing, ...notes] };

  const ready = await within(
    options.patienceMs ?? 3000,
    index.catchUp().then(() => true),
  );
  if (!ready) notes.push(`Ranked from the ${index.done} of ${index.total} new files that are indexed so far.`);
  const count = options.limit ?? RANKED_FILES;
  const ranking = await rank(index, query, { count, accepts, nearness: early ?? meaning.ask(query) });
  const ranked: FileHits[] = [];
  for (const file of ranking.files) {
    const literal = exact.find(({ path }) => path === file.path);
    ranked.push({
      path: file.path,
      score: file.score,
      hits: literal?.hits ?? (await bestHits(index, file, ranking.scorer)),
    });
  }
  const others = exact
    .filter(({ path }) => !ranked.some((file) => file.path === path))
    .map((file) => ({ ...file, score: 0 }));
  const all = [...ranked, ...others].slice(0, options.limit);
  if (all.length === 0) notes.unshift(nothing);
  else if (!pattern && !describes)
    notes.unshift("No exact match, outside ignored files and secrets. These are the nearest.");
  const unlisted = total.files - all.filter(({ path }) => exact.some((file) => file.path === path)).length;
  if (unlisted > 0) notes.push(`${unlisted} more files hold these very words. Put them in quotes to list those.`);
  if (meaning.fault) notes.push(meaning.fault);
  return { files: all, notes };
}

/** A file's best chunks, each shown by its first line and the lines that say most about the query. */
async function bestHits(index: WordIndex, file: RankedFile, scorer: Scorer): Promise<Hit[]> {
  const definitions = await index.definitions(file.path, file.text);
  const top = file.chunks[0]?.score ?? 0;
  const show = ({ start, end }: RankedChunk): Hit => {
    const scored = file.lines
      .slice(start - 1, end)
      .map((text, i) => ({ number: start + i, text, score: scorer.coverage(scorer.count(text)) }));
    const telling = scored
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, LINES_A_HIT);
    const lines = (telling.length > 0 ? telling : scored.slice(0, 1)).map(({ number, text }) => ({ number, text }));
    const at = lines[0]?.number ?? start;
    const owner = definitions.findLast(
      (each) => each.start <= Math.max(at, start) + 0 && at <= each.end && each.end > each.start,
    );
    return {
      start: owner?.start ?? start,
      end: owner?.end ?? end,
      symbol: owner?.qualified,
      lines: lines.sort((a, b) => a.number - b.number),
    };
  };
  return file.chunks
    .slice(0, 2)
    .filter(({ score }) => score >= 0.8 * top)
    .map(show);
}

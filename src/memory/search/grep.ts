/** Exact and regex search. It reads the disk and not the index, so it is complete at any moment. */
import { basename, extname } from "node:path";
import { Pace } from "../../base/pace.ts";
import { pathFilter } from "../../files/glob.ts";
import { splitLines } from "../../files/text.ts";
import { kindOrderOf, type ProjectFile, readText } from "../files.ts";
import { isMinor } from "../index/cards.ts";
import type { WordIndex } from "../index/word-index.ts";
import { partsOf } from "../terms.ts";
import { ownersOf } from "./chunks.ts";
import { isIdentifier, type Pattern, patternsOf } from "./patterns.ts";
import { byScore, type FileHits, type Hit, type SearchResult } from "./results.ts";

interface MatchedFile {
  path: string;
  /** Matching lines. */
  count: number;
  score: number;
}

const MAX_FILES = 60;
const MAX_SEARCHED_BYTES = 20 * 1024 * 1024;
const MAX_LINES_PER_FILE = 2000;
const TIME_LIMIT_MS = 20_000;
/** Reading the clock costs as much as matching a usual line, so it is not read for each. */
const LINES_PER_CLOCK_CHECK = 4;
const DECLARER =
  /\b(class|def|enum|fn|fun|func|function|interface|module|struct|trait|type|const|let|var|val|define)\b!?\*? +(\(.{1,60}\) )?$/;

/** The matching lines, best file first. The result has a `total` only if something matched. */
export async function grep(
  index: WordIndex,
  files: ProjectFile[],
  query: string,
  { regex = false, limit = MAX_FILES },
): Promise<SearchResult> {
  const { pattern, found, notes } = await matchFiles(index, files, query, patternsOf(query, regex));
  const namesakes = /^\S{0,200}[./]\S{0,200}$/.test(query)
    ? files.map(({ path }) => path).filter(pathFilter(index.root, `**/${query}`))
    : [];
  if (namesakes.length > 0)
    notes.push(`Files of this name: ${namesakes.slice(0, 20).join(" ")}${namesakes.length > 20 ? " …" : ""}`);
  if (!pattern) return { files: [], notes };
  const listed: FileHits[] = [];
  for (const file of found.sort(byScore).slice(0, limit)) listed.push(await hitsIn(index, file, query, pattern));
  const total = { lines: found.reduce((sum, { count }) => sum + count, 0), files: found.length };
  return { files: listed.sort((a, b) => b.score - a.score), total, notes };
}

/** The likeliest of the patterns that matches anything, and the files that it matches. */
async function matchFiles(index: WordIndex, files: ProjectFile[], query: string, patterns: Pattern[]) {
  const pace = new Pace(index.signal);
  const deadline = performance.now() + TIME_LIMIT_MS;
  const score = scorerFor(index, query);
  const notes: string[] = [];
  let linesTried = 0;
  let tried = patterns;
  let found: MatchedFile[] = [];
  for (const [done, { path, size }] of patterns.length > 0 ? files.entries() : []) {
    if (size === 0) continue;
    if (pace.due) await pace.rest();
    const text = readText(index.root, path, MAX_SEARCHED_BYTES) ?? "";
    let all: string[] | undefined;
    for (const [i, { matches, mayMatch }] of tried.entries()) {
      if (!mayMatch(text)) continue;
      all ??= splitLines(text);
      const lines: string[] = [];
      for (const line of all) {
        if (matches(line)) lines.push(line);
        if (++linesTried % LINES_PER_CLOCK_CHECK > 0 || !pace.due) continue;
        await pace.rest();
        if (performance.now() > deadline) break;
      }
      if (lines.length === 0) continue;
      // Once a likelier reading has matched, the others are of no more interest.
      if (i < tried.length - 1) [tried, found] = [tried.slice(0, i + 1), []];
      found.push({ path, count: lines.length, score: score(path, lines) });
      break;
    }
    if (performance.now() > deadline) {
      notes.push(
        `Stopped after ${TIME_LIMIT_MS / 1000} s with ${files.length - done} files to go. Simplify the pattern or give a path.`,
      );
      break;
    }
  }
  const large = files.filter(({ size }) => size > MAX_SEARCHED_BYTES).map(({ path }) => path);
  if (large.length > 0)
    notes.push(`Not searched, being over 20 MiB: ${large.slice(0, 3).join(", ")}${large.length > 3 ? ", …" : "."}`);
  const pattern = found.length > 0 ? tried.at(-1) : undefined;
  return { pattern, found, notes: pattern?.note ? [pattern.note, ...notes] : notes };
}

/** The name that `Cart.total` or `def total` asks about. */
export const nameIn = (query: string) => query.split(/\.|::| /).at(-1) ?? "";

/**
 * Orders files: those that seem to define the name, then those that hold it as a whole word, source before the rest,
 * and then by how much each says about it. `hitsIn` adds to the score of a file whose parse shows the definition.
 */
function scorerFor(index: WordIndex, query: string): (path: string, lines: string[]) => number {
  const name = nameIn(query);
  const whole = isIdentifier(name) ? new RegExp(`(?<![\\w$])${RegExp.escape(name)}(?![\\w$])`) : undefined;
  const defining = new Set(index.definitionsNamed(name).map(({ path }) => path));
  const spelling = (text: string) => partsOf(text).join("").replace(/s$/, "");
  return (path, lines) => {
    const uses = whole ? lines.filter((line) => whole.test(line)) : lines;
    const declares = whole && uses.some((line) => DECLARER.test(line.slice(0, line.search(whole)).slice(-100)));
    const kind = kindOrderOf(path);
    return (
      (declares || defining.has(path) ? 5 : 0) +
      (uses.length > 0 ? 12 : 0) +
      (kind === 0 ? 12 : 4 - kind) +
      (spelling(basename(path, extname(path))) === spelling(name) ? 2 : 0) +
      Math.min(3, Math.log(1 + uses.length + lines.length / 10))
    );
  };
}

/** A file's matching lines, gathered under the definitions that hold them. The definition of the name comes first. */
async function hitsIn(index: WordIndex, file: MatchedFile, query: string, { matches }: Pattern): Promise<FileHits> {
  const { lines, definitions } = await index.read(file.path, MAX_SEARCHED_BYTES);
  const owners = ownersOf(lines, definitions);
  const hits: Hit[] = [];
  const matching = lines.entries().filter(([, text]) => matches(text));
  for (const [i, text] of matching.take(MAX_LINES_PER_FILE)) {
    const [number, owner, last] = [i + 1, owners[i + 1], hits.at(-1)];
    const { start = number, end = number, qualified: symbol } = owner ?? {};
    if (last && owners[last.lines[0]?.number ?? 0] === owner) {
      last.lines.push({ number, text });
      last.end = end;
    } else hits.push({ start, end, symbol, lines: [{ number, text }] });
  }
  const named = definitions.filter(({ name }) => name === nameIn(query));
  const defines = ({ lines }: Hit) =>
    Number(lines.some(({ number }) => named.some(({ start, end }) => start <= number && number <= end)));
  const isMajor = named.some((each) => !isMinor(each));
  const bonus = (isMajor ? 12 : 0) + (named.some(({ depth }) => depth === 0) ? 3 : 0);
  return { path: file.path, score: file.score + bonus, hits: hits.sort((a, b) => defines(b) - defines(a)) };
}

/** Exact and regex search. It reads the disk and not the index, so it is complete at any moment. */
import { basename, extname } from "node:path";
import { Pace } from "../../base/pace.ts";
import { splitLines } from "../../files/text.ts";
import { KINDS, kindOf, MAX_INDEXED_BYTES, type ProjectFile, readText } from "../files.ts";
import { isMinor } from "../index/cards.ts";
import type { WordIndex } from "../index/word-index.ts";
import { partsOf } from "../terms.ts";
import { ownersOf } from "./chunks.ts";
import { isIdentifier, type Pattern } from "./patterns.ts";
import type { FileHits, Hit } from "./results.ts";

export interface Matches {
  pattern: Pattern | undefined;
  /** Best first. */
  files: MatchedFile[];
  notes: string[];
}

export interface MatchedFile {
  path: string;
  /** Matching lines. */
  count: number;
  score: number;
}

const MAX_SEARCHED_BYTES = 20 * 1024 * 1024;
const MAX_LINES_A_FILE = 2000;
const TIME_LIMIT_MS = 20_000;
/** A glance at the clock costs as much as trying a usual line. */
const LINES_A_GLANCE = 4;
const DECLARER =
  /\b(class|def|enum|fn|fun|func|function|interface|module|struct|trait|type|const|let|var|val|define)\b!?\*? +(\(.{1,60}\) )?$/;

export async function grep(
  index: WordIndex,
  files: ProjectFile[],
  query: string,
  patterns: Pattern[],
): Promise<Matches> {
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
        if (++linesTried % LINES_A_GLANCE > 0 || !pace.due) continue;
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
  found.sort((a, b) => b.score - a.score || (a.path < b.path ? -1 : 1));
  return { pattern, files: found, notes: pattern?.note ? [pattern.note, ...notes] : notes };
}

/** The name that `Cart.total` or `def total` asks about. */
const nameIn = (query: string) => query.split(/\.|::| /).at(-1) ?? "";

/**
 * Orders files: those that seem to define the name, then those that hold it as a whole word, source before the rest,
 * and then by how much each says about it. `linesOf` adds to the score of a file whose parse shows the definition.
 */
function scorerFor(index: WordIndex, query: string): (path: string, lines: string[]) => number {
  const name = nameIn(query);
  const whole = isIdentifier(name) ? new RegExp(`(?<![\\w$])${RegExp.escape(name)}(?![\\w$])`) : undefined;
  const defining = new Set(index.definitionsNamed(name).map(({ path }) => path));
  const spelling = (text: string) => partsOf(text).join("").replace(/s$/, "");
  return (path, lines) => {
    const uses = whole ? lines.filter((line) => whole.test(line)) : lines;
    const declares = whole && uses.some((line) => DECLARER.test(line.slice(0, line.search(whole)).slice(-100)));
    const kind = KINDS.indexOf(kindOf(path));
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
export async function linesOf(
  index: WordIndex,
  file: MatchedFile,
  query: string,
  { matches }: Pattern,
): Promise<FileHits> {
  const text = readText(index.root, file.path, MAX_SEARCHED_BYTES) ?? "";
  const lines = splitLines(text);
  const definitions = text.length > MAX_INDEXED_BYTES ? [] : await index.definitions(file.path, text);
  const owners = ownersOf(lines, definitions);
  const hits: Hit[] = [];
  let count = 0;
  let last: (typeof owners)[number];
  for (const [i, line] of lines.entries()) {
    if (!matches(line)) continue;
    if (++count > MAX_LINES_A_FILE) break;
    const [number, owner] = [i + 1, owners[i + 1]];
    if (hits.length === 0 || owner !== last)
      hits.push({ start: owner?.start ?? number, end: owner?.end ?? number, symbol: owner?.qualified, lines: [] });
    const hit = hits[hits.length - 1];
    if (hit) hit.end = Math.max(hit.end, number);
    hit?.lines.push({ number, text: line });
    last = owner;
  }
  const named = definitions.filter(({ name }) => name === nameIn(query));
  const defines = ({ lines }: Hit) =>
    Number(lines.some(({ number }) => named.some(({ start, end }) => start <= number && number <= end)));
  const isMajor = named.some((each) => !isMinor(each));
  const bonus = (isMajor ? 12 : 0) + (named.some(({ depth }) => depth === 0) ? 3 : 0);
  return { path: file.path, score: file.score + bonus, hits: hits.sort((a, b) => defines(b) - defines(a)) };
}

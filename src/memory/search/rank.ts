/**
 * Ranks in two stages. The index proposes a few dozen files; those are then read from the disk and scored closely,
 * definition by definition. So a result never shows old lines, and the index needs only one row of words a file.
 */
import { splitLines } from "../../files/text.ts";
import { type FileKind, kindOf, readText } from "../files.ts";
import { WHOLE_FILE } from "../index/cards.ts";
import type { WordIndex } from "../index/word-index.ts";
import { chunksOf, type ScoredChunk } from "./chunks.ts";
import { namedDefinitions, namedFiles } from "./mentions.ts";
import type { SearchQuery } from "./query.ts";
import { byScore } from "./results.ts";
import { greatest, rarityOf, Scorer } from "./scorer.ts";
import { type Candidate, type Evidence, namesScore, pooled, RANKING_SIGNALS } from "./signals.ts";

/** How near each card is to the query, by path and then by the card's first line. Higher is nearer; 0 is unrelated. */
export type Nearness = Map<string, Map<number, number>>;

export interface RankOptions {
  /** How many files are wanted. More may come back. */
  count: number;
  accepts(path: string): boolean;
  /** Files to score whatever the index says of them, and to cut into definitions whatever their kind. */
  include?: string[];
  nearness?(): Promise<Nearness | undefined>;
}

const DEMOTION: Record<FileKind, number> = { source: 1, test: 0.55, doc: 0.55, data: 0.55, generated: 0.3 };

/** Tests, docs and data rank below source, unless they are what the query asks about. */
const weightOfKind = (kind: FileKind, query: SearchQuery) => (query.kinds.has(kind) ? 1.3 : DEMOTION[kind]);

/** The files, best first, and the evidence that they were scored by. */
export async function rank(index: WordIndex, query: SearchQuery, options: RankOptions) {
  const { accepts, include = [] } = options;
  const { scorer, rough } = consultIndex(index, query);
  const [inFiles, inDefinitions] = [namedFiles(query, index.paths), namedDefinitions(query, index)];
  const evidence: Evidence = { query, scorer, namedFiles: inFiles, namedDefinitions: inDefinitions };
  const files = new Map<string, Candidate>();
  const consider = async (paths: string[]) => {
    for (const path of paths) {
      const file = files.has(path) ? undefined : await read(index, path, scorer, include.includes(path));
      if (file) files.set(path, file);
    }
  };
  /** Considers the `count` items whose scores are highest. */
  const considerBest = <T extends { path: string }>(count: number, items: T[], scoreOf: (item: T) => number) =>
    consider(
      items
        .filter(({ path }) => accepts(path))
        .map((item) => ({ path: item.path, score: scoreOf(item) }))
        .filter(({ score }) => score > 0)
        .sort(byScore)
        .slice(0, count)
        .map(({ path }) => path),
    );
  const defining = [...new Set(inDefinitions.map(({ definition }) => definition.path))].map((path) => ({ path }));
  await considerBest(options.count + 14, rough, ({ kind, score }) => score * weightOfKind(kind, query));
  await considerBest(2, rough, ({ score }) => score);
  await considerBest(5, defining, ({ path }) => namesScore(path, inDefinitions));
  await considerBest(10, inFiles, ({ rivals }) => 1 / rivals);
  await consider(include);
  // Meaning comes last, since the embedding model may still be loading.
  const nearness: Nearness = (await options.nearness?.()) ?? new Map();
  const near = Array.from(nearness, ([path, cards]) => ({ path, cards }));
  await considerBest(8, near, ({ cards }) => pooled([...cards.values()]));
  return { ...evidence, files: judge([...files.values()], nearness, evidence) };
}

/** Weighs each term by its rarity, and scores roughly every file that holds one. */
function consultIndex(index: WordIndex, query: SearchQuery) {
  const files = index.texts();
  const scores = new Map<number, number>();
  const weights = new Map<string, number>();
  for (const [term, emphasis] of query.terms) {
    const postings = index.postings(term);
    // FTS5's own formula gives no weight to a term that half the files hold, which in a small project is most terms.
    const weight = emphasis * rarityOf(postings.length, files.length);
    const strongest = postings.reduce((most, [, strength]) => Math.max(most, strength), 0);
    for (const [id, strength] of postings) scores.set(id, (scores.get(id) ?? 0) + (weight * strength) / strongest);
    weights.set(term, weight);
  }
  const rough = files.filter(({ id }) => scores.has(id)).map((file) => ({ ...file, score: scores.get(file.id) ?? 0 }));
  return { scorer: new Scorer(weights), rough };
}

/** Undefined for a file that is empty or cannot be read. */
async function read(index: WordIndex, path: string, scorer: Scorer, isIncluded: boolean) {
  const text = readText(index.root, path);
  if (!text) return undefined;
  const kind = kindOf(path);
  const lines = splitLines(text);
  const definitions = kind === "source" || isIncluded ? await index.definitions(path, text) : [];
  const counts = scorer.count("");
  const chunks = chunksOf(lines, definitions).map((chunk) => {
    const own = scorer.count(lines.slice(chunk.start - 1, chunk.end).join("\n"));
    scorer.add(counts, own);
    const name = chunk.owner?.qualified ?? "";
    scorer.add(own, scorer.count(`${path} ${name} ${name}`));
    return { ...chunk, score: scorer.bm25(own, 120) };
  });
  return { path, kind, text, lines, definitions, counts, nearness: new Map(), chunks, score: 0 };
}

function judge(files: Candidate[], nearness: Nearness, evidence: Evidence): Candidate[] {
  const weightOf = ({ kind }: Candidate) => weightOfKind(kind, evidence.query);
  const bestWords = greatest(files.flatMap((file) => file.chunks.map(({ score }) => score * weightOf(file))));
  const bestMeaning = greatest(nearness.values().flatMap((cards) => cards.values()));
  for (const file of files) {
    // Only source is embedded. The rest is taken to be as near in meaning as it is in words.
    const guess = ({ owner, start, score }: ScoredChunk) =>
      [owner?.start ?? start, bestMeaning * Math.min(1, score / bestWords) * 0.6] as const;
    const isGuessed = file.kind !== "source" && nearness.size > 0;
    file.nearness = nearness.get(file.path) ?? new Map(isGuessed ? file.chunks.map(guess) : []);
    for (const chunk of file.chunks) {
      const near =
        file.nearness.get(chunk.owner?.start ?? chunk.start) ?? (chunk.owner ? 0 : file.nearness.get(WHOLE_FILE));
      chunk.score = chunk.score / bestWords + (0.5 * (near ?? 0)) / bestMeaning;
    }
    file.chunks.sort((a, b) => b.score - a.score);
  }
  for (const { weight, relative, measure } of Object.values(RANKING_SIGNALS)) {
    const values = files.map((file) => measure(file, evidence) * weightOf(file));
    const scale = relative ? greatest(values) : 1;
    for (const [i, file] of files.entries()) file.score += (weight * (values[i] ?? 0)) / scale;
  }
  return files.sort(byScore);
}

/**
 * Ranks in two stages. The index proposes a few dozen files; those are then read from the disk and scored closely,
 * definition by definition. So a result never shows old lines, and the index needs only one row of words a file.
 */
import { splitLines } from "../../files/text.ts";
import { type Kind, kindOf, readText } from "../files.ts";
import type { IndexedDefinition } from "../index/database.ts";
import type { WordIndex } from "../index/word-index.ts";
import { type Chunk, chunksOf } from "./chunks.ts";
import { namedDefinitions, namedFiles } from "./mentions.ts";
import type { Query } from "./query.ts";
import { type Counts, Scorer } from "./scorer.ts";
import { type Evidence, namesScore, pooled, SIGNALS } from "./signals.ts";

/** How near each card is to the query, by path and then by the card's first line. Higher is nearer; 0 is unrelated. */
export type Nearness = Map<string, Map<number, number>>;

export interface ScoredChunk extends Chunk {
  /** 1 for the best words of any source file, and up to half as much again for meaning. */
  score: number;
}

export interface Candidate {
  path: string;
  kind: Kind;
  text: string;
  lines: string[];
  definitions: IndexedDefinition[];
  counts: Counts;
  nearness: Map<number, number>;
  /** Best first. */
  chunks: ScoredChunk[];
  score: number;
}

export interface RankOptions {
  /** How many files are wanted. More may come back. */
  count: number;
  accepts?(path: string): boolean;
  /** Files to score whatever the index says of them, and to cut into definitions whatever their kind. */
  include?: string[];
  nearness?(): Promise<Nearness | undefined>;
}

const DEMOTION: Record<Kind, number> = { source: 1, test: 0.55, doc: 0.55, data: 0.55, generated: 0.3 };

/** Tests, docs and data rank below source, unless they are what the query asks about. */
const weightOfKind = (kind: Kind, query: Query) => (query.kinds.has(kind) ? 1.3 : DEMOTION[kind]);

const greatest = (values: Iterable<number>) => Iterator.from(values).reduce((a, b) => Math.max(a, b), 1e-9);

const best = (scores: Iterable<readonly [string, number]>, count: number) =>
  [...scores]
    .filter(([, score]) => score > 0)
    .sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))
    .slice(0, count)
    .map(([path]) => path);

/** Best first. */
export async function rank(
  index: WordIndex,
  query: Query,
  options: RankOptions,
): Promise<Evidence & { files: Candidate[] }> {
  const { accepts = () => true } = options;
  const { scorer, rough } = consultIndex(index, query);
  const evidence: Evidence = {
    query,
    scorer,
    namedFiles: namedFiles(
      query,
      index.files.map(({ path }) => path),
    ),
    namedDefinitions: namedDefinitions(query, index),
  };
  const accepted = rough.filter(({ path }) => accepts(path));
  const included = options.include ?? [];
  const files = new Map<string, Candidate>();
  const consider = async (paths: string[]) => {
    for (const path of paths) {
      const file = files.has(path) ? undefined : await read(index, path, scorer, included.includes(path));
      if (file) files.set(path, file);
    }
  };
  const defining = new Set(evidence.namedDefinitions.map(({ definition }) => definition.path).filter(accepts));
  await consider([
    ...best(
      accepted.map(({ path, kind, score }) => [path, score * weightOfKind(kind, query)]),
      options.count + 14,
    ),
    ...best(
      accepted.map(({ path, score }) => [path, score]),
      2,
    ),
    ...best(
      defining.values().map((path) => [path, namesScore(path, evidence.namedDefinitions)]),
      5,
    ),
    ...best(
      evidence.namedFiles.filter(({ path }) => accepts(path)).map(({ path, rivals }) => [path, 1 / rivals]),
      10,
    ),
    ...included,
  ]);
  // Last, since the model may still be loading.
  const nearness = (await options.nearness?.()) ?? new Map<string, Map<number, number>>();
  const near = nearness.entries().filter(([path]) => accepts(path));
  await consider(
    best(
      near.map(([path, cards]) => [path, pooled([...cards.values()])]),
      8,
    ),
  );
  return { ...evidence, files: judge([...files.values()], nearness, evidence) };
}

/** Weighs each term by its rarity, and scores roughly every file that holds one. */
function consultIndex(index: WordIndex, query: Query) {
  const files = index.texts();
  const scores = new Map<number, number>();
  const weights = new Map<string, number>();
  for (const [term, emphasis] of query.terms) {
    const postings = index.postings(term);
    // FTS5's own formula gives no weight to a term that half the files hold, which in a small project is most terms.
    const weight = emphasis * Math.log(1 + (files.length - postings.length + 0.5) / (postings.length + 0.5));
    const strongest = postings.reduce((most, [, strength]) => Math.max(most, strength), 0);
    for (const [id, strength] of postings) scores.set(id, (scores.get(id) ?? 0) + (weight * strength) / strongest);
    weights.set(term, weight);
  }
  const rough = files.flatMap(({ id, path, kind }) =>
    scores.has(id) ? [{ path, kind, score: scores.get(id) ?? 0 }] : [],
  );
  return { scorer: new Scorer(weights), rough };
}

async function read(
  index: WordIndex,
  path: string,
  scorer: Scorer,
  isIncluded: boolean,
): Promise<Candidate | undefined> {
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
    const guess = () =>
      file.chunks.map(
        ({ owner, start, score }) =>
          [owner?.start ?? start, bestMeaning * Math.min(1, score / bestWords) * 0.6] as const,
      );
    file.nearness = nearness.get(file.path) ?? new Map(file.kind !== "source" && nearness.size > 0 ? guess() : []);
    for (const chunk of file.chunks) {
      const near = file.nearness.get(chunk.owner?.start ?? chunk.start) ?? (chunk.owner ? 0 : file.nearness.get(0));
      chunk.score = chunk.score / bestWords + (0.5 * (near ?? 0)) / bestMeaning;
    }
    file.chunks.sort((a, b) => b.score - a.score);
  }
  for (const { weight, relative, measure } of Object.values(SIGNALS)) {
    const values = files.map((file) => measure(file, evidence) * weightOf(file));
    const scale = relative ? greatest(values) : 1;
    for (const [i, file] of files.entries()) file.score += (weight * (values[i] ?? 0)) / scale;
  }
  return files.sort((a, b) => b.score - a.score || (a.path < b.path ? -1 : 1));
}

/**
 * Ranks in two stages. The index proposes a few dozen files; those are then read from the disk and scored closely,
 * definition by definition. So a result never shows old lines, and the index needs only one row a file.
 */
import { splitLines } from "../../workspace/text.ts";
import { type Kind, readText } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { type Chunk, chunksOf } from "./chunks.ts";
import { type NamedDefinition, type NamedFile, namedDefinitions, namedFiles } from "./mentions.ts";
import type { Query } from "./query.ts";
import { type Counts, Scorer } from "./scorer.ts";

/** How near each card is to the query, by file id and then by the card's first line. Higher is nearer; 0 is unrelated. */
export type Nearness = Map<number, Map<number, number>>;

export interface RankedChunk extends Chunk {
  /** 1 for the best chunk of any file. */
  score: number;
}

export interface RankedFile {
  path: string;
  kind: Kind;
  text: string;
  lines: string[];
  score: number;
  /** The share of the query's weight that this file's words cover. */
  coverage: number;
  /** Best first. */
  chunks: RankedChunk[];
  signals: Record<string, number>;
}

export interface Ranking {
  files: RankedFile[];
  namedFiles: NamedFile[];
  namedDefinitions: NamedDefinition[];
  scorer: Scorer;
}

const WEIGHTS: Record<string, number> = { chunks: 1, file: 1, path: 0.5, meaning: 1, names: 0.3, places: 0.3 };
const DEMOTION: Record<Kind, number> = { source: 1, test: 0.45, doc: 0.45, data: 0.45, generated: 0.25 };

export const weightOfKind = (kind: Kind, query: Query): number => (query.kinds.has(kind) ? 1.1 : DEMOTION[kind]);

/** The best three count, by halves. */
const pooled = (scores: number[]) =>
  scores
    .toSorted((a, b) => b - a)
    .slice(0, 3)
    .reduce((sum, score, i) => sum + score / 2 ** i, 0);

const best = <T>(items: T[], count: number, score: (item: T) => number) =>
  items
    .map((item) => ({ item, score: score(item) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ item }) => item);

export async function rank(
  index: WordIndex,
  query: Query,
  options: { count: number; accepts?: (path: string) => boolean; nearness?: () => Promise<Nearness | undefined> },
): Promise<Ranking> {
  const everything = index.texts();
  const all = everything.filter(({ path }) => options.accepts?.(path) ?? true);
  const rough = new Map<number, number>();
  const weights = new Map<string, number>();
  for (const [term, weight] of query.terms) {
    const postings = index.postings(term);
    const rarity = Math.log(1 + (everything.length - postings.length + 0.5) / (postings.length + 0.5));
    const strongest = postings.reduce((most, [, strength]) => Math.max(most, strength), 0);
    for (const [id, strength] of postings)
      rough.set(id, (rough.get(id) ?? 0) + (weight * rarity * strength) / strongest);
    weights.set(term, weight * rarity);
  }
  const scorer = new Scorer(weights);
  const places = namedFiles(
    query,
    all.map(({ path }) => path),
  );
  const names = namedDefinitions(query, index);
  const placeScore = new Map<string, number>();
  for (const { path, rivals } of places) placeScore.set(path, Math.max(placeScore.get(path) ?? 0, 1 / rivals));
  const nameScore = new Map<string, number>();
  for (const [path, found] of Map.groupBy(names, ({ definition }) => definition.path)) {
    const each = [...Map.groupBy(found, ({ mention }) => mention.name).values()].map((same) =>
      Math.max(...same.map(({ mention, rivals }) => ((mention.isCode ? 1 : 0.2) * (mention.inTitle ? 2 : 1)) / rivals)),
    );
    nameScore.set(path, pooled(each));
  }
  const nearness = (await options.nearness?.()) ?? new Map();
  const meaning = (id: number) => pooled([...(nearness.get(id)?.values() ?? [])]);
  const proposed = new Set([
    ...best(all, options.count + 20, ({ id, kind }) => (rough.get(id) ?? 0) * weightOfKind(kind, query)),
    ...best(all, 5, ({ id }) => rough.get(id) ?? 0),
    ...best(all, 10, ({ id }) => meaning(id)),
    ...best(all, 10, ({ path }) => (nameScore.get(path) ?? 0) + (placeScore.get(path) ?? 0)),
  ]);
  const files: RankedFile[] = [];
  for (const { id, path, kind } of proposed) {
    const text = readText(index.root, path);
    if (text === undefined) continue;
    const lines = splitLines(text);
    const definitions = kind === "source" ? await index.definitions(path, text) : [];
    const whole = scorer.count("");
    const chunks = chunksOf(lines, definitions).map((chunk) => {
      const counts: Counts = scorer.count(lines.slice(chunk.start - 1, chunk.end).join("\n"));
      scorer.add(whole, counts);
      scorer.add(counts, scorer.count(`${path} ${chunk.owner?.qualified ?? ""} ${chunk.owner?.qualified ?? ""}`));
      return { ...chunk, score: scorer.bm25(counts, 120) };
    });
    const signals = {
      chunks: pooled(chunks.map(({ score }) => score)),
      file: scorer.bm25(whole, 1500),
      path: scorer.bm25(scorer.count(path), 6),
      meaning: meaning(id),
      names: nameScore.get(path) ?? 0,
      places: placeScore.get(path) ?? 0,
    };
    chunks.sort((a, b) => b.score - a.score);
    files.push({ path, kind, text, lines, score: 0, coverage: scorer.coverage(whole), chunks, signals });
  }
  for (const [signal, weight] of Object.entries(WEIGHTS)) {
    const top = Math.max(1e-9, ...files.map(({ signals, kind }) => (signals[signal] ?? 0) * weightOfKind(kind, query)));
    for (const file of files)
      file.score += (weight * (file.signals[signal] ?? 0) * weightOfKind(file.kind, query)) / top;
  }
  const topChunk = Math.max(1e-9, ...files.map(({ chunks }) => chunks[0]?.score ?? 0));
  for (const chunk of files.flatMap(({ chunks }) => chunks)) chunk.score /= topChunk;
  files.sort((a, b) => b.score - a.score || (a.path < b.path ? -1 : 1));
  return { files: files.slice(0, options.count), namedFiles: places, namedDefinitions: names, scorer };
}

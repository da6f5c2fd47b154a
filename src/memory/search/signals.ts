/** The evidence that a file is the one wanted. A file's score is the weighted sum of these signals. */

import type { FileKind } from "../files.ts";
import type { IndexedDefinition } from "../index/database.ts";
import { termsOf } from "../terms.ts";
import type { ScoredChunk } from "./chunks.ts";
import type { NamedDefinition, NamedFile } from "./mentions.ts";
import type { SearchQuery } from "./query.ts";
import { type Counts, type Scorer, sum } from "./scorer.ts";

/** A file that was read for ranking. */
export interface Candidate {
  path: string;
  kind: FileKind;
  text: string;
  lines: string[];
  definitions: IndexedDefinition[];
  counts: Counts;
  nearness: Map<number, number>;
  /** Best first. A score is 1 for the best words of any source file, and up to half as much again for meaning. */
  chunks: ScoredChunk[];
  score: number;
}

export interface Evidence {
  query: SearchQuery;
  scorer: Scorer;
  namedFiles: NamedFile[];
  namedDefinitions: NamedDefinition[];
}

interface Signal {
  weight: number;
  /** Whether it has no natural scale, and is divided by the best candidate's value. */
  relative?: true;
  measure(file: Candidate, evidence: Evidence): number;
}

/** The sum of the highest `count` scores, each weighted less than the one before. */
export const pooled = (scores: number[], count = 3, decay = 0.5): number =>
  scores
    .toSorted((a, b) => b - a)
    .slice(0, count)
    .reduce((total, score, i) => total + score * decay ** i, 0);

const share = <T>(items: T[], test: (item: T) => boolean) => items.filter(test).length / (items.length || 1);

/** `conf` and `configur`, or `field` and `textfield`: names of files are often cut short or run together. */
const isAkin = (a: string, b: string) =>
  a === b ||
  (Math.min(a.length, b.length) > 2 && (a.startsWith(b) || b.startsWith(a) || (b.length > 3 && a.endsWith(b))));

/** How surely the query names a file's definitions. A name that many files define says little. */
export function namesScore(path: string, named: NamedDefinition[]): number {
  const own = Map.groupBy(
    named.filter(({ definition }) => definition.path === path),
    ({ mention }) => mention.name,
  );
  const surety = ({ mention, rivals }: NamedDefinition) =>
    ((mention.isCode ? 1 : 0.2) * (mention.inTitle ? 2 : 1)) / rivals;
  return pooled([...own.values()].map((same) => Math.max(...same.map(surety))));
}

export const RANKING_SIGNALS: Record<string, Signal> = {
  /** Its best definitions, by words and by meaning. */
  chunks: { weight: 2.8, relative: true, measure: ({ chunks }) => pooled(chunks.map(({ score }) => score)) },
  /** Its words as a whole. */
  file: { weight: 2, relative: true, measure: ({ counts }, { scorer }) => scorer.bm25(counts, 1500, 2, 0.4) },
  /** Its cards nearest to the query. */
  meaning: { weight: 1.7, relative: true, measure: ({ nearness }) => pooled([...nearness.values()], 6, 0.6) },
  /** How much of the query its path holds. */
  path: { weight: 0.7, relative: true, measure: ({ path }, { scorer }) => scorer.bm25(scorer.count(path), 6) },
  /** How much of its path the query holds. */
  address: {
    weight: 1.2,
    measure: ({ path }, { query }) =>
      share([...new Set(termsOf(path.replace(/\.\w+$/, "")))], (term) =>
        query.terms.keys().some((asked) => isAkin(term, asked)),
      ),
  },
  /** Neighbouring words of the title that are neighbours in it too. */
  phrases: {
    weight: 1,
    relative: true,
    measure: ({ text }, { query, scorer }) =>
      sum(query.pairs.map(({ terms, regex }) => (regex.test(text) ? Math.min(...terms.map(scorer.weightOf)) : 0))),
  },
  /** Lines, flags and header names that the query quotes from it. */
  quotes: {
    weight: 0.7,
    measure: ({ text }, { query }) => Math.log(1 + query.quotes.filter((quote) => text.includes(quote)).length),
  },
  names: {
    weight: 0.6,
    relative: true,
    measure: ({ path }, { namedDefinitions }) => namesScore(path, namedDefinitions),
  },
  /** The query names it, and doubly so as the innermost frame of a stack trace. */
  named: {
    weight: 1.2,
    measure: ({ path }, { namedFiles }) =>
      Math.max(0, ...namedFiles.filter((each) => each.path === path).map(({ rivals }) => 1 / rivals)) +
      Number(namedFiles.find(({ line }) => line)?.path === path),
  },
  /** Behaviour lives in code that decides, more than in code that declares. */
  logic: {
    weight: 1.7,
    measure: ({ text, lines }) => Math.min(0.6, (5 * (text.match(/^[ \t]*if\b/gm)?.length ?? 0)) / (20 + lines.length)),
  },
};

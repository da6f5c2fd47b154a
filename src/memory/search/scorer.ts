import { memoized, termsOfWord, WORD } from "../terms.ts";

/** How often a text holds each of the query's terms, and how many words it has. */
export interface Counts {
  terms: Float32Array;
  length: number;
}

/** BM25's inverse document frequency: the weight of a term that `holders` of `total` texts hold. */
export const rarityOf = (holders: number, total: number) => Math.log(1 + (total - holders + 0.5) / (holders + 0.5));

export const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

/** Never 0, so that it is safe to divide by. */
export const greatest = (values: Iterable<number>) => Iterator.from(values).reduce((a, b) => Math.max(a, b), 1e-9);

/** Scores any text against the weighted terms of one query. */
export class Scorer {
  readonly #weights: number[];
  readonly #slots: Map<string, number>;
  readonly #slotsOf: (word: string) => number[];

  constructor(weights: Map<string, number>) {
    this.#weights = [...weights.values()];
    this.#slots = new Map([...weights.keys()].map((term, slot) => [term, slot]));
    this.#slotsOf = memoized((word) => termsOfWord(word).flatMap((term) => this.#slots.get(term) ?? []));
  }

  readonly weightOf = (term: string): number => this.#weights[this.#slots.get(term) ?? -1] ?? 0;

  count(text: string): Counts {
    const words = text.match(WORD) ?? [];
    const terms = new Float32Array(this.#weights.length);
    for (const word of words) for (const slot of this.#slotsOf(word)) terms[slot] = (terms[slot] ?? 0) + 1;
    return { terms, length: words.length };
  }

  add(total: Counts, more: Counts): void {
    for (let slot = 0; slot < total.terms.length; slot++)
      total.terms[slot] = (total.terms[slot] ?? 0) + (more.terms[slot] ?? 0);
    total.length += more.length;
  }

  bm25({ terms, length }: Counts, usualLength: number, k = 1.2, b = 0.75): number {
    const damping = k * (1 - b + (b * length) / usualLength);
    let score = 0;
    for (let slot = 0; slot < terms.length; slot++) {
      const count = terms[slot] ?? 0;
      if (count > 0) score += ((this.#weights[slot] ?? 0) * count) / (count + damping);
    }
    return score;
  }

  /** The share of the query's weight that a text covers, from 0 to 1. */
  coverage(counts: Counts): number {
    return this.bm25(counts, 1, 0) / (sum(this.#weights) || 1);
  }
}

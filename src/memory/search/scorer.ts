import { memoized, termsOfWord, WORD } from "../terms.ts";

/** How often a text holds each of the query's terms, and how many words it has. */
export interface Counts {
  terms: Float32Array;
  length: number;
}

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

  weightOf(term: string): number {
    return this.#weights[this.#slots.get(term) ?? -1] ?? 0;
  }

  count(text: string): Counts {
    const words = text.match(WORD) ?? [];
    const terms = new Float32Array(this.#weights.length);
    for (const word of words) for (const slot of this.#slotsOf(word)) terms[slot] = (terms[slot] ?? 0) + 1;
    return { terms, length: words.length };
  }

  add(sum: Counts, more: Counts): void {
    for (let slot = 0; slot < sum.terms.length; slot++)
      sum.terms[slot] = (sum.terms[slot] ?? 0) + (more.terms[slot] ?? 0);
    sum.length += more.length;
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
    return this.bm25(counts, 1, 0) / (this.#weights.reduce((sum, weight) => sum + weight, 0) || 1);
  }
}

/** Finds the facts that are worth showing beside another. Whether one replaces the other is for the reader to say. */
import { tellingTerms } from "../terms.ts";
import type { DatedFact } from "./facts.ts";

const MOST_SIMILAR = 3;

/** Those that share at least half of the shorter one's words, on the same path or on none. The most alike come first. */
export function similarTo(fact: DatedFact, facts: DatedFact[]): DatedFact[] {
  const own = tellingTerms(fact.text);
  const mayClash = ({ id, source, anchor }: DatedFact) =>
    id !== fact.id && source !== "narration" && (!anchor || !fact.anchor || anchor.path === fact.anchor.path);
  return facts
    .filter(mayClash)
    .map((other) => {
      const terms = tellingTerms(other.text);
      return { other, shared: terms.intersection(own).size / Math.min(terms.size, own.size) };
    })
    .filter(({ shared }) => shared >= 0.5)
    .sort((a, b) => b.shared - a.shared)
    .slice(0, MOST_SIMILAR)
    .map(({ other }) => other);
}

/** How likely the model is to need each piece of code. The weights were fitted to model-labelled requests. */
import { greatest, rarityOf, Scorer, sum } from "../search/scorer.ts";
import type { Evidence } from "../search/signals.ts";
import { codeLinesOf, isFunction, type Piece } from "./pieces.ts";

/** The likeliest pieces, whose callees are suspected too. */
const CALLERS = { count: 5, weight: 2 };
/** A piece needs this share of the request's words, or this many of them: the best of bad matches is still bad. */
const WEAK = { coverage: 0.3, terms: 3 };
const BRANCH = /^[ \t]*(if|for|while|switch|match)\b/m;

function relative(values: number[]): number[] {
  const most = greatest(values);
  return values.map((value) => value / most);
}

/** Softmax: shares that add up to 1. */
function sharesOf(scores: number[]): number[] {
  const total = sum(scores.map(Math.exp));
  return scores.map((score) => Math.exp(score) / total);
}

/** Likeliest first, each with its chance of being the one that the request is about. */
export function oddsOf(pieces: Piece[], { query, scorer }: Evidence): { piece: Piece; chance: number }[] {
  const names = pieces.map(({ owner }) => owner?.qualified ?? "");
  const counts = pieces.map(({ text }, i) => scorer.count(`${names[i]} ${names[i]} ${text}`));
  // A word that is rare in the project may be all over the few files that hold it, so rarity is counted anew.
  const rarities = query.terms.keys().map((term, slot) => {
    const holders = counts.filter(({ terms }) => terms[slot]).length;
    return [term, rarityOf(holders, pieces.length)] as const;
  });
  const local = new Scorer(new Map(rarities));
  const clues: [weight: number, values: number[]][] = [
    [3.6, relative(counts.map((each) => local.bm25(each, 120)))],
    [2, relative(names.map((name) => local.coverage(scorer.count(name))))],
    [2.3, relative(pieces.map(({ score }) => score))],
    [1.4, relative(pieces.map(({ file }) => file.score))],
    // Behaviour lives in code that decides, more than in code that declares.
    [1.2, pieces.map(({ text }) => Number(BRANCH.test(text)))],
    [0.7, pieces.map(({ owner }) => Number(isFunction(owner)))],
  ];
  const scores = pieces.map((_, i) => sum(clues.map(([weight, values]) => weight * (values[i] ?? 0))));
  const called = calledAmong(pieces, sharesOf(scores));
  const shares = sharesOf(scores.map((score, i) => score + CALLERS.weight * (called[i] ?? 0)));
  const isStrong = counts.map(
    (each) => scorer.coverage(each) >= WEAK.coverage || each.terms.filter(Boolean).length >= WEAK.terms,
  );
  const hasStrongMatch = isStrong.includes(true);
  return pieces
    .map((piece, i) => ({ piece, chance: shares[i] ?? 0 }))
    .filter((_, i) => isStrong[i] || (hasStrongMatch && called[i]))
    .sort((a, b) => b.chance - a.chance);
}

/** How much the likeliest pieces call each piece. A request tells where a fault shows, and its cause is often in a callee. */
function calledAmong(pieces: Piece[], shares: number[]): number[] {
  const wordsOf = (piece: Piece) => new Set(codeLinesOf(piece).flatMap(({ text }) => text.match(/[\w$]+/g) ?? []));
  const callers = pieces
    .map((piece, i) => ({ piece, share: shares[i] ?? 0 }))
    .sort((a, b) => b.share - a.share)
    .slice(0, CALLERS.count)
    .map(({ piece, share }) => ({ name: piece.owner?.name, share, words: wordsOf(piece) }));
  const namesakes = Map.groupBy(pieces, ({ owner }) => owner?.name);
  return pieces.map(({ owner, isWhole }) => {
    if (!owner || !isWhole) return 0;
    const calling = callers.filter(({ name, words }) => name !== owner.name && words.has(owner.name));
    return Math.sqrt(sum(calling.map(({ share }) => share)) / (namesakes.get(owner.name)?.length ?? 1));
  });
}

/** Chooses the frames that bear on a request. */
import { parseQuery } from "../search/query.ts";
import { Scorer } from "../search/scorer.ts";
import type { DatedFact } from "./facts.ts";
import type { Frame, Frames } from "./frames.ts";

export interface FrameRequest {
  query: string;
  /** The files that the step is likely to touch. */
  paths: string[];
  /** The frames that the task has noted itself. They bear on each of its steps. */
  noted?: Set<string>;
  maxChars: number;
}

/** The label and punctuation that a prompt puts around a frame. */
const OVERHEAD = 12;

/**
 * A frame bears on a request if it is anchored to one of its paths, or shares enough of its words. A fact with no
 * anchor, such as "Use pnpm", bears on every request, and is left out only for want of room.
 */
export async function recall(frames: Frames, request: FrameRequest): Promise<Frame[]> {
  const { query, paths, noted, maxChars } = request;
  await frames.followRenames();
  // A rule needs no choosing: every request holds it.
  const facts = frames.facts().filter(({ source }) => source !== "rule");
  if (facts.length === 0) return [];
  const scorer = new Scorer(parseQuery(query).terms);
  const scored = facts.map((fact) => {
    const { anchor, source, text } = fact;
    const counts = scorer.count(`${text} ${anchor?.path ?? ""} ${anchor?.symbol ?? ""}`);
    const covered = scorer.coverage(counts);
    const shared = counts.terms.filter((count) => count > 0).length;
    const words = covered >= 0.4 || shared >= 3 ? 1 + covered : covered;
    const place = noted?.has(fact.id) ? 2 : anchor ? closeness(anchor.path, paths) : 1;
    return { fact, score: (place + words) * (source === "narration" ? 0.5 : 1), bears: place + words >= 1 };
  });
  const chosen = scored
    .filter(({ bears }) => bears)
    .sort((a, b) => b.score - a.score)
    .slice(0, 50);
  let room = maxChars;
  return (await frames.list(chosen.map(({ fact }) => fact))).filter(({ text, path = "", symbol = "" }) => {
    const size = text.length + path.length + symbol.length + OVERHEAD;
    if (size > room) return false;
    room -= size;
    return true;
  });
}

/** The facts that are anchored to one of the files, or to a folder that holds one. */
export const framesAbout = (facts: DatedFact[], paths: string[]): DatedFact[] =>
  facts.filter(({ anchor }) => anchor && closeness(anchor.path, paths) > 0);

/** What a search finds: the frames that hold each of its words as written, then those that hold most of its terms. */
export function framesMatching(frames: Frame[], query: string): Frame[] {
  const scorer = new Scorer(parseQuery(query).terms);
  return frames
    .map((frame) => {
      const text = `${frame.text} ${frame.path ?? ""} ${frame.symbol ?? ""}`;
      return { frame, score: holdsEachWord(text, query) ? 2 : scorer.coverage(scorer.count(text)) };
    })
    .filter(({ score }) => score > 0.5)
    .sort((a, b) => b.score - a.score)
    .map(({ frame }) => frame);
}

export const holdsEachWord = (text: string, query: string): boolean =>
  query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

/** 2 for one of the request's files, and 1 for a folder that holds one. */
const closeness = (anchor: string, paths: string[]) =>
  paths.includes(anchor) ? 2 : Number(paths.some((path) => path.startsWith(`${anchor}/`)));

/** Chooses the past work that bears on a file, a request or a search. */
import { parseQuery } from "../search/query.ts";
import { rarityOf, sum } from "../search/scorer.ts";
import { tellingTerms } from "../terms.ts";
import { type Entry, namedIn, WEIGHTS } from "./entries.ts";
import { namesOf, type PastTables, termsOfEntry, type WeightedEntry } from "./tables.ts";

type Accepts = (entry: Entry) => boolean;

/**
 * Of what the person said about one file: so many of the weightiest and newest remarks, of the plain orders, and of the
 * oldest remarks, since what was laid down at the start must not be buried by later talk.
 */
const MOST = { remarks: 5, oldest: 2, orders: 2 };
/** The share of a query's weight that an entry must hold. Less will do for work on one of the request's files. */
const NEEDED = { search: 0.5, request: 0.5, sameFile: 0.25 };
/** How many terms a passage must share with a request that names its heading, those of the heading included. */
const SECTION_TERMS = 3;
const ANSWER_TERMS = 4;

const distinct = (entries: Entry[]): Entry[] => [
  ...Map.groupBy(entries, ({ kind, text }) => `${kind} ${text}`)
    .values()
    .flatMap((same) => same.slice(0, 1)),
];

/** What the person said about these files or their folders. Each file's weightiest words come before any file's next. */
export function saidAbout(tables: PastTables, paths: string[], accepts: (entry: WeightedEntry) => boolean): Entry[] {
  const ranked = [...new Set(paths)].flatMap((path) => {
    // Words about a folder that holds many files must not crowd out those about the file.
    const all = namesOf(path);
    const own = path.split("/").length;
    return [all.slice(0, own), all.slice(own)].flatMap((names) => {
      const said = tables.anchoredTo(names).filter((entry) => entry.kind === "said" && accepts(entry));
      const remarks = distinct(said.filter(({ weight }) => weight > WEIGHTS.named));
      const oldest = remarks.splice(MOST.remarks).sort((a, b) => a.time - b.time);
      const orders = distinct(said.filter(({ weight }) => weight === WEIGHTS.named)).slice(0, MOST.orders);
      return [
        ...[...remarks, ...oldest.slice(0, MOST.oldest)].map((entry, place) => ({ entry, place })),
        ...orders.map((entry, place) => ({ entry, place: MOST.remarks + MOST.oldest + place })),
      ];
    });
  });
  return distinct(ranked.sort((a, b) => a.place - b.place).map(({ entry }) => entry));
}

/** The entries that share words with a query, best first. A rare word counts more than a common one. */
function matches(tables: PastTables, query: string) {
  const weights = [...parseQuery(query).terms].map(([term, weight]) => ({
    term,
    weight: weight * rarityOf(...tables.frequencyOf(term)),
  }));
  const total = sum(weights.map(({ weight }) => weight));
  return tables
    .holding(weights.map(({ term }) => term))
    .map((entry) => {
      const terms = termsOfEntry(entry);
      const held = weights.filter(({ term }) => terms.has(term));
      return { entry, shared: held.length, of: terms.size, covered: sum(held.map(({ weight }) => weight)) / total };
    })
    .sort((a, b) => b.covered - a.covered || b.entry.time - a.entry.time);
}

/** The entries that bear on a request, whose likely files are `paths`. One shared word is never enough. */
export function bearingOn(tables: PastTables, query: string, paths: string[], accepts: Accepts): Entry[] {
  const sameFile = new Set(tables.anchoredTo(paths).map(({ id }) => id));
  const asked = new Set(parseQuery(query).terms.keys());
  const bearing = matches(tables, query).filter(({ entry, shared, of, covered }) => {
    // A long request has more words than a passage can hold, so it also counts if it holds most of the passage's.
    const isHeld = shared >= 4 && shared / of >= NEEDED.request;
    const isCovered = covered >= NEEDED[sameFile.has(entry.id) ? "sameFile" : "request"];
    const bears = shared >= 2 && (isHeld || isCovered || isSectionAsked(entry, asked));
    return bears && !isEmptyAnswer(entry, asked) && accepts(entry);
  });
  return distinct(bearing.map(({ entry }) => entry));
}

/** A heading says what its passages are about, so a request that holds all of it needs few words more. */
function isSectionAsked({ headings = [], text }: Entry, asked: Set<string>): boolean {
  const heading = tellingTerms(headings.at(-1) ?? "");
  const shared = heading.union(tellingTerms(text)).intersection(asked);
  return heading.size > 0 && heading.isSubsetOf(asked) && shared.size >= SECTION_TERMS;
}

/** An answer is found by its question too. If it has next to no words, no name or number, and is silent on the request, it tells nothing. */
function isEmptyAnswer({ kind, report, text }: Entry, asked: Set<string>): boolean {
  if (kind !== "found" || report) return false;
  const terms = tellingTerms(text);
  return terms.size < ANSWER_TERMS && terms.isDisjointFrom(asked) && !/`|\w[./]\w|\d/.test(text);
}

/** What a search finds: the work on the files that it names and the words on their folders, then the entries that hold most of its words. */
export function found(tables: PastTables, query: string, root: string, accepts: Accepts = () => true): Entry[] {
  const named = namedIn(query, root);
  const byFile = tables.anchoredTo(named.flatMap((path) => namesOf(path).slice(0, path.split("/").length)));
  const byWords = matches(tables, query).flatMap(({ entry, covered }) => (covered >= NEEDED.search ? entry : []));
  return distinct([...byFile, ...saidAbout(tables, named, accepts), ...byWords].filter(accepts));
}

/** Which lines an edit's numbers mean. A number is of the version of the file that whatever showed it was of. */
import { basename } from "node:path";
import { UserError } from "../../config/user-error.ts";
import type { Lines } from "../../syntax/folds.ts";
import { followLines, hunksOf } from "../../workspace/diff.ts";
import { decode, splitLines } from "../../workspace/text.ts";
import { spellLines } from "./listing.ts";

/** Numbered lines; a result's word of some lines, such as a syntax note; or what a command or a check printed. */
export type Showing = { hash: string } & (
  | ({ kind: "listing" } & Lines)
  | ({ kind: "mention"; text: string } & Lines)
  | { kind: "output"; text: string }
);

/** A refusal that the model can answer once it has seen these lines of the file as it is now. */
export class NeedsALook extends UserError {
  constructor(
    message: string,
    readonly ranges: Lines[],
  ) {
    super(message);
  }
}

export interface Reading {
  /** The versions that the numbers may be of, the latest first. */
  hashes: string[];
  /** Whether the model has had the text of the first and the last line with their numbers. */
  isSeen: boolean;
}

export const spell = (lines: Lines): string => `${lines.start === lines.end ? "line" : "lines"} ${spellLines(lines)}`;

/**
 * The latest listing of the lines puts aside all that came before it. Whatever came after it, and gave a number among
 * them or next to them, is one more way to read them.
 */
export function readingOf(
  path: string,
  lines: Lines,
  showings: Showing[],
  load: (hash: string) => Uint8Array,
): Reading {
  const versions = new Map<string, string[]>();
  const textAt = (hash: string, line: number) =>
    versions.getOrInsertComputed(hash, () => splitLines(decode(load(hash))))[line - 1]?.trim();
  const ends = [lines.start, lines.end];
  const lists = (one: Showing, line: number) => one.kind === "listing" && one.start <= line && line <= one.end;
  const quotes = (one: Showing, line: number) => {
    if (one.kind === "listing") return lists(one, line);
    const text = one.text.includes(`${line}`) ? textAt(one.hash, line) : undefined;
    if (text === undefined) return false;
    const numbered = new RegExp(`(^|\\D)${line} ?[:|\\t${text && " )"}-][ \\t]*${RegExp.escape(text)}[ \\t\\r]*$`, "m");
    if (one.kind === "mention") return text !== "" && names(one, path, line, line) && one.text.includes(text);
    // A trace gives the line's text after its place, in that row or the next.
    const isTraced = (place: Place) => place.line === line && place.rows.some((row) => row.trim().endsWith(text));
    return numbered.test(one.text) || (text !== "" && placesIn(one.text, path).some(isTraced));
  };
  const has = (hash: string, shows: typeof lists) =>
    ends.every((line) => showings.some((one) => one.hash === hash && shows(one, line)));

  const listed = showings.findLastIndex((one) => ends.some((line) => lists(one, line)) && has(one.hash, lists));
  const quotesAnEnd = (one: Showing) => ends.some((line) => quotes(one, line));
  const later = showings.slice(Math.max(0, listed));
  // An output may be of several versions. If it quotes the line as one of them has it, it is of that one.
  const settled = new Set(later.flatMap((one) => (one.kind === "output" && quotesAnEnd(one) ? one.text : [])));
  const isNear = (one: Showing) =>
    !(one.kind === "output" && settled.has(one.text)) && names(one, path, lines.start - 1, lines.end + 1);
  const since = later.filter((one) => isNear(one) || quotesAnEnd(one));
  const hashes = [...new Set(since.map(({ hash }) => hash).reverse())].filter(
    (hash) => textAt(hash, lines.end) !== undefined,
  );
  return { hashes, isSeen: hashes.some((hash) => has(hash, quotes)) };
}

/** Whether a showing gives a number from `least` to `most` for this file. */
function names(showing: Showing, path: string, least: number, most: number): boolean {
  if (showing.kind !== "output") return showing.start <= most && least <= showing.end;
  return placesIn(showing.text, path).some(({ line }) => least <= line && line <= most);
}

interface Place {
  line: number;
  /** What follows a place that stands beside the file's name: the rest of its row, and the next. */
  rows: string[];
}

/** As in `a.py:7`, `"a.py", line 7` and `a.ts(7,1)`, or at the start of a row, where `grep -n` and linters put it. */
function placesIn(output: string, path: string): Place[] {
  const name = `(?<![\\w.-])${RegExp.escape(basename(path))}`;
  if (!new RegExp(name).test(output)) return [];
  const beside = new RegExp(`${name}[^\\w\\n]{1,4}(?:(?:on )?line )?(\\d+)(?=(.*\\n?.*))`, "g");
  return [...output.matchAll(beside), ...output.matchAll(/^[ \t>]*(\d+)(?:[:|\t-]| \||$)/gm)].map(([, line, rest]) => ({
    line: Number(line),
    rows: rest?.split("\n") ?? [],
  }));
}

/** Where the lines are in the text as it is now, if all of their `versions` agree. Undefined if they have changed. */
export function agreedPlace(versions: string[], text: string, lines: Lines): Lines | undefined {
  const followed = versions.map((version) => followLines(version, text, lines.start, lines.end));
  const found = followed.find(Boolean);
  if (!found) return undefined;
  const places = versions.map((version, index) => followed[index] ?? whatBecameOf(version, text, lines));
  // Lines that were rewritten agree with any reading that lies in what took their place.
  if (followed[0] && places.every(({ start, end }) => start <= found.start && found.end <= end)) return found;
  const now = [...new Set(places.filter(({ start, end }) => start <= end).map(spellLines))];
  const where = now.length > 1 ? `could now be ${now.join(" or ")}` : "may have changed";
  throw new NeedsALook(
    `${spell(lines)} ${where}, as the file changed between what you saw. Use the numbers below.`,
    places,
  );
}

/** Where lines of `before` are in `after`, or what took their place. */
export function whatBecameOf(before: string, after: string, { start, end }: Lines): Lines {
  const place = { start, end };
  for (const { oldStart, oldLines, newStart, newLines } of hunksOf(before, after, 0)) {
    const [isPast, shift] = [oldStart + oldLines, newStart + newLines - oldStart - oldLines];
    if (oldStart <= start) place.start = isPast <= start ? start + shift : newStart;
    if (oldStart <= end) place.end = isPast <= end ? end + shift : newStart + newLines - 1;
  }
  return place;
}

/** How a file reads in a prompt: numbered lines, with a mark for each part that is left out. */

import { isTestPath } from "../../checks/test-runs/path.ts";
import { cutLine } from "../../config/secrets.ts";
import { foldsOf, type Lines, LONG_LISTING, MORE_ROWS, withFolds } from "../../syntax/folds.ts";
import { headingsOf } from "../../syntax/headings.ts";
import { type Definition, holdsValue, outline } from "../../syntax/outline.ts";

/** A file that lists longer than this is given as an outline: most of it would be read for nothing. */
export const WHOLE_FILE_CHARS = 10_000;
const MAX_LINE_CHARS = 1000;
const MOST_VALUES = 5;
/** A longer outline has names alone. */
const SIGNATURES_CHARS = 1200;
/** Fewer lines than this are sent again, since a gap is harder to read than they are. */
const WORTH_SKIPPING = 10;

export interface Text {
  path: string;
  text: string;
  lines: string[];
}

export type Version = Text & { hash: string };

/** Lines to show or, with a `label`, to leave out. */
type Part = Lines & { label?: string };

export function parseLines(text: string): Lines | undefined {
  const [, start, end = start] = /^\s*(\d+)(?:\s*[-–:]\s*(\d+))?\s*$/.exec(text) ?? [];
  return start === undefined ? undefined : { start: Number(start), end: Number(end) };
}

export const spellLines = ({ start, end }: Lines): string => (start === end ? `${start}` : `${start}-${end}`);

export const linesIn = (lines: string[], { start, end }: Lines): string[] => lines.slice(start - 1, end);

/** The range with `margin` more lines on each side, but none before the first line or after line `last`. */
export const widened = ({ start, end }: Lines, margin: number, last: number): Lines => ({
  start: Math.max(1, start - margin),
  end: Math.min(last, end + margin),
});

/** The ranges in order, with those that touch or overlap as one. */
export function mergeRanges(ranges: Lines[]): Lines[] {
  const parts: Lines[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = parts.at(-1);
    if (last && start <= last.end + 1) last.end = Math.max(last.end, end);
    else parts.push({ start, end });
  }
  return parts;
}

/**
 * Splits ranges into the parts to show and those to leave out: folds, and lines that the prompt already holds `above`.
 * A range that is asked for a second time is not folded, so it gives what the first time left out.
 */
export async function partsToList({ path, text, lines }: Text, ranges: Lines[], above: Lines[] = []): Promise<Part[]> {
  const definitions = ranges.some(({ start, end }) => end - start >= LONG_LISTING) ? await outline(path, text) : [];
  const folds = definitions.length > 0 ? foldsOf(lines, definitions, { keepTests: isTestPath(path) }) : [];
  const isAbove = (part: Part) => above.some(({ start, end }) => start <= part.start && part.end <= end);
  return ranges.flatMap((range) => {
    // A table is folded only in a whole file: a model that names its lines usually wants its rows.
    const isWhole = range.start === 1 && range.end === lines.length;
    const folded: Part[] = withFolds(range, isWhole ? folds : folds.filter(({ label }) => label !== MORE_ROWS));
    const parts: Part[] = folded.every((part) => part.label || isAbove(part)) ? [range] : folded;
    return parts.flatMap((part) => (part.label ? part : around(part, above)));
  });
}

/** Cuts a range into the parts that the prompt holds and those that it lacks. */
function around(range: Lines, above: Lines[]): Part[] {
  const held = above.find(
    ({ start, end }) => Math.min(end, range.end) - Math.max(start, range.start) >= WORTH_SKIPPING,
  );
  if (!held) return [range];
  const [start, end] = [Math.max(held.start, range.start), Math.min(held.end, range.end)];
  return [
    ...(range.start < start ? around({ start: range.start, end: start - 1 }, above) : []),
    { start, end, label: "as shown above" },
    ...(end < range.end ? around({ start: end + 1, end: range.end }, above) : []),
  ];
}

/** As many of the parts as fit. `shown` has the lines that were given in full; `fits` is false if the room ran out. */
export function listParts(lines: string[], parts: Part[], maxChars: number) {
  const rows: string[] = [];
  const shown: Lines[] = [];
  let [room, next] = [maxChars, parts[0]?.start];
  for (const [index, part] of parts.entries()) {
    if (part.start !== next) rows.push("…");
    next = part.end + 1;
    if (part.label) {
      rows.push(`… ${spellLines(part)}: ${part.label}`);
      continue;
    }
    const listed = numberLines(lines, part, Math.max(room, 100));
    rows.push(listed.text);
    shown.push(...listed.shown);
    room -= listed.text.length;
    if (listed.end >= part.end) continue;
    const rest = [{ start: listed.end + 1, end: part.end }, ...parts.slice(index + 1).filter(({ label }) => !label)];
    rows.push(`… ${rest.slice(0, 8).map(spellLines).join(",")}: no room; read on from ${listed.end + 1}`);
    return { text: rows.join("\n"), shown, fits: false };
  }
  return { text: rows.join("\n"), shown, fits: true };
}

/** Lines as `12|text`, as many as fit. An empty line needs no number. */
function numberLines(lines: string[], { start, end }: Lines, maxChars: number) {
  const longest = start === end ? maxChars : Math.min(MAX_LINE_CHARS, maxChars);
  const rows: string[] = [];
  const shown: Lines[] = [];
  let size = 0;
  for (let number = start; number <= Math.min(end, lines.length); number++) {
    const line = lines[number - 1] ?? "";
    const kept = cutLine(line, longest);
    const cut = line.length > longest ? `… [${line.length - kept.length} more characters; use cut or grep -o]` : "";
    const text = line || number === start || number === end ? `${number}|${kept}${cut}` : "";
    size += text.length + 1;
    if (size > maxChars && rows.length > 0) break;
    rows.push(text);
    if (!cut) shown.push({ start: number, end: number });
  }
  return { text: rows.join("\n"), end: start + rows.length - 1, shown: mergeRanges(shown) };
}

/**
 * A file's definitions or headings with their lines, in as much detail as is worth it. Folded tests are one row.
 * Undefined if it has hardly any.
 */
export async function outlineOf({ path, text, lines }: Text, maxChars: number): Promise<string | undefined> {
  const all = [...(await outline(path, text)), ...headingsOf(path, lines)];
  if (all.length < 2) return undefined;
  const tests = foldsOf(lines, all, { keepTests: isTestPath(path) }).find(({ label }) => label === "tests");
  const code = all.filter(({ start }) => !tests || start < tests.start);
  // Tables of constants would crowd out what does something.
  const isValue = (one: Definition) => holdsValue(one) && one.end - one.start < 10;
  const definitions =
    code.filter(isValue).length > MOST_VALUES && !code.every(isValue) ? code.filter((one) => !isValue(one)) : code;
  const draw = (shown: Definition[], key: "signature" | "name") =>
    [
      ...shown.map((one) => `${" ".repeat(one.depth)}${spellLines(one)} ${one[key]}`),
      ...(tests ? [`${tests.start}-${lines.length} tests`] : []),
    ].join("\n");
  const signatures = draw(definitions, "signature");
  if (signatures.length <= Math.min(maxChars, SIGNATURES_CHARS)) return signatures;
  const names = draw(definitions, "name");
  if (names.length <= maxChars) return names;
  const topLevel = definitions.filter(({ depth }) => depth === 0);
  const outermost = draw(topLevel, "name");
  if (outermost.length <= maxChars) return outermost;
  return `${outermost.slice(0, outermost.lastIndexOf("\n", maxChars))}\n… and more; use search.`;
}

/** What a search returns, and how it reads. */
import { capLine } from "../../files/text.ts";
import type { Lines } from "../../syntax/folds.ts";
import { count } from "../../task/describe.ts";
import type { IndexedDefinition } from "../index/database.ts";

/** It spans the enclosing definition, or the match itself where there is none. */
export interface Hit extends Lines {
  symbol?: string;
  lines: Line[];
  /** All the lines of a short definition. They are shown in place of `lines`, if there is room. */
  body?: Line[];
}

interface Line {
  number: number;
  text: string;
}

export interface FileHits {
  path: string;
  score: number;
  /** Best first. */
  hits: Hit[];
}

export interface SearchResult {
  /** Best first. */
  files: FileHits[];
  /** Of an exact search: all the lines and files that match, listed in `files` or not. */
  total?: { lines: number; files: number };
  notes: string[];
  /** Nothing matched as written, so the notes come first: they say what the files are. */
  isNear?: boolean;
  /** Of the file or folder that the query spells: what it uses, and what uses it. */
  map?: { path: string; text: string };
}

export interface Rendering {
  text: string;
  /** The lines that were shown in full. */
  shown: { path: string; start: number; end: number }[];
}

const MAX_LINE_CHARS = 200;
const NOTE_CHARS = 240;
/** Past this many hits, their headings would be a third of the result, and are cut short. */
const FEW_HITS = 12;
/** When a file may show fewer lines than this, room is short, and bodies are left out. */
const LINES_FOR_BODIES = 15;

/** A definition, shown by the line that has its name. Decorators may come before that. */
export function headLineOf({ name, qualified, start, end }: IndexedDefinition, lines: string[]): Hit {
  const offset = lines.slice(start - 1, end).findIndex((line) => line.includes(name));
  const number = start + Math.max(0, offset);
  return { start, end, symbol: qualified, lines: [{ number, text: lines[number - 1] ?? "" }] };
}

/** Sorts the highest score first, and equal scores by path. */
export const byScore = <T extends { path: string; score: number }>(a: T, b: T) =>
  b.score - a.score || (a.path < b.path ? -1 : 1);

/** The line above a hit. A brief one has only the last name, and is left out above the definition's own first line. */
function headingOf({ symbol, start, end, lines }: Hit, before: Hit | undefined, isBrief: boolean): string[] {
  if (!symbol) return before?.symbol ? ["at top level"] : [];
  if (!isBrief) return [`in ${symbol} (${start}-${end})`];
  const name = symbol.split(".").at(-1) ?? "";
  const isOwnLine = lines[0]?.number === start && lines[0].text.includes(name);
  return isOwnLine ? [] : [`in ${name}`];
}

/** The first `most` lines of a file's hits, each run under the name of its definition. Only the first `fullHeadings` headings are in full. */
function renderFile({ path, hits }: FileHits, most: number, fullHeadings: number): Rendering & { lines: number } {
  const rows = [path];
  const shown: Rendering["shown"] = [];
  let left = most;
  for (const [i, hit] of hits.entries()) {
    if (left <= 0) break;
    rows.push(...headingOf(hit, hits[i - 1], i >= fullHeadings));
    // Where not all fit, the comments above a definition give way to the definition.
    const above = hit.lines.filter(({ number }) => number < hit.start).length;
    const from = Math.min(above, Math.max(0, hit.lines.length - left));
    const body = most >= LINES_FOR_BODIES && hit.lines.length <= left ? hit.body : undefined;
    for (const { number, text } of body ?? hit.lines.slice(from, from + left)) {
      rows.push(`${number}|${capLine(text, MAX_LINE_CHARS)}`);
      const last = shown.at(-1);
      if (text.length > MAX_LINE_CHARS) continue;
      if (last?.end === number - 1) last.end = number;
      else shown.push({ path, start: number, end: number });
    }
    left -= hit.lines.length;
  }
  if (left < 0 || (left === 0 && hits.reduce((sum, hit) => sum + hit.lines.length, 0) > most)) rows.push("…");
  return { text: rows.join("\n"), shown, lines: most - Math.max(0, left) };
}

/** Fits a result into `maxChars`. Where all will not fit, each file gives up lines before any file is dropped. */
export function renderResult(
  { files, total, notes, isNear, map }: SearchResult,
  maxChars: number,
  advice = "Narrow the query or give a path.",
): Rendering {
  const structure = capLine(map?.text ?? "", Math.floor(0.7 * maxChars));
  const room = maxChars - NOTE_CHARS - notes.join("\n").length - structure.length;
  const isLong = total !== undefined && files.flatMap(({ hits }) => hits).length > FEW_HITS;
  let parts: ReturnType<typeof renderFile>[] = [];
  for (const most of [5000, 40, 15, 6, 3, 1]) {
    let used = 0;
    parts = [];
    for (const file of files) {
      const part = renderFile(file, most, isLong ? Number(file === files[0]) : Infinity);
      used += part.text.length + 2;
      if (used > room) break;
      parts.push(part);
    }
    if (parts.length === files.length || (most <= 3 && parts.length > 0)) break;
  }
  const head = isNear ? notes : [];
  const tail = isNear ? [] : [...notes];
  const missing = (total?.lines ?? 0) - parts.reduce((sum, { lines }) => sum + lines, 0);
  if (total && missing > 0) {
    const unseen = files.slice(parts.length, parts.length + 3).map(({ path }) => path);
    const more = total.files > parts.length ? ` and ${count(total.files - parts.length, "file")}` : "";
    const examples = unseen.length > 0 ? ` (${capLine(unseen.join(", "), 130)})` : "";
    tail.push(`Left out: ${count(missing, "matching line")}${more}${examples}. ${advice}`);
  } else if (parts.length < files.length) tail.push(`Left out: ${count(files.length - parts.length, "weaker file")}.`);
  const text = [structure, head.join("\n"), ...parts.map((part) => part.text), tail.join("\n")]
    .filter(Boolean)
    .join("\n\n");
  return { text, shown: parts.flatMap(({ shown }) => shown) };
}

import { extname } from "node:path";
import { type FileDiff, type Hunk, hunksOf } from "../files/diff.ts";
import { capLine, splitLines } from "../files/text.ts";
import { looksLikeCode } from "../memory/search/query.ts";

const CONTEXT_LINES = 2;
const CONTEXT_WIDTH = 160;
/** From this many hunks that make the same renaming, those hunks need no context. */
const MANY_RENAMINGS = 8;
const NAMES_A_ROW = 40;

/** Lines under a title. A part that continues a section repeats its title. */
interface Section {
  title: string;
  hunks: string[][];
}

/**
 * The change as an evaluator reads it, in parts of at most `maxChars`. Every changed line is in one of them;
 * a line longer than a part goes on in the next, after a `\`.
 */
export function diffParts(files: FileDiff[], maxChars: number, request = ""): string[] {
  const limit = Math.max(maxChars, 16);
  const blocks = sectionsOf(files, request).flatMap((section) => blocksOf(section, limit));
  return pack(blocks, limit);
}

function sectionsOf(files: FileDiff[], request: string): Section[] {
  const changed = files.filter((file) => file.binary || file.before !== file.after);
  const edits = changed.map((file) => ({ file, hunks: hunksIn(file) }));
  const swaps = Map.groupBy(
    edits.flatMap(({ hunks }) => hunks),
    (hunk) => renaming(hunk, request),
  );
  const renamings = new Set(
    [...swaps].flatMap(([words, hunks]) => (words && hunks.length >= MANY_RENAMINGS ? hunks : [])),
  );
  const sections = edits.map(({ file, hunks }) =>
    sectionOf(
      file,
      hunks.map((hunk) => (renamings.has(hunk) ? withoutContext(hunk) : hunk)),
    ),
  );
  const groups = Map.groupBy(sections, (section, i) => changedLines(section).join("\n") || i);
  return [...groups.values()].flatMap(sharedSection);
}

const hunksIn = ({ before, after, binary }: FileDiff): Hunk[] =>
  binary || before === null || after === null ? [] : hunksOf(evenEndings(before), evenEndings(after), CONTEXT_LINES);

/** The names that a hunk takes out and brings in, if that is all that it does and the request has them; else "". */
function renaming({ lines }: Hunk, request: string): string {
  const wordsOf = (mark: string) =>
    new Set(lines.flatMap((line) => (line[0] === mark && line.match(/[\p{L}\p{N}_]+/gu)) || []));
  const [old, fresh] = [wordsOf("-"), wordsOf("+")];
  const sides = [old.difference(fresh), fresh.difference(old)].map((words) => [...words]);
  const isAsked = (word: string) => looksLikeCode(word) && request.includes(word);
  const isRenamed = (line: string) => line[0] === " " || sides.flat().some((word) => line.includes(word));
  return lines.every(isRenamed) && sides.every((words) => words.length > 0 && words.every(isAsked))
    ? sides.join(">")
    : "";
}

function withoutContext(hunk: Hunk): Hunk {
  const newStart = hunk.newStart + hunk.lines.findIndex((line) => line[0] !== " ");
  return { ...hunk, newStart, lines: hunk.lines.filter((line) => line[0] !== " ") };
}

function sectionOf({ path, before, after, binary }: FileDiff, hunks: Hunk[]): Section {
  const line = (note: string) => ({ title: `## ${shownPath(path)} (${note})`, hunks: [] });
  if (binary) return line(`binary, ${after === null && before !== null ? "deleted" : "changed"}`);
  if (after === null) return line(`deleted, ${splitLines(before ?? "").length} lines`);
  if (before === null) return { ...line("new"), hunks: [splitLines(after).map((text) => `+${text}`)] };
  if (hunks.length === 0) return line("only line endings changed");
  const alike = Map.groupBy(hunks, ({ lines }) => lines.join("\n"));
  return { title: `## ${shownPath(path)}`, hunks: [...alike.values()].map(hunkLines) };
}

/** A name must not be able to start a line of its own. */
function shownPath(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}

function evenEndings(text: string): string {
  return text && `${splitLines(text).join("\n")}\n`;
}

/** Equal hunks stand once, under all their places. Blank lines at their edges show nothing. */
function hunkLines(hunks: Hunk[]): string[] {
  const lines = hunks[0]?.lines ?? [];
  const [first, last] = [lines.findIndex((line) => line !== " "), lines.findLastIndex((line) => line !== " ")];
  const places = hunks.map(({ newStart }) => newStart + first).join(", ");
  return [
    `@@ ${places}`,
    ...lines.slice(first, last + 1).map((line) => (line[0] === " " ? capLine(line, CONTEXT_WIDTH) : line)),
  ];
}

function changedLines(section: Section): string[] {
  return section.hunks.flat().filter((line) => line[0] === "-" || line[0] === "+");
}

/** Files with the very same changed lines: the first is shown as the example, and the others are named. */
function sharedSection(group: Section[]): Section[] {
  const [first, ...others] = group;
  if (!first || others.length < 2) return group;
  const names = others.map((section) => section.title.replace("## ", ""));
  const rows = [
    `The same -/+ lines in ${others.length} more files:`,
    ...[...Map.groupBy(names, (_, at) => Math.floor(at / NAMES_A_ROW)).values()].map(factored),
  ];
  return [{ ...first, hunks: [...first.hunks, rows] }];
}

/** `src/{a,b/c}.py`, as a shell writes it. */
function factored(names: string[]): string {
  const [first = ""] = names;
  const folders = [...first.matchAll(/\//g)].map(({ index }) => first.slice(0, index + 1));
  const folder = folders.findLast((folder) => names.every((name) => name.startsWith(folder))) ?? "";
  const extension = names.every((name) => name.endsWith(extname(first))) ? extname(first) : "";
  const middles = names.map((name) => name.slice(folder.length, name.length - extension.length));
  return names.length > 1 ? `${folder}{${middles.join(",")}}${extension}` : first;
}

/** The section as one block if it fits, else split at hunks, then lines, then characters. */
function blocksOf({ title, hunks }: Section, limit: number): string[] {
  const whole = [title, ...hunks.flat()].join("\n");
  if (whole.length <= limit) return [whole];
  const room = limit - title.length - 1;
  if (room < limit / 2) return [[title], ...hunks].flatMap((lines) => piecesOf(lines, limit));
  const pieces = hunks.flatMap((lines) => piecesOf(lines, room));
  return pack(pieces, room).map((body) => `${title}\n${body}`);
}

/** The lines in pieces of at most `limit` characters. */
function piecesOf(lines: string[], limit: number): string[] {
  const pieces: string[] = [];
  for (const line of lines) {
    for (let at = 0; at < line.length; ) {
      const mark = at > 0 ? "\\" : "";
      let end = at + limit - mark.length;
      if (/[\uDC00-\uDFFF]/.test(line.charAt(end))) end--;
      pieces.push(mark + line.slice(at, end));
      at = end;
    }
  }
  return pack(pieces, limit);
}

/** Joins neighbours by line breaks for as long as they fit. */
function pack(pieces: string[], limit: number): string[] {
  const packed: string[] = [];
  for (const piece of pieces) {
    const last = packed.at(-1);
    if (last !== undefined && last.length + 1 + piece.length <= limit) packed[packed.length - 1] = `${last}\n${piece}`;
    else packed.push(piece);
  }
  return packed;
}

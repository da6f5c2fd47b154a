import { basename, extname } from "node:path";
import { type FileDiff, type Hunk, hunksOf } from "../files/diff.ts";
import { capLine, splitLines, wordsIn } from "../files/text.ts";

const CONTEXT_LINES = 2;
const CONTEXT_WIDTH = 160;
const NAMES_A_ROW = 40;

type ChangedFile = FileDiff & { movedFrom?: string };

/** Lines under a title. A part that continues a section repeats its title. */
interface Section {
  title: string;
  hunks: string[][];
}

/**
 * The change as an evaluator reads it, in parts of at most `maxChars`. Of three or more like hunks, the first stands
 * for all. A line longer than a part goes on in the next, after a `\`.
 */
export function diffParts(files: FileDiff[], maxChars: number, request = ""): string[] {
  const limit = Math.max(maxChars, 16);
  const blocks = sectionsOf(files, request).flatMap((section) => blocksOf(section, limit));
  return pack(blocks, limit);
}

function sectionsOf(files: FileDiff[], request: string): Section[] {
  const changed = withMoves(files.filter((file) => file.binary || file.before !== file.after));
  const asked = wordsIn(request);
  const edits = changed.map((file) => ({ file, hunks: hunksIn(file) }));
  const places = edits.flatMap(({ file, hunks }) => hunks.map((hunk) => ({ path: shownPath(file.path), hunk })));
  const groups = Map.groupBy(places, ({ hunk }) => renaming(hunk, asked) ?? changedLines(hunk).join("\n"));
  const [collapsed, notes] = [new Set<Hunk>(), new Map<Hunk, string[]>()];
  for (const [first, ...others] of groups.values()) {
    if (!first || others.length < 2) continue;
    for (const { hunk } of others) collapsed.add(hunk);
    notes.set(
      first.hunk,
      alsoIn(
        renaming(first.hunk, asked),
        others.map(({ path }) => path),
      ),
    );
  }
  return edits.flatMap(({ file, hunks }) => {
    const shown = hunks.filter((hunk) => !collapsed.has(hunk));
    if (shown.length === 0 && hunks.length > 0 && !file.movedFrom) return [];
    const alike = [...Map.groupBy(shown, ({ lines }) => lines.join("\n")).values()];
    const rows = alike.map((same) => [
      ...hunkLines(same).slice(file.before === null ? 1 : 0),
      ...same.flatMap((hunk) => notes.get(hunk) ?? []),
    ]);
    const kind = kindOfChange(file, hunks);
    return [{ title: `## ${shownPath(file.path)}${kind && ` (${kind})`}`, hunks: rows }];
  });
}

/** A deleted file and a new one are one that moved, if they have the same text, or the same name and mostly the same lines. */
function withMoves(files: FileDiff[]): ChangedFile[] {
  const gone = new Set(files.filter(({ before, after, binary }) => before && after === null && !binary));
  const [byText, byName] = [Map.groupBy(gone, ({ before }) => before), Map.groupBy(gone, ({ path }) => basename(path))];
  const origins = new Set<FileDiff>();
  const merged = files.map((file): ChangedFile => {
    if (file.before !== null || !file.after || file.binary) return file;
    const lines = new Set(splitLines(file.after));
    const isAlike = ({ before }: FileDiff) =>
      new Set(splitLines(before ?? "")).intersection(lines).size > lines.size / 2;
    const origin = [...(byText.get(file.after) ?? []), ...(byName.get(basename(file.path)) ?? [])].find(
      (one) => !origins.has(one) && isAlike(one),
    );
    if (!origin) return file;
    origins.add(origin);
    return { ...file, before: origin.before, movedFrom: origin.path };
  });
  return merged.filter((file) => !origins.has(file));
}

function hunksIn({ before, after, binary }: FileDiff): Hunk[] {
  if (binary || after === null) return [];
  return hunksOf(evenEndings(before ?? ""), evenEndings(after), CONTEXT_LINES);
}

const changedLines = ({ lines }: Hunk): string[] => lines.filter((line) => line[0] !== " ");

/**
 * "`old` becomes `new`", if a hunk does nothing but swap names that the request has. A name in quotes may be a key that
 * others rely on, so the evaluator sees each of those.
 */
function renaming({ lines }: Hunk, asked: Set<string>): string | undefined {
  const [old = [], fresh = []] = ["-", "+"].map((mark) =>
    lines
      .flatMap((line) => (line[0] === mark ? line.slice(1) : []))
      .join("\n")
      .split(/([\p{L}\p{N}_$]+)/u),
  );
  if (old.length !== fresh.length) return undefined;
  const swaps = new Set<string>();
  for (const [at, word] of old.entries()) {
    const now = fresh[at] ?? "";
    if (word === now) continue;
    const isQuoted = /["']$/.test(old[at - 1] ?? "");
    if (isQuoted || ![word, now].every((name) => asked.has(name) && /^\D/.test(name))) return undefined;
    swaps.add(`\`${word}\` becomes \`${now}\``);
  }
  return [...swaps].sort().join(", ") || undefined;
}

/** What stands under an example, in place of the hunks that are like it. */
function alsoIn(renamed: string | undefined, paths: string[]): string[] {
  const files = [...new Set(paths)];
  const where = files.length === paths.length ? `${files.length} more files` : `${paths.length} more places, in`;
  return [
    `${renamed ? `Likewise ${renamed}, and no more,` : "The same -/+ lines"} in ${where}:`,
    ...[...Map.groupBy(files, (_, at) => Math.floor(at / NAMES_A_ROW)).values()].map(factored),
  ];
}

function kindOfChange({ before, after, binary, movedFrom }: ChangedFile, hunks: Hunk[]): string {
  if (binary) return `binary, ${after === null && before !== null ? "deleted" : "changed"}`;
  if (after === null) return `deleted, ${splitLines(before ?? "").length} lines`;
  if (before === null) return "new";
  if (movedFrom) return `moved from ${shownPath(movedFrom)}${hunks.length === 0 ? ", with the same text" : ""}`;
  return hunks.length === 0 ? "only line endings changed" : "";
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

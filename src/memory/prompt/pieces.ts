/** Cuts a file into what a prompt may show: whole definitions, and paragraphs of whatever is too long or lies between them. */
import { foldsOf, MORE_ROWS } from "../../syntax/folds.ts";
import type { IndexedDefinition } from "../index/database.ts";
import { type Chunk, chunksOf, type ScoredChunk } from "../search/chunks.ts";
import type { Candidate } from "../search/signals.ts";
import { type FoldedFile, listedSize } from "./selection.ts";

/** Its score is that of its best line in the search, by words and by meaning. */
export interface Piece extends ScoredChunk {
  file: Candidate & FoldedFile;
  /** With the comment above it. */
  text: string;
  /** Whether it is all of its `owner`, and not one paragraph. */
  isWhole: boolean;
}

/** A longer definition is shown by the paragraph, and a longer class by the member. */
const DEFINITION_CHARS = 6000;
const CLASS_CHARS = 1200;
/** A paragraph ends at the first blank line after its least length. */
const PARAGRAPH_LINES = { least: 8, most: 24 };
/** A longer comment above a definition is its manual, which an edit does not need. */
const REMARK_LINES = 5;
const COMMENT = /^\s*(\/\/|\/?\*|# |""")/;

export const isFunction = (definition?: IndexedDefinition) => /^(function|method)$/.test(definition?.kind ?? "");

/** In order. Every line that is not blank lies in one piece, but for long comments above a definition. */
export function piecesOf(candidate: Candidate): Piece[] {
  const { lines, definitions, kind } = candidate;
  const folds = definitions.length > 0 ? foldsOf(lines, definitions, { keepTests: kind === "test" }) : [];
  const file = { ...candidate, folds };
  const classes = new Set(definitions.filter(isFunction).map(({ qualified }) => qualified.replace(/\.[^.]*$/, "")));
  const wholes = new Set<Chunk["owner"]>();
  let covered = 0;
  const outer = definitions.filter((definition) => {
    if (definition.end <= covered) return false;
    const hasMethods = !isFunction(definition) && classes.has(definition.qualified);
    if (listedSize(file, definition.start, definition.end) > (hasMethods ? CLASS_CHARS : DEFINITION_CHARS)) return true;
    covered = definition.end;
    return wholes.add(definition);
  });

  const scores = new Float32Array(lines.length + 1);
  for (const { score, start, end } of candidate.chunks) scores.fill(score, start, end + 1);
  const hasRoom = ({ owner, start, end }: Chunk, line: number) =>
    wholes.has(owner) || line - start < (end === line - 1 ? PARAGRAPH_LINES.most : PARAGRAPH_LINES.least);
  return chunksOf(lines, outer, hasRoom).map(({ owner, start, end }) => {
    const isWhole = wholes.has(owner);
    const score = scores.subarray(start, end + 1).reduce((a, b) => Math.max(a, b));
    const first = isWhole && owner && owner.start - start > REMARK_LINES ? owner.start : start;
    return { file, start: first, end, text: lines.slice(start - 1, end).join("\n"), owner, isWhole, score };
  });
}

/** A piece's lines, less its comments, docstrings and tests. */
export function codeLinesOf({ file, start, end }: Piece): { line: number; text: string }[] {
  const hidden = file.folds.filter((fold) => fold.start <= end && fold.end >= start && fold.label !== MORE_ROWS);
  return file.lines
    .slice(start - 1, end)
    .map((text, i) => ({ line: start + i, text }))
    .filter(({ line, text }) => !COMMENT.test(text) && !hidden.some((fold) => fold.start <= line && line <= fold.end));
}

/** In a file with no definitions, what looks like a comment may be its text, as a heading is in Markdown. */
export const isOnlyComment = (piece: Piece): boolean =>
  piece.file.definitions.length > 0 && codeLinesOf(piece).every(({ text }) => text.trim() === "");

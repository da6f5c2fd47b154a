/** Cuts a file into what a prompt may show: whole definitions, and paragraphs of whatever is too long or lies between them. */
import { MORE_ROWS } from "../../syntax/folds.ts";
import type { IndexedDefinition } from "../index/database.ts";
import { ownersOf } from "../search/chunks.ts";
import type { Candidate } from "../search/rank.ts";
import { type FoldedFile, listingOf, sizeOf } from "./selection.ts";

export interface Piece {
  file: Candidate & FoldedFile;
  start: number;
  end: number;
  /** With the comment above it. */
  text: string;
  /** The definition that it is, or is a paragraph of. */
  owner: IndexedDefinition | undefined;
  isWhole: boolean;
  /** What search made of its best line, by words and by meaning. */
  score: number;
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
  const { lines, definitions } = candidate;
  const file = { ...candidate, ...listingOf(candidate) };
  const classes = new Set(definitions.filter(isFunction).map(({ qualified }) => qualified.replace(/\.[^.]*$/, "")));
  const wholes = new Set<IndexedDefinition>();
  let covered = 0;
  const outer = definitions.filter((definition) => {
    if (definition.end <= covered) return false;
    const hasMethods = !isFunction(definition) && classes.has(definition.qualified);
    if (sizeOf(file, definition.start, definition.end) > (hasMethods ? CLASS_CHARS : DEFINITION_CHARS)) return true;
    covered = definition.end;
    return wholes.add(definition);
  });

  const owners = ownersOf(lines, outer);
  const pieces: Piece[] = [];
  for (const [index, text] of lines.entries()) {
    if (!/\S/.test(text)) continue;
    const [line, owner, last] = [index + 1, owners[index + 1], pieces.at(-1)];
    const isWhole = owner !== undefined && wholes.has(owner);
    const room = last?.end === index ? PARAGRAPH_LINES.most : PARAGRAPH_LINES.least;
    if (last && last.owner === owner && (isWhole || line - last.start < room)) last.end = line;
    else pieces.push({ file, start: line, end: line, text: "", owner, isWhole, score: 0 });
  }
  const scores = new Float32Array(lines.length + 1);
  for (const { score, start, end } of candidate.chunks) scores.fill(score, start, end + 1);
  for (const piece of pieces) {
    piece.score = scores.subarray(piece.start, piece.end + 1).reduce((a, b) => Math.max(a, b));
    piece.text = lines.slice(piece.start - 1, piece.end).join("\n");
    if (piece.isWhole && piece.owner && piece.owner.start - piece.start > REMARK_LINES) piece.start = piece.owner.start;
  }
  return pieces;
}

/** A piece's lines, less its comments, docstrings and tests. */
export function codeOf({ file, start, end }: Piece): { line: number; text: string }[] {
  const hidden = file.folds.filter((fold) => fold.start <= end && fold.end >= start && fold.label !== MORE_ROWS);
  return file.lines
    .slice(start - 1, end)
    .map((text, i) => ({ line: start + i, text }))
    .filter(({ line, text }) => !COMMENT.test(text) && !hidden.some((fold) => fold.start <= line && line <= fold.end));
}

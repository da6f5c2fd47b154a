/** Lines chosen for a prompt, within a budget. */

import { type Fold, type Lines, withFolds } from "../../syntax/folds.ts";
import type { AllUses } from "../../task/events.ts";

export interface Excerpt extends Lines {
  path: string;
  reason: string;
  allUses?: AllUses;
  /** Its file, or a class in it, was named and is too long to show whole. The file's outline stands for the rest. */
  needsOutline?: true;
}

export interface FoldedFile {
  path: string;
  lines: string[];
  folds: Fold[];
}

/** What a prompt adds to each excerpt, besides its path. */
const HEADING_CHARS = 24;
/** A gap this small between two excerpts is shown too, so the model need not wonder what it holds. */
const GAP_CHARS = 120;
const FOLD_CHARS = 32;

/** The size of lines as a prompt shows them: `12|text`, and a mark for each fold. */
export function listedSize({ lines, folds }: FoldedFile, start = 1, end = lines.length): number {
  let size = 0;
  for (const part of withFolds({ start, end }, folds)) {
    if ("label" in part) size += FOLD_CHARS;
    else for (let line = part.start; line <= part.end; line++) size += `${line}|${lines[line - 1]}\n`.length;
  }
  return size;
}

export class Selection {
  /** In the order first chosen. */
  excerpts: Excerpt[] = [];

  constructor(public room: number) {}

  /** Adds all of these single lines, or none if they do not all fit. */
  addLines(places: { file: FoldedFile; line: number }[], reason: string): boolean {
    const before = { excerpts: structuredClone(this.excerpts), room: this.room };
    const fits = places.every(({ file, line }) => this.add(file, line, line, reason));
    if (!fits) Object.assign(this, before);
    return fits;
  }

  /** Adds a file from its first line to `end`. The first `spare` characters of it take none of the room. */
  addWithSpare(spare: number, file: FoldedFile, end: number, reason: string, most: number): boolean {
    const { room } = this;
    this.room += spare;
    const isAdded = this.add(file, 1, end, reason, most);
    this.room = Math.min(room, this.room);
    return isAdded;
  }

  /** Adds the lines if what is new in them costs no more than `most` and the room left. Neighbours become one excerpt. */
  add(file: FoldedFile, from: number, to: number, reason: string, most = Infinity): boolean {
    const [first, last] = [Math.max(1, from), Math.min(to, file.lines.length)];
    if (first > last) return false;
    const isNear = ({ path, start, end }: Excerpt) =>
      path === file.path && listedSize(file, Math.min(end, last) + 1, Math.max(start, first) - 1) <= GAP_CHARS;
    const near = this.excerpts.filter(isNear);
    const start = Math.min(first, ...near.map((each) => each.start));
    const end = Math.max(last, ...near.map((each) => each.end));
    const price = (each: Lines) => listedSize(file, each.start, each.end) + file.path.length + HEADING_CHARS;
    const cost = near.reduce((sum, each) => sum - price(each), price({ start, end }));
    if (cost > Math.min(most, this.room)) return false;
    this.room -= cost;
    const [kept, ...merged] = near;
    if (kept) Object.assign(kept, { start, end });
    else this.excerpts.push({ path: file.path, start, end, reason });
    this.excerpts = this.excerpts.filter((each) => !merged.includes(each));
    return true;
  }
}

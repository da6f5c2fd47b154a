/** Adds code to a prompt for one reason after another, each with its own limit, until the budget is spent. */

import { withFolds } from "../../syntax/folds.ts";
import { isType } from "../../syntax/outline.ts";
import type { AllUses } from "../../task/events.ts";
import type { PlacedDefinition } from "../index/tables.ts";
import { headLineOf } from "../search/results.ts";
import { sum } from "../search/scorer.ts";
import type { Candidate, Evidence } from "../search/signals.ts";
import type { Named } from "./named.ts";
import { oddsOf } from "./odds.ts";
import { codeLinesOf, isFunction, isOnlyComment, type Piece, piecesOf } from "./pieces.ts";
import { spellingsOf, wholly } from "./request.ts";
import { type Excerpt, type FoldedFile, listedSize, Selection } from "./selection.ts";
import type { Use } from "./uses.ts";

/** What a turn of reading costs besides the lines read, and an excerpt besides its lines, in characters of prompt. */
const COST = { turn: 3600, excerpt: 200 };
/** How many pieces a request needs, on average. */
const NEEDS = 1.4;
/** Up to these sizes, a definition is shown whole for the sake of one line, and a file for the sake of one piece. */
const WHOLE_CHARS = { flag: 2500, test: 800, startedFile: 2000, namedFile: 12_000, file: 600 };
const AROUND = 4;
const HEAD_LINES = 12;
/** What the named code calls is shown up to this many functions of this size, within this share of the budget. */
const CALLED = { count: 3, chars: 2000, share: 0.4 };

/** A flag in more places than this is a common word. */
const MOST_FLAG_PLACES = 12;

/** New entries go at the top of a changelog, so only its first lines are shown. */
const CHANGELOG = /(^|\/)(change(s|log)|news|history)(\.(md|rst|txt))?$/i;
const CHANGELOG_LINES = 20;

export class Chooser {
  readonly #selection: Selection;
  readonly #pieces: Piece[];
  /** The definitions that were chosen by name. Others of the same name are then left out. */
  readonly #named = new Map<string | undefined, PlacedDefinition>();
  /** The files that need an outline. */
  readonly #outlined = new Set<string>();
  /** The uses that the prompt will say are all there are. */
  readonly #promised: Use[] = [];

  /** `files` are best first, and `budget` is in characters. Named files may take `spare` characters beyond it. */
  constructor(
    readonly files: Candidate[],
    readonly evidence: Evidence,
    readonly budget: number,
    readonly spare = 0,
  ) {
    this.#selection = new Selection(budget);
    this.#pieces = files.filter(({ kind }) => kind !== "generated").flatMap(piecesOf);
  }

  #find(path: string): FoldedFile | undefined {
    return this.#pieces.find(({ file }) => file.path === path)?.file;
  }

  /** The piece that holds a line, or else the next one. */
  #pieceAt(path: string, line: number): Piece | undefined {
    return this.#pieces.find(({ file, end }) => file.path === path && end >= line);
  }

  /** A part of a function comes with the line that says which function it is. */
  #add({ file, owner, start, end }: Piece, reason: string, most?: number): boolean {
    const isAdded = this.#selection.add(file, start, end, reason, most);
    if (isAdded && owner && isFunction(owner))
      for (const { number } of headLineOf(owner, file.lines).lines) this.#selection.add(file, number, number, reason);
    return isAdded;
  }

  /** A definition whole if it costs no more than `most`, or else what is around one line of it. */
  #around(piece: Piece, line: number, reason: string, most: number): void {
    if (piece.isWhole && this.#add(piece, reason, most)) return;
    this.#add({ ...piece, start: line - AROUND, end: line + AROUND }, reason);
  }

  /** The lines asked for, or as many of the first of them as fit their share of the budget. */
  range(path: string, start: number, end: number, reason: string, sharedBy: number): void {
    const file = this.#find(path);
    if (!file) return;
    let room = (0.9 * this.budget) / sharedBy;
    let last = start - 1;
    for (; last < Math.min(end, file.lines.length); last++) {
      room -= listedSize(file, last + 1, last + 1);
      if (room < 0) break;
    }
    this.#selection.add(file, start, last, reason);
  }

  /** The definition that holds a line. A test is only read, so of a long one the failing lines will do. */
  line(path: string, line: number, reason: string): void {
    const piece = this.#pieceAt(path, line);
    if (piece) this.#around(piece, line, reason, piece.file.kind === "test" ? WHOLE_CHARS.test : this.budget / 2);
  }

  #piecesIn({ path, start, end }: PlacedDefinition): Piece[] {
    return this.#pieces.filter((piece) => piece.file.path === path && piece.end >= start && piece.start <= end);
  }

  /** A file whole, if it fits its share of the budget; else its best piece, unless some part is chosen already. */
  file(path: string, reason: string, sharedBy: number): void {
    const file = this.#find(path);
    if (file) this.#wholeOrPart(file, reason, sharedBy, 0);
  }

  /** The same for the files that the request spells out, with more room. A small one leaves its share to the others. */
  namedFiles(paths: string[], reason: string): void {
    const files = paths.flatMap((path) => {
      const read = this.files.find((file) => file.path === path);
      return this.#find(path) ?? (read ? { ...read, folds: [] } : []);
    });
    const sizes = files.map((file) => listedSize(file) + COST.excerpt);
    for (const [index, file] of files.entries())
      this.#namedFile(file, reason, sum(sizes.map((size) => Math.min(1, size / (sizes[index] ?? size)))));
  }

  /** What does not fit is given as an outline. */
  #namedFile(file: FoldedFile, reason: string, sharedBy: number): void {
    const { path } = file;
    const spare = this.spare / sharedBy;
    if (this.#wholeOrPart(file, reason, sharedBy, spare)) return;
    this.#outlined.add(path);
    if (!this.#isStarted(path)) this.#selection.addWithSpare(spare, file, HEAD_LINES, reason, WHOLE_CHARS.startedFile);
  }

  /** Whether the file was added whole. */
  #wholeOrPart(file: FoldedFile, reason: string, sharedBy: number, spare: number): boolean {
    const isStarted = this.#isStarted(file.path);
    const share = Math.min(WHOLE_CHARS.namedFile, (0.7 * this.budget) / sharedBy + spare);
    const end = CHANGELOG.test(file.path) ? CHANGELOG_LINES : Infinity;
    if (this.#selection.addWithSpare(spare, file, end, reason, isStarted ? WHOLE_CHARS.startedFile : share))
      return true;
    const own = isStarted ? [] : this.#pieces.filter((piece) => piece.file === file);
    const [best] = oddsOf(own, this.evidence);
    if (best) this.#add(best.piece, reason);
    return false;
  }

  #isStarted(path: string): boolean {
    return this.#selection.excerpts.some((excerpt) => excerpt.path === path);
  }

  /** A definition whole if it fits. If the request is about a longer one, its best piece, and for a class its outline. */
  definition(definition: Named, reason: string, sharedBy: number): void {
    const pieces = this.#piecesIn(definition);
    const [first] = pieces;
    if (!first) return;
    const isShort = pieces.length === 1 && this.#add(first, reason, 0.7 * this.budget);
    if (isShort || definition.isSubject) this.#named.set(definition.name, definition);
    const share = (0.5 * this.budget) / sharedBy;
    if (isShort || !definition.isSubject || this.#add({ ...first, end: definition.end }, reason, share)) return;
    const best = oddsOf(pieces, this.evidence)[0]?.piece;
    if (best) this.#add(best, reason, share);
    if (!isType(definition) || this.#outlined.size > 0) return;
    this.#outlined.add(definition.path);
    this.range(
      definition.path,
      definition.start,
      Math.min(first.end, definition.start + HEAD_LINES),
      reason,
      4 * sharedBy,
    );
  }

  /** The short ones among the functions that the named code calls, those most like the request first. */
  called(definitions: PlacedDefinition[], reason: string): void {
    const { scorer } = this.evidence;
    const pieces = definitions
      .flatMap((definition) =>
        this.#piecesIn(definition).filter(({ isWhole, owner }) => isWhole && owner?.start === definition.start),
      )
      .map((piece) => ({ piece, fit: scorer.coverage(scorer.count(piece.text)) }))
      .sort((a, b) => b.fit - a.fit);
    const floor = this.#selection.room - CALLED.share * this.budget;
    for (const { piece } of pieces.slice(0, CALLED.count))
      this.#add(piece, reason, Math.min(CALLED.chars, this.#selection.room - floor));
  }

  /** All the uses or none, since the model would take some for all. `isAll` says that no file was left unsearched. */
  uses(uses: Use[], allUses: AllUses, isAll: boolean): boolean {
    const reason = `uses ${allUses.name}`;
    const isAdded = this.#selection.addLines(uses, reason);
    if (!isAdded || !isAll) return isAdded;
    this.#promised.push(...uses);
    for (const excerpt of this.#selection.excerpts) if (excerpt.reason === reason) excerpt.allUses ??= allUses;
    return true;
  }

  /** Each place that declares or reads a flag: in any source file, or if those are too many, in the likeliest. */
  flag(flag: string, accepts: (path: string) => boolean): void {
    const spelt = spellingsOf(flag);
    const all = this.#pieces
      .filter(({ file, text }) => file.kind === "source" && accepts(file.path) && spelt.test(text))
      .flatMap((piece) => codeLinesOf(piece).flatMap(({ line, text }) => (spelt.test(text) ? { piece, line } : [])));
    const nearest = all.filter(({ piece }) => piece.file === all[0]?.piece.file);
    const places = [all, nearest].find(({ length }) => length <= MOST_FLAG_PLACES);
    for (const { piece, line } of places ?? []) this.#around(piece, line, `has ${flag}`, WHOLE_CHARS.flag);
  }

  /** The first place where a page speaks of a flag. */
  flagInPage(flag: string, path: string): void {
    const line = (this.#find(path)?.lines.findIndex((text) => wholly(flag).test(text)) ?? -1) + 1;
    if (line > 0) this.line(path, line, `has ${flag}`);
  }

  /** Each piece that is likely to save more than it costs. Without it, the model takes a turn and reads twice as much. */
  likely(count: number, accepts: (path: string) => boolean): void {
    const leader = this.files.find(({ kind }) => kind !== "test");
    const pieces = this.#pieces
      .filter(({ file }) => accepts(file.path) && (file.kind === "source" || file.path === leader?.path))
      .filter((piece) => !this.#isNamesake(piece) && !isOnlyComment(piece));
    const odds = oddsOf(pieces, this.evidence);
    const addIfWorthIt = (piece: Piece, chance: number) => {
      const size = listedSize(piece.file, piece.start, piece.end) + COST.excerpt;
      if (NEEDS * chance * (COST.turn + 2 * size) > size) this.#add(piece, "matches the request");
    };
    for (const { piece, chance } of odds.slice(0, count)) addIfWorthIt(piece, chance);
    // A file may be likely though its chance is spread over several pieces. The best then stands for them all.
    for (const [{ path }, own] of Map.groupBy(odds.slice(0, count), ({ piece }) => piece.file)) {
      if (own[0] && !this.#isStarted(path)) addIfWorthIt(own[0].piece, sum(own.map(({ chance }) => chance)));
    }
  }

  /** Whether a piece is another definition of a name that was chosen, or a member of another class of that name. */
  #isNamesake({ file, owner }: Piece): boolean {
    const outermost = owner?.qualified.split(".")[0];
    const [same, type] = [this.#named.get(owner?.name), this.#named.get(outermost)];
    if (same) return same.path !== file.path || same.qualified !== owner?.qualified;
    return (
      type !== undefined &&
      type.path !== file.path &&
      file.definitions.some(({ name, kind }) => name === outermost && kind !== "impl")
    );
  }

  /** A file of which little is left is shown whole: that tells the model that it has missed nothing. */
  finish(): Excerpt[] {
    for (const { path, reason } of this.#selection.excerpts.filter(({ start, end }) => start < end)) {
      const file = this.#find(path);
      if (file) this.#selection.add(file, 1, Infinity, reason, WHOLE_CHARS.file);
    }
    const { excerpts } = this.#selection;
    for (const excerpt of excerpts) if (this.#outlined.has(excerpt.path)) excerpt.needsOutline = true;
    if (!this.#promised.some((use) => this.#isFolded(use))) return excerpts;
    return excerpts.map(({ allUses, ...excerpt }) => excerpt);
  }

  #isFolded({ file: { path }, line }: Use): boolean {
    return this.#selection.excerpts
      .flatMap((each) => (each.path === path ? withFolds(each, this.#find(path)?.folds ?? []) : []))
      .some((part) => "label" in part && part.start <= line && line <= part.end);
  }
}

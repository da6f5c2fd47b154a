/** Adds code to a prompt for one reason after another, each with its own limit, until the budget is spent. */

import { withFolds } from "../../syntax/folds.ts";
import type { AllUses } from "../../task/events.ts";
import type { NamedDefinition } from "../search/mentions.ts";
import { headLineOf } from "../search/results.ts";
import type { Candidate, Evidence } from "../search/signals.ts";
import { oddsOf } from "./odds.ts";
import { codeLinesOf, isFunction, type Piece, piecesOf } from "./pieces.ts";
import { spellingsOf, wholly } from "./request.ts";
import { type Excerpt, type FoldedFile, listedSize, Selection } from "./selection.ts";
import type { Use } from "./uses.ts";

/** What a turn of reading costs besides the lines read, and an excerpt besides its lines, in characters of prompt. */
const COST = { turn: 3600, excerpt: 200 };
/** How many pieces a request needs, on average. */
const NEEDS = 1.4;
/** Up to these sizes, a definition is shown whole for the sake of one line, and a file for the sake of one piece. */
const WHOLE_CHARS = { flag: 2500, test: 800, namedFile: 2000, file: 600 };
const AROUND = 4;
const MOST_NAMED = 6;
/** A flag in more places than this is a common word. */
const MOST_FLAG_PLACES = 12;

/** New entries go at the top of a changelog, so only its first lines are shown. */
const CHANGELOG = /(^|\/)(change(s|log)|news|history)(\.(md|rst|txt))?$/i;
const CHANGELOG_LINES = 20;

export class Chooser {
  readonly #selection: Selection;
  readonly #pieces: Piece[];
  /** The definitions that were chosen by name. Others of the same name are then left out. */
  readonly #named = new Map<string | undefined, Piece>();
  /** The uses that the prompt will say are all there are. */
  readonly #promised: Use[] = [];

  /** `files` are best first, and `budget` is in characters. */
  constructor(
    readonly files: Candidate[],
    readonly evidence: Evidence,
    readonly budget: number,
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

  /** A file whole, if it fits its share of the budget; else its best piece, unless some part is chosen already. */
  file(path: string, reason: string, sharedBy: number): void {
    const file = this.#find(path);
    if (!file) return;
    const isStarted = this.#selection.excerpts.some((excerpt) => excerpt.path === path);
    const most = isStarted ? WHOLE_CHARS.namedFile : (0.7 * this.budget) / sharedBy;
    const end = CHANGELOG.test(path) ? CHANGELOG_LINES : Infinity;
    if (this.#selection.add(file, 1, end, reason, most) || isStarted) return;
    const own = this.#pieces.filter((piece) => piece.file === file);
    const [best] = oddsOf(own, this.evidence);
    if (best) this.#add(best.piece, reason);
  }

  /** The definitions that a text names beyond doubt. In `Cart.total`, the class only says which `total` is meant. */
  definitions(text: string, reason: string, { plainWords = false } = {}): void {
    const { namedDefinitions } = this.evidence;
    const words = new Set(text.match(/[\w$]+/g));
    for (const { mention } of namedDefinitions) words.delete(mention.owner ?? "");
    const said = namedDefinitions.filter(({ mention }) => words.has(mention.name));
    const asCode = said.filter(({ mention }) => mention.isCode);
    const meant = plainWords && asCode.length === 0 ? said : asCode;
    const sure = [...Map.groupBy(meant, ({ mention }) => mention).values()]
      .map((namesakes) => (namesakes.length > 1 ? this.#inherited(namesakes) : namesakes))
      .filter(({ length }) => length === 1);
    for (const { definition } of sure.flat().slice(0, MOST_NAMED)) {
      const { path, start, name } = definition;
      const piece = this.#pieceAt(path, start);
      if (piece?.isWhole && this.#add(piece, reason, 0.7 * this.budget)) this.#named.set(name, piece);
    }
  }

  /** Those whose class stands in the first line of the mention's class, as in `class Cart(Basket)`. */
  #inherited(namesakes: NamedDefinition[]): NamedDefinition[] {
    const owner = namesakes[0]?.mention.owner;
    const heads = this.files.flatMap(({ lines, definitions }) =>
      definitions.filter(({ name }) => name === owner).map(({ start }) => lines[start - 1]),
    );
    const bases = new Set(heads.join(" ").match(/[\w$]+/g));
    bases.delete(owner ?? "");
    return namesakes.filter(({ definition }) => bases.has(definition.qualified.split(".").at(-2) ?? ""));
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
  flag(flag: string): void {
    const spelt = spellingsOf(flag);
    const all = this.#pieces
      .filter(({ file, text }) => file.kind === "source" && spelt.test(text))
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
  likely(count: number): void {
    const leader = this.files.find(({ kind }) => kind !== "test");
    const pieces = this.#pieces
      .filter(({ file }) => file.kind === "source" || file.path === leader?.path)
      .filter((piece) => (this.#named.get(piece.owner?.name) ?? piece) === piece);
    for (const { piece, chance } of oddsOf(pieces, this.evidence).slice(0, count)) {
      const size = listedSize(piece.file, piece.start, piece.end) + COST.excerpt;
      if (NEEDS * chance * (COST.turn + 2 * size) > size) this.#add(piece, "matches the request");
    }
  }

  /** A file of which little is left is shown whole: that tells the model that it has missed nothing. */
  finish(): Excerpt[] {
    for (const { path, reason } of this.#selection.excerpts.filter(({ start, end }) => start < end)) {
      const file = this.#find(path);
      if (file) this.#selection.add(file, 1, Infinity, reason, WHOLE_CHARS.file);
    }
    const { excerpts } = this.#selection;
    if (!this.#promised.some((use) => this.#isFolded(use))) return excerpts;
    return excerpts.map(({ allUses, ...excerpt }) => excerpt);
  }

  #isFolded({ file: { path }, line }: Use): boolean {
    return this.#selection.excerpts
      .flatMap((each) => (each.path === path ? withFolds(each, this.#find(path)?.folds ?? []) : []))
      .some((part) => "label" in part && part.start <= line && line <= part.end);
  }
}

/** The ways in which code earns a place in a prompt, and how much of it each way gets. */
import { basename } from "node:path";
import type { Kind } from "../files.ts";
import { ownersOf } from "../search/chunks.ts";
import { moduleOf, type NamedDefinition } from "../search/mentions.ts";
import type { Candidate, ScoredChunk } from "../search/rank.ts";
import type { Evidence } from "../search/signals.ts";
import { isOnlyVerb } from "./request.ts";
import { type Excerpt, Selection, sizeOf } from "./selection.ts";
import { afterLicence, IMPORT, importsAmong, isTable } from "./shapes.ts";
import type { Use } from "./uses.ts";

/** Any chosen file this small is shown whole. */
const SMALL_FILE_CHARS = 2000;
/** So is the likeliest file up to this size: the model would ask for it anyway, and that costs a turn. */
const MAIN_FILE_CHARS = 7000;
const IMPORTS_CHARS = 900;
const AROUND = 10;
const AROUND_ROW = 3;
/** Up to this many uses are each shown with the definition around them. */
const FEW_USES = 2;

/** The least that a hit needs. `file` and `chunk` are shares of the best one's score. */
const WEAK = { coverage: 0.3, together: 3, file: 0.8, chunk: 0.7 };

/** What is new goes at the top of these. */
const CHANGELOG = /(^|\/)(change(s|log)|news|history)[^/]*$/i;
/** A tool writes these, so their lines are of no use to an edit. */
const LOCK_FILE = /\.(lock|sum)$|-lock\.\w+$/;

export class Chooser {
  readonly #selection: Selection;
  /** The names of the definitions that were chosen by name. */
  readonly #named = new Set<string>();

  /** `files` are best first, and `budget` is in characters. */
  constructor(
    readonly files: Candidate[],
    readonly evidence: Evidence,
    readonly budget: number,
  ) {
    this.#selection = new Selection(budget);
  }

  #find(path: string): Candidate | undefined {
    return this.files.find((file) => file.path === path);
  }

  /** Adds lines, less the file's licence unless the request is about that. */
  #add(file: Candidate, start: number, end: number, reason: string, most?: number): boolean {
    const first = /licen[cs]e|copyright|header comment/i.test(this.evidence.query.text) ? 1 : afterLicence(file.lines);
    return this.#selection.add(file, Math.max(start, first), end, reason, most);
  }

  /** A chunk's whole definition if that is short enough, else the chunk; of plain text or a table, what is around its best line. */
  #chunk(file: Candidate, chunk: ScoredChunk, reason: string): void {
    const { start, end, owner } = chunk;
    const lines = linesOf(file, chunk);
    const isRows = isTable(lines);
    if (!isRows && owner && this.#add(file, Math.min(start, owner.start), owner.end, reason, this.budget / 4)) return;
    if (!isRows && file.kind === "source" && this.#add(file, start, end, reason, this.budget / 2)) return;
    const { scorer } = this.evidence;
    const scores = lines.map((text) => scorer.coverage(scorer.count(text)));
    const line = start + scores.indexOf(Math.max(...scores));
    const around = isRows ? AROUND_ROW : AROUND;
    this.#add(file, line - around, line + around, reason);
  }

  /** The lines asked for, or as many of the first of them as fit their share of the budget. */
  range(path: string, start: number, end: number, reason: string, sharedBy: number): void {
    const file = this.#find(path);
    if (!file) return;
    let room = (0.9 * this.budget) / sharedBy;
    let last = start - 1;
    for (; last < Math.min(end, file.lines.length); last++) {
      room -= sizeOf(file, last + 1, last + 1);
      if (room < 0) break;
    }
    this.#selection.add(file, start, last, reason);
  }

  /** A file whole, if it fits its share of the budget; else its best parts, unless some part is chosen already. */
  file(path: string, reason: string, sharedBy: number): void {
    const file = this.#find(path);
    if (!file || LOCK_FILE.test(path)) return;
    const isStarted = this.#selection.has(path);
    const isProse = file.kind === "doc" || file.kind === "generated";
    const most = Math.min((0.7 * this.budget) / sharedBy, isStarted || isProse ? MAIN_FILE_CHARS : Infinity);
    if (CHANGELOG.test(path) && isProse) this.#selection.add(file, 1, 2 * AROUND, reason);
    else if (!this.#add(file, 1, Infinity, reason, most) && !isStarted) {
      for (const chunk of file.chunks.slice(0, file.kind === "source" ? 3 : 1)) {
        if (chunk.score > 0 && chunk.score >= WEAK.chunk * (file.chunks[0]?.score ?? 0))
          this.#chunk(file, chunk, reason);
      }
    }
  }

  /** The definition around a line, or else the lines around it. */
  line(path: string, line: number, reason: string): void {
    const file = this.#find(path);
    if (!file || line > file.lines.length) return;
    const owner = ownersOf(file.lines, file.definitions)[line];
    if (owner && this.#selection.add(file, owner.start, owner.end, reason, this.budget / 4)) return;
    this.#selection.add(file, line - AROUND, line + AROUND, reason);
  }

  /** The definitions that a text surely means, likeliest first. The less sure a mention, the better its file must rank. */
  definitionsNamedIn(text: string, { plainWords = false } = {}): NamedDefinition[] {
    const words = new Set(text.match(/[\w$]+/g));
    const place = ({ definition }: NamedDefinition) =>
      this.files.filter(({ kind }) => kind === "source").findIndex(({ path }) => path === definition.path);
    const lowest = ({ rivals, mention }: NamedDefinition) =>
      rivals > 1 || !mention.isCode ? 1 : mention.inTitle ? Infinity : 3;
    const isName = ({ mention: { name, isCode }, definition: { kind } }: NamedDefinition) =>
      isCode || ((plainWords || /^[A-Z]/.test(name)) && !(/function|method/.test(kind) && isOnlyVerb(name, text)));
    // `Cart.total` is not the `total` of some other class, unless no other file has one and so it may be inherited.
    const isAnothers = ({ mention: { owner = "" }, isOwned, rivals }: NamedDefinition) =>
      /^[A-Z]/.test(owner) && !isOwned && rivals > 1;
    const meant = this.evidence.namedDefinitions.filter(
      (each) =>
        words.has(each.mention.name) &&
        place(each) >= 0 &&
        place(each) <= lowest(each) &&
        isName(each) &&
        !isAnothers(each),
    );
    const weight = ({ mention }: NamedDefinition) => {
      const { scorer } = this.evidence;
      return scorer.coverage(scorer.count(mention.name));
    };
    return [...Map.groupBy(meant, ({ mention }) => mention.name).values()]
      .flatMap((same) => {
        const [first] = same.sort((a, b) => a.rivals - b.rivals || place(a) - place(b));
        const inFile = same.filter(
          (each) => each.definition.path === first?.definition.path && each.mention === first.mention,
        );
        // In `Cart.total`, the class only says which `total` is meant.
        const isOwner = meant.some(({ mention }) => mention.owner === first?.mention.name);
        return inFile.length <= 2 && !isOwner ? inFile : [];
      })
      .sort((a, b) => weight(b) - weight(a));
  }

  /** A definition whole; or, of a large one, the parts that match. */
  definition({ definition: { path, name, start, end } }: NamedDefinition, reason: string): void {
    const file = this.#find(path);
    if (!file) return;
    this.#named.add(name);
    const parts = file.chunks.filter((chunk) => chunk.end >= start && chunk.start <= end);
    const hasMembers = parts.some(({ owner }) => owner && owner.start > start);
    if (this.#selection.add(file, start, end, reason, this.budget / (hasMembers ? 4 : 2))) return;
    for (const chunk of parts.slice(0, 2)) this.#chunk(file, chunk, reason);
  }

  /** All the uses or none, since a part would pass for the whole. */
  uses(uses: Use[], reason: string): void {
    const isShown = this.#selection.addLines(uses, reason);
    if (isShown && uses.length <= FEW_USES) {
      for (const { file, line } of uses)
        if (this.#find(file.path)?.kind === "source") this.line(file.path, line, reason);
    }
  }

  /** Whether it has a fair share of the query's words, or several of them in one place. */
  #isStrong(file: Candidate): boolean {
    const { scorer } = this.evidence;
    const { start = 1, end = 0 } = file.chunks[0] ?? {};
    const together = scorer.count(file.lines.slice(start - 1, end).join("\n")).terms.filter((count) => count > 0);
    return scorer.coverage(file.counts) >= WEAK.coverage || together.length >= WEAK.together;
  }

  /** The best chunks of source; or the one best of a page or of data, where that leads and was not chosen already. */
  bestHits(count: number, { mustBeatChosen }: { mustBeatChosen: boolean }): void {
    const isWanted = ({ kind, path }: Candidate) =>
      kind === "source" || ((kind === "doc" || kind === "data") && !this.#selection.has(path));
    const rivals = this.files.filter((file) => isWanted(file) && this.#isStrong(file));
    const top = rivals[0]?.score ?? 0;
    // Lines outside any definition, such as imports, touch on many things and are seldom the place to edit.
    const hits = rivals
      .filter((file, i) => file.score >= WEAK.file * top && (file.kind === "source" || i === 0))
      .flatMap((file) => file.chunks.slice(0, file.kind === "source" ? count : 1).map((chunk) => ({ file, chunk })))
      .map(({ file, chunk }) => ({
        file,
        chunk,
        score: (chunk.owner ? chunk.score : 0.75 * chunk.score) * (file.score / top) ** 2,
      }))
      .sort((a, b) => b.score - a.score);
    const isChosen = ({ file, chunk }: (typeof hits)[number]) => this.#selection.holds(file.path, chunk.end);
    const chosen = mustBeatChosen ? (hits.find(isChosen)?.score ?? 0) : 0;
    const least = Math.max(chosen, WEAK.chunk * (hits[0]?.score ?? 0));
    for (const [i, { file, chunk, score }] of hits.slice(0, count).entries()) {
      const isNamesake =
        this.#named.has(chunk.owner?.name ?? "") && !this.#selection.holds(file.path, chunk.owner?.start ?? 0);
      const isChance = i > 0 && isTable(linesOf(file, chunk));
      if (score >= least && !isNamesake && !isChance) this.#chunk(file, chunk, "matches the request");
    }
  }

  /** The nearest test or page, for a request that asks for one: the place to add to, and the manner to follow. */
  example(kind: Kind): void {
    const isShown = this.files.some((file) => file.kind === kind && this.#selection.has(file.path));
    const file = this.files.find(
      (each) => each.kind === kind && this.#isStrong(each) && (kind !== "test" || this.#testsChosenCode(each)),
    );
    if (file?.chunks[0] && !isShown) this.#chunk(file, file.chunks[0], `the nearest ${kind}`);
  }

  /** Whether a test names a chosen definition or module. With no source chosen, any test may be the one. */
  #testsChosenCode({ path, text }: Candidate): boolean {
    const sources = this.files.filter((file) => file.kind === "source" && this.#selection.has(file.path));
    const words = new Set([...(text.match(/[\w$]+/g) ?? []), ...path.split(/[/._-]/)]);
    const names = sources.flatMap((file) => [
      basename(moduleOf(file.path)),
      ...file.definitions.filter(({ start }) => this.#selection.holds(file.path, start)).map(({ name }) => name),
    ]);
    return sources.length === 0 || names.some((name) => words.has(name));
  }

  /** With what room is left: small files whole, and the likeliest file whole or with its imports, which edits often need. */
  finish(): Excerpt[] {
    const chosen = [
      ...new Set(this.#selection.excerpts.flatMap(({ path, start, end }) => (start < end && this.#find(path)) || [])),
    ];
    const main = chosen.find(({ kind }) => kind === "source");
    for (const file of chosen) {
      const isSmall = sizeOf(file) <= (file === main ? MAIN_FILE_CHARS : SMALL_FILE_CHARS);
      if (isSmall && this.#add(file, 1, Infinity, "small")) continue;
      const imports = file === main ? importsOf(file) : undefined;
      if (imports) this.#selection.add(file, imports.start, imports.end, "its imports", IMPORTS_CHARS);
    }
    return this.#selection.excerpts;
  }
}

const linesOf = ({ lines }: Candidate, { start, end }: ScoredChunk) => lines.slice(start - 1, end);

/** The imports that come before the file's first definition. */
function importsOf({ lines, chunks }: Candidate): { start: number; end: number } | undefined {
  const start = 1 + lines.findIndex((line) => IMPORT.test(line));
  const chunk = chunks.find((each) => !each.owner && each.start <= start && start <= each.end);
  return chunk && importsAmong(lines, start, chunk.end);
}

/** The ways in which code earns a place in a prompt, and how much of it each way gets. */
import type { Kind } from "../files.ts";
import { ownersOf } from "../search/chunks.ts";
import type { NamedDefinition } from "../search/mentions.ts";
import type { Candidate, ScoredChunk } from "../search/rank.ts";
import type { Evidence } from "../search/signals.ts";
import { type Excerpt, Selection, sizeOf } from "./selection.ts";

/** Any chosen file this small is shown whole. */
const SMALL_FILE_CHARS = 2000;
/** So is the likeliest file up to this size: the model would ask for it anyway, and that costs a turn. */
const MAIN_FILE_CHARS = 7000;
const IMPORTS_CHARS = 900;
const AROUND = 10;
const FEW_USES = 20;

/** The least that a hit needs. `file` and `chunk` are shares of the best one's score. */
const WEAK = { coverage: 0.3, together: 3, file: 0.8, chunk: 0.7 };

/** What is new goes at the top of these. */
const CHANGELOG = /(^|\/)(change(s|log)|news|history)[^/]*$/i;

export class Chooser {
  readonly #selection: Selection;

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

  /** A chunk's whole definition if that is short enough, else the chunk; of plain text, what is around its best line. */
  #chunk(file: Candidate, { start, end, owner }: ScoredChunk, reason: string): void {
    if (owner && this.#selection.add(file, Math.min(start, owner.start), owner.end, reason, this.budget / 4)) return;
    if (file.kind === "source" && this.#selection.add(file, start, end, reason, this.budget / 2)) return;
    const { scorer } = this.evidence;
    const scores = file.lines.slice(start - 1, end).map((text) => scorer.coverage(scorer.count(text)));
    const line = start + scores.indexOf(Math.max(...scores));
    this.#selection.add(file, line - AROUND, line + AROUND, reason);
  }

  /** A file whole, if it fits its share of the budget; else its best parts, unless some part is chosen already. */
  file(path: string, reason: string, sharedBy: number): void {
    const file = this.#find(path);
    if (!file) return;
    const isStarted = this.#selection.has(path);
    const isProse = file.kind === "doc" || file.kind === "generated";
    const most = Math.min((0.7 * this.budget) / sharedBy, isStarted || isProse ? MAIN_FILE_CHARS : Infinity);
    if (CHANGELOG.test(path) && isProse) this.#selection.add(file, 1, 2 * AROUND, reason);
    else if (!this.#selection.add(file, 1, Infinity, reason, most) && !isStarted) {
      for (const chunk of file.chunks.slice(0, file.kind === "source" ? 3 : 1)) {
        if (chunk.score >= WEAK.chunk * (file.chunks[0]?.score ?? 0)) this.#chunk(file, chunk, reason);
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
  definitionsNamedIn(text: string): NamedDefinition[] {
    const words = new Set(text.match(/[\w$]+/g));
    const place = ({ definition }: NamedDefinition) =>
      this.files.filter(({ kind }) => kind === "source").findIndex(({ path }) => path === definition.path);
    const lowest = ({ rivals, mention }: NamedDefinition) =>
      rivals > 1 || !mention.isCode ? 1 : mention.inTitle ? Infinity : 3;
    const meant = this.evidence.namedDefinitions.filter(
      (each) =>
        (each.mention.isCode || /^[A-Z]/.test(each.mention.name)) &&
        words.has(each.mention.name) &&
        place(each) >= 0 &&
        place(each) <= lowest(each),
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
  definition({ definition: { path, start, end } }: NamedDefinition, reason: string): void {
    const file = this.#find(path);
    if (!file) return;
    const parts = file.chunks.filter((chunk) => chunk.end >= start && chunk.start <= end);
    const hasMembers = parts.some(({ owner }) => owner && owner.start > start);
    if (this.#selection.add(file, start, end, reason, this.budget / (hasMembers ? 4 : 2))) return;
    for (const chunk of parts.slice(0, 2)) this.#chunk(file, chunk, reason);
  }

  /** Each line that uses a name, if they are few. */
  uses(name: string): boolean {
    const word = new RegExp(`\\b${RegExp.escape(name)}\\b`);
    const uses = this.files.flatMap((file) =>
      file.lines.flatMap((text, i) => (word.test(text) ? [{ file, line: i + 1 }] : [])),
    );
    return (
      uses.length <= FEW_USES && uses.every(({ file, line }) => this.#selection.add(file, line, line, `uses ${name}`))
    );
  }

  /** Whether it has a fair share of the query's words, or several of them in one place. */
  #isStrong(file: Candidate): boolean {
    const { scorer } = this.evidence;
    const { start = 1, end = 0 } = file.chunks[0] ?? {};
    const together = scorer.count(file.lines.slice(start - 1, end).join("\n")).terms.filter((count) => count > 0);
    return scorer.coverage(file.counts) >= WEAK.coverage || together.length >= WEAK.together;
  }

  /** The best chunks of source; or the one best of another kind, where that leads and was not chosen already. */
  bestHits(count: number): void {
    const rivals = this.files.filter(
      (file) => this.#isStrong(file) && (file.kind === "source" || !this.#selection.has(file.path)),
    );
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
    for (const { file, chunk, score } of hits.slice(0, count)) {
      if (score >= WEAK.chunk * (hits[0]?.score ?? 0)) this.#chunk(file, chunk, "matches the request");
    }
  }

  /** The nearest test or page, for a request that asks for one: the place to add to, and the manner to follow. */
  example(kind: Kind): void {
    const isShown = this.files.some((file) => file.kind === kind && this.#selection.has(file.path));
    const file = this.files.find((each) => each.kind === kind && this.#isStrong(each));
    if (file?.chunks[0] && !isShown) this.#chunk(file, file.chunks[0], `the nearest ${kind}`);
  }

  /** With what room is left: small files whole, and the likeliest file whole or with its imports, which edits often need. */
  finish(): Excerpt[] {
    const chosen = [
      ...new Set(this.#selection.excerpts.flatMap(({ path, start, end }) => (start < end && this.#find(path)) || [])),
    ];
    const main = chosen.find(({ kind }) => kind === "source");
    for (const file of chosen) {
      const isSmall = sizeOf(file) <= (file === main ? MAIN_FILE_CHARS : SMALL_FILE_CHARS);
      if (isSmall && this.#selection.add(file, 1, Infinity, "small")) continue;
      const imports = file === main ? importsOf(file) : undefined;
      if (imports) this.#selection.add(file, imports.start, imports.end, "its imports", IMPORTS_CHARS);
    }
    return this.#selection.excerpts;
  }
}

/** From the first import to the last line of code before the next definition. */
function importsOf({ lines, chunks }: Candidate): { start: number; end: number } | undefined {
  const start =
    1 +
    lines.findIndex((line) => /^(import|from|use|using|require|#\s*include)\b|^(const|var) .*\brequire\(/.test(line));
  const chunk = chunks.find((each) => !each.owner && each.start <= start && start <= each.end);
  return chunk && { start, end: chunk.end };
}

/** Chooses the code for a step's first prompt, so that the model's first reply can be the edit. */
import { inProject, pathFilter } from "./files.ts";
import type { WordIndex } from "./index/word-index.ts";
import { ownersOf } from "./search/chunks.ts";
import { type NamedDefinition, namedFiles } from "./search/mentions.ts";
import { kindsAskedFor, parseQuery } from "./search/query.ts";
import { type Candidate, rank, type ScoredChunk } from "./search/rank.ts";
import type { Evidence } from "./search/signals.ts";
import { type Excerpt, Selection, sizeOf } from "./selection.ts";
import type { Meaning } from "./vectors/meaning.ts";

export interface CodeRequest {
  query: string;
  /** The digest of a failing check. */
  failure?: string;
  /** Paths or globs that the step works on. */
  scope?: string[];
  maxChars: number;
}

/** Any chosen file this small is shown whole. */
const SMALL_FILE_CHARS = 2000;
/** So is the likeliest file up to this size: the model would ask for it anyway, and that costs a turn. */
const MAIN_FILE_CHARS = 7000;
const IMPORTS_CHARS = 900;
/** A scope of more files than this is a place to search, not a list to read. */
const FEW_FILES = 4;
const FEW_USES = 15;

/** A hit is weak below these shares: of the query's words, of the best file's score, and of the best chunk's. */
const WEAK = { coverage: 0.3, file: 0.8, chunk: 0.7 };

const TOUCHES_CALLERS =
  /\b(renam\w+|signature|callers?|call sites?|usages?|everywhere|(remove|delete|drop|replace|move) (the )?\S+ (function|method|class|parameter|argument))\b/i;

export async function likelyCode(
  index: WordIndex,
  meaning: Meaning,
  request: CodeRequest,
  topK: number,
): Promise<Excerpt[]> {
  const paths = index.files.map(({ path }) => path);
  const filters = (request.scope ?? []).map((pattern) => pathFilter(inProject(index.root, pattern)));
  const scoped = paths.filter((path) => filters.some((accepts) => accepts(path)));
  const inScope = new Set(scoped);
  const sure = (text = "") =>
    namedFiles(parseQuery(text), paths)
      .filter(({ rivals }) => rivals === 1)
      .slice(0, 8);
  const [named, failing] = [sure(request.query), sure(request.failure)];
  const listed = scoped.length <= FEW_FILES ? scoped : [];

  // A request that mentions tests or docs is still about the code first.
  const query = { ...parseQuery(`${request.query}\n${request.failure ?? ""}`), kinds: new Set<never>() };
  const { files, ...evidence } = await rank(index, query, {
    count: topK,
    accepts: (path) => inScope.size === 0 || inScope.has(path),
    include: [...listed, ...[...named, ...failing].map(({ path }) => path)],
    parseTests: true,
    nearness: meaning.isWorthLoading ? meaning.ask(query) : undefined,
  });

  const chooser = new Chooser(files, evidence, request.maxChars);
  for (const path of listed) chooser.file(path, "in the step's scope", listed.length);
  for (const { path, line } of named) if (line) chooser.line(path, line, "named in the request");
  const definitions = chooser.definitionsNamedIn(request.query);
  for (const named of definitions) chooser.definition(named, "named in the request");
  for (const { path, line } of named) if (!line) chooser.file(path, "named in the request", named.length);
  for (const { path, line } of failing.slice(0, 4)) if (line) chooser.line(path, line, "named by the failing check");
  chooser.failingTests(request.failure ?? "");
  if (TOUCHES_CALLERS.test(request.query)) for (const { definition } of definitions) chooser.uses(definition.name);
  chooser.bestHits(topK);
  if (!request.failure) for (const kind of kindsAskedFor(request.query)) chooser.example(kind);
  return chooser.finish();
}

class Chooser {
  readonly #selection: Selection;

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

  /** A chunk's whole definition if that is short enough, else the chunk alone. */
  #chunk(file: Candidate, { start, end, owner }: ScoredChunk, reason: string): boolean {
    const isWhole =
      owner && this.#selection.add(file, Math.min(start, owner.start), owner.end, reason, this.budget / 4);
    return isWhole || this.#selection.add(file, start, end, reason, this.budget / 2);
  }

  /** A file whole, if it fits its share of the budget; else its best parts, unless some part is chosen already. */
  file(path: string, reason: string, sharedBy: number): void {
    const file = this.#find(path);
    if (!file) return;
    const share = file.kind === "source" ? (0.7 * this.budget) / sharedBy : SMALL_FILE_CHARS;
    const isStarted = this.#selection.has(path);
    if (
      this.#selection.add(file, 1, Infinity, reason, isStarted ? Math.min(share, MAIN_FILE_CHARS) : share) ||
      isStarted
    )
      return;
    for (const chunk of file.chunks.slice(0, file.kind === "source" ? 3 : 1)) {
      if (chunk.score >= WEAK.chunk * (file.chunks[0]?.score ?? 0)) this.#chunk(file, chunk, reason);
    }
  }

  /** The definition around a line, or else the lines around it. */
  line(path: string, line: number, reason: string): void {
    const file = this.#find(path);
    if (!file) return;
    const owner = ownersOf(file.lines, file.definitions)[line];
    if (owner && this.#selection.add(file, owner.start, owner.end, reason, this.budget / 4)) return;
    this.#selection.add(file, line - 12, line + 8, reason);
  }

  /** Those that are surely meant: written as code, and defined in one file, or in the best of a few. */
  definitionsNamedIn(text: string): NamedDefinition[] {
    const place = ({ definition }: NamedDefinition) => this.files.findIndex(({ path }) => path === definition.path);
    const meant = this.evidence.namedDefinitions.filter(
      (each) =>
        (each.mention.isCode || /^[A-Z]/.test(each.mention.name)) &&
        text.includes(each.mention.name) &&
        place(each) >= 0,
    );
    return [...Map.groupBy(meant, ({ mention }) => mention.name).values()]
      .flatMap((same) => {
        const [first] = same.sort((a, b) => a.rivals - b.rivals || place(a) - place(b));
        if (
          !first ||
          place(first) > (first.rivals === 1 && first.mention.isCode ? (first.mention.inTitle ? Infinity : 3) : 1)
        )
          return [];
        const inFile = same.filter((each) => place(each) === place(first) && each.mention === first.mention);
        return inFile.length <= 2 ? inFile : [];
      })
      .sort((a, b) => Number(b.mention.inTitle) - Number(a.mention.inTitle) || place(a) - place(b))
      .slice(0, 6);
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

  /** The first tests that a failure names without a line. */
  failingTests(failure: string): void {
    const names = new Set(failure.match(/\w+/g));
    const tests = this.files.flatMap((file) =>
      file.definitions
        .filter(({ name, kind }) => /^test./i.test(name) && kind !== "class" && names.has(name))
        .map((test) => ({ file, test })),
    );
    for (const { file, test } of tests.slice(0, 2)) this.line(file.path, test.start, "named by the failing check");
  }

  /** Each line that uses a name, if they are few. */
  uses(name: string): void {
    const word = new RegExp(`\\b${RegExp.escape(name)}\\b`);
    const uses = this.files.flatMap((file) =>
      file.lines.flatMap((text, i) => (word.test(text) ? [{ file, line: i + 1 }] : [])),
    );
    if (uses.length <= FEW_USES)
      for (const { file, line } of uses) this.#selection.add(file, line, line, `uses ${name}`);
  }

  #isStrong(file: Candidate): boolean {
    return this.evidence.scorer.coverage(file.counts) >= WEAK.coverage;
  }

  bestHits(count: number): void {
    const top = this.files[0]?.score ?? 0;
    const hits = this.files
      .filter((file) => file.score >= WEAK.file * top && this.#isStrong(file))
      .flatMap((file) =>
        file.chunks.slice(0, count).map((chunk) => ({ file, chunk, score: chunk.score * (file.score / top) ** 2 })),
      )
      .sort((a, b) => b.score - a.score);
    for (const { file, chunk, score } of hits.slice(0, count)) {
      if (score >= WEAK.chunk * (hits[0]?.score ?? 0)) this.#chunk(file, chunk, "matches the request");
    }
  }

  /** The nearest test or page, for a request that asks for one: the place to add to, and the manner to follow. */
  example(kind: Candidate["kind"]): void {
    const isShown = this.files.some((file) => file.kind === kind && this.#selection.has(file.path));
    const file = this.files.find((each) => each.kind === kind && this.#isStrong(each));
    if (file?.chunks[0] && !isShown) this.#chunk(file, file.chunks[0], `the nearest ${kind}`);
  }

  /** With what room is left: small files whole, and the likeliest file whole or with its imports, which edits often need. */
  finish(): Excerpt[] {
    const chosen = this.files.filter(({ path }) => this.#selection.has(path));
    const main = chosen.find(({ kind }) => kind === "source");
    for (const file of chosen) {
      const isGlimpse = this.#selection.excerpts.every(({ path, start, end }) => path !== file.path || start === end);
      if (file !== main && isGlimpse) continue;
      if (
        sizeOf(file) <= (file === main ? MAIN_FILE_CHARS : SMALL_FILE_CHARS) &&
        this.#selection.add(file, 1, Infinity, "")
      )
        continue;
      const imports = file === main ? importsOf(file) : undefined;
      if (imports) this.#selection.add(file, imports.start, imports.end, "its imports", IMPORTS_CHARS);
    }
    return this.#selection.excerpts;
  }
}

/** From the first import to the last line of code before the first definition. */
function importsOf({ lines, chunks }: Candidate): { start: number; end: number } | undefined {
  const start =
    1 +
    lines.findIndex((line) => /^(import|from|use|using|require|#\s*include)\b|^(const|var) .*\brequire\(/.test(line));
  const chunk = chunks.find((each) => !each.owner && each.start <= start && start <= each.end);
  return chunk && { start, end: chunk.end };
}

/** Chooses the code for a step's first prompt, so that the model's first reply can be the edit. */
import { inProject, type Kind, kindOf, pathFilter } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { namedFiles } from "../search/mentions.ts";
import { MAX_QUERY_CHARS, parseQuery, type Query } from "../search/query.ts";
import { rank } from "../search/rank.ts";
import { termsOf } from "../terms.ts";
import type { Meaning } from "../vectors/meaning.ts";
import { Chooser } from "./chooser.ts";
import { failingTests, importedBy } from "./failing-tests.ts";
import { isSweep, kindsToWrite, rangesIn, soughtIn } from "./request.ts";
import type { Excerpt } from "./selection.ts";
import { sparedBy, splitSpared } from "./spared.ts";
import { usesOf } from "./uses.ts";

export interface CodeRequest {
  query: string;
  /** The digest of a failing check. */
  failure?: string;
  background?: string;
  /** Paths or globs that the step works on. */
  scope?: string[];
  maxChars: number;
}

/** A scope of more files than this is a place to search, not a list to read. */
const FEW_FILES = 4;
/** A test that imports more than this does not tell which of them is at fault. */
const FEW_IMPORTS = 2;
/** Among this few source files, a plain word that is also a definition's name is seldom so by chance. */
const TINY_PROJECT = 10;
/** A longer request is a report, whose author may name the symptom and not the cause. */
const SHORT_REQUEST = 400;
const NAMED = "named in the request";
const FAILING = "named by the failing check";

/** Words of any request, which say nothing of where to look. */
const CHORES =
  "fix fail test pass make add implement change update ensure sure need want bug project repo code keep assert able mention";

/** Best first. What is named comes before what merely matches. */
export async function likelyCode(
  index: WordIndex,
  meaning: Meaning,
  request: CodeRequest,
  topK: number,
): Promise<Excerpt[]> {
  const { failure = "" } = request;
  const { wanted, spared } = splitSpared(request.query.slice(0, MAX_QUERY_CHARS));
  const paths = index.files.map(({ path }) => path);
  const filters = (request.scope ?? []).map((pattern) => pathFilter(inProject(index.root, pattern)));
  const scope = new Set(paths.filter((path) => filters.some((accepts) => accepts(path))));
  const listed = scope.size <= FEW_FILES ? [...scope] : [];
  const filesNamedIn = (text: string) =>
    namedFiles(parseQuery(text), paths)
      .filter(({ rivals }) => rivals === 1)
      .slice(0, 8);
  const [named, failing] = [filesNamedIn(wanted), filesNamedIn(failure)];
  const ranges = rangesIn(wanted).flatMap(({ file, ...span }) =>
    filesNamedIn(file).map(({ path }) => ({ path, ...span })),
  );
  const isSpared = sparedBy(spared, wanted, paths);
  const accepts = (path: string) => (scope.size === 0 || scope.has(path)) && !isSpared.file(path);

  const tests = await failingTests(index, failing, failure);
  const testCode = tests.map(({ text }) => text).join("\n");
  const failingFile = tests[0]?.path ?? failing.find(({ path }) => kindOf(path) === "test")?.path;
  const imported = failingFile ? importedBy(index, failingFile).filter(accepts) : [];
  const tested = imported.length <= FEW_IMPORTS ? imported : [];

  const examples = failure ? [] : kindsToWrite(wanted);
  const query = aboutCode(parseQuery([withTitle(wanted), failure, testCode].join("\n")));
  const { files, ...evidence } = await rank(index, query, {
    count: topK,
    accepts,
    include: [...listed, ...tested, ...[...named, ...failing].map(({ path }) => path)],
    includeBest: examples,
    nearness: meaning.isWorthLoading ? meaning.ask(query) : undefined,
  });
  for (const file of files)
    file.chunks = file.chunks.filter(({ owner }) => !isSpared.definition(owner?.qualified ?? ""));

  const chooser = new Chooser(files, evidence, request.maxChars);
  for (const { path, start, end } of ranges) if (end) chooser.range(path, start, end, NAMED, ranges.length);
  for (const path of listed) chooser.file(path, "in the step's scope", listed.length);
  const located = [...ranges.filter(({ end }) => !end).map(({ path, start }) => ({ path, line: start })), ...named];
  for (const { path, line } of located) {
    if (line && !ranges.some((range) => range.end && range.path === path)) chooser.line(path, line, NAMED);
  }
  const isTiny = paths.filter((path) => kindOf(path) === "source").length <= TINY_PROJECT;
  const definitions = chooser.definitionsNamedIn(wanted, { plainWords: isTiny }).slice(0, 6);
  for (const each of definitions) chooser.definition(each, NAMED);

  const sweeps = isSweep(wanted);
  const sought = soughtIn(wanted).map((code) => ({
    code,
    uses: usesOf(index, code, (path) => accepts(path) && (sweeps || kindOf(path) === "source")),
  }));
  // "holds" promises the prompt that these are all the lines, in files of every kind.
  for (const { code, uses } of sought)
    if (uses) chooser.uses(uses, `${sweeps && !request.scope ? "holds" : "uses"} ${code}`);
  for (const { path, line } of named) {
    if (!line && !ranges.some((range) => range.path === path)) chooser.file(path, NAMED, named.length);
  }

  const frames = failing.filter(({ path, line }) => line && !/test|generated/.test(kindOf(path))).slice(0, 3);
  for (const { path, line = 1 } of [...frames, ...tests]) chooser.line(path, line, FAILING);
  for (const each of chooser.definitionsNamedIn(`${failure}\n${testCode}`).slice(0, 2))
    chooser.definition(each, "used by the failing check");
  for (const path of tested) chooser.file(path, "imported by the failing test", tested.length);

  // A few hits that hold what is to change everywhere would pass for all of them.
  const isSwept = sweeps && sought.some(({ uses }) => uses?.length !== 0);
  // If the request says only to make a test pass, the fault is in the code that the test can reach.
  const isCornered =
    tested.length > 0 &&
    aboutCode(parseQuery(wanted)).terms.size === 0 &&
    tested.every((path) => importedBy(index, path).length === 0);
  if (!isSwept && !isCornered) {
    const isPointed =
      ranges.some(({ end }) => end) || definitions.some(({ mention }) => mention.inTitle && mention.isCode);
    chooser.bestHits(topK, { mustBeatChosen: isPointed && wanted.length <= SHORT_REQUEST });
  }
  for (const kind of examples) chooser.example(kind);
  return chooser.finish();
}

/** The first sentence of a paragraph says what it is about, as the first line of an issue does. */
const withTitle = (text: string) => text.trim().replace(/^(.{20,}?[.?!]) (?=[A-Z])/, "$1\n");

/** A request that mentions tests or docs is still about the code first. */
function aboutCode(query: Query): Query {
  const chores = new Set(termsOf(CHORES));
  return { ...query, terms: new Map([...query.terms].filter(([term]) => !chores.has(term))), kinds: new Set<Kind>() };
}

/** Chooses the code for a step's first prompt, so that the model's first reply can be the edit. */
import { basename } from "node:path";
import { pathsIn } from "../../base/paths-in-text.ts";
import { pathsFilter } from "../../files/glob.ts";
import { kindOf } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { Imports } from "../map/imports.ts";
import { filesFor, type NamedFile, namedFiles } from "../search/mentions.ts";
import { MAX_QUERY_CHARS, parseQuery, type SearchQuery } from "../search/query.ts";
import { rank } from "../search/rank.ts";
import { termsOf } from "../terms.ts";
import type { Meaning } from "../vectors/meaning.ts";
import { Chooser } from "./chooser.ts";
import { failingTests, innermostFrames } from "./failing-tests.ts";
import { leadsFrom } from "./leads.ts";
import { codeInTitle, flagsIn, itemsFor, membersIn, withoutFileNames } from "./request.ts";
import type { Excerpt } from "./selection.ts";
import { usesOf } from "./uses.ts";

export interface CodeRequest {
  query: string;
  /** The whole request, when `query` is the goal of one step of it. It helps to choose within the scope. */
  background?: string;
  /** The digest of a failing check. */
  failure?: string;
  /** Leaves out the code that only matches the query's words. */
  isNamedOnly?: boolean;
  /** Paths or globs that the step works on. */
  scope?: string[];
  /** Given if the step has files of its own, which are then its scope: those of them that the prompt holds already. */
  shown?: string[];
  maxChars: number;
  /** How much more the files that are named may take, to be shown whole. */
  spareChars?: number;
}

/** A scope of more files than this is a place to search, not a list to read. */
const FEW_FILES = 4;
/** A test that imports more than this does not tell which of them is at fault. */
const FEW_IMPORTS = 2;
/** More uses than this are not listed. The model can rewrite them by pattern. */
const FEW_USES = 30;
const MOST_NAMED = 8;
const NAMED = "named in the request";
const FAILING = "named by the failing check";

/** Words of any request, which say nothing of where to look. */
const COMMON_WORDS =
  "fix fail test pass make add implement change update ensure sure need want bug project repo code keep assert able mention";

/** Best first. What is named comes before what merely matches. */
export async function likelyCode(
  index: WordIndex,
  meaning: Meaning,
  request: CodeRequest,
  topK: number,
): Promise<Excerpt[]> {
  const { failure = "", shown = [] } = request;
  const wanted = request.query.slice(0, MAX_QUERY_CHARS);
  const background = itemsFor(wanted, request.background?.slice(0, MAX_QUERY_CHARS) ?? "");
  const titled = withTitle(unwrapped(wanted));
  const { paths } = index;
  const scope = new Set(request.scope?.length ? paths.filter(pathsFilter(index.root, request.scope)) : []);
  const listed = scope.size <= FEW_FILES ? [...scope] : [];
  const unambiguous = (files: NamedFile[]) => files.filter(({ rivals }) => rivals === 1).slice(0, MOST_NAMED);
  const named = unambiguous(namedFiles(parseQuery(wanted), paths)).filter(
    // A folder's name fits its `__init__.py` or `index.js`, but does not ask for it.
    ({ path, written }) => !written.endsWith("/") && (!request.shown || scope.has(path)),
  );
  const failing = unambiguous(namedFiles(parseQuery(failure), paths));
  const withLines = pathsIn(wanted, paths).filter(({ ranges }) => ranges.length > 0);
  const ranges = unambiguous(filesFor(withLines.slice(0, MOST_NAMED), paths)).flatMap(({ path, ranges }) =>
    ranges.map((range) => ({ path, ...range })),
  );
  const accepts = (path: string) => (scope.size === 0 || scope.has(path)) && !shown.includes(path);

  const tests = await failingTests(index, failing, failure);
  const testCode = tests.map(({ text }) => text).join("\n");
  const failingFile = tests[0]?.path ?? failing.find(({ path }) => kindOf(path) === "test")?.path;
  const imports = new Imports(index);
  const sourcesOf = async (path: string) => (await imports.of(path)).filter((each) => kindOf(each) === "source");
  const imported = failingFile ? (await sourcesOf(failingFile)).filter(accepts) : [];
  const tested = imported.length <= FEW_IMPORTS ? imported : [];
  const frames = innermostFrames(failure, paths);

  const { underTest, asked, called } = await leadsFrom(
    {
      wanted: withoutFileNames(titled, paths),
      background: request.background && background,
      scope: scope.size > 0 ? scope : undefined,
      frames,
      tests,
    },
    imports,
  );

  const query = aboutCode(parseQuery([titled, background, failure, testCode].join("\n")));
  const { files, ...evidence } = await rank(index, query, {
    count: topK,
    accepts,
    include: [
      ...listed,
      ...tested,
      ...[...named, ...failing, ...frames, ...underTest, ...asked, ...called].map(({ path }) => path),
    ],
    nearness: meaning.isWorthLoading ? meaning.ask(query) : undefined,
  });

  const chooser = new Chooser(
    files.filter(({ path }) => !shown.includes(path)),
    evidence,
    request.maxChars,
    request.spareChars,
  );
  for (const { path, start, end } of ranges) if (end) chooser.range(path, start, end, NAMED, ranges.length);
  const located = [...ranges.filter(({ end }) => !end).map(({ path, start }) => ({ path, line: start })), ...named];
  for (const { path, line } of located) {
    if (line && !ranges.some((range) => range.end && range.path === path)) chooser.line(path, line, NAMED);
  }
  for (const { path, line = 1 } of [...frames, ...tests.slice(0, 1)]) chooser.line(path, line, FAILING);
  for (const definition of underTest) chooser.definition(definition, "tested by the failing test", underTest.length);
  for (const definition of asked) chooser.definition(definition, NAMED, asked.length);

  const { names, quotes } = codeInTitle(wanted);
  const withUses = (code: string) => ({ code, uses: usesOf(index, code, accepts) });
  const quoted = quotes.map(withUses).filter(({ uses }) => uses?.some(({ file }) => kindOf(file.path) === "source"));
  // A name that the project lacks will replace or join a known name in the same line, so that name's uses matter.
  const isNew = (name: string) => usesOf(index, name, () => true)?.length === 0;
  const known = names.filter((name) => !isNew(name));
  const sought = [...quoted, ...(known.length < names.length ? known.slice(0, 1).map(withUses) : [])];
  for (const { code, uses = [] } of sought) {
    if (uses.length <= FEW_USES && chooser.uses(uses, { name: code, butCalls: false }, !request.scope)) continue;
    const mentions = uses.filter(({ isPlain }) => !isPlain);
    if (mentions.length <= FEW_USES) chooser.uses(mentions, { name: code, butCalls: true }, !request.scope);
  }
  // A step's own file may be too large to show, and then the calls that its goal spells are where the work is.
  for (const code of request.shown ? membersIn(withoutFileNames(titled, paths)) : []) {
    const { uses = [] } = withUses(code);
    if (uses.length <= FEW_USES) chooser.uses(uses, { name: code, butCalls: false }, false);
  }
  for (const flag of flagsIn(wanted)) {
    chooser.flag(flag, accepts);
    for (const { path } of named) if (kindOf(path) === "doc") chooser.flagInPage(flag, path);
  }
  const hasNoLines = (path: string) => !ranges.some((range) => range.path === path);
  const wholeFiles = named.filter(({ path, line }) => !line && hasNoLines(path));
  const whole = new Set([...listed.filter(hasNoLines), ...wholeFiles.map(({ path }) => path)]);
  const spelt = new Set(wholeFiles.filter(isSpeltOut).map(({ path }) => path));
  chooser.namedFiles([...spelt], NAMED);
  const hasLines = ranges.some(({ end }) => end);
  // A change to each use of a name is no change to what its definition calls.
  if (sought.length === 0 && !hasLines) chooser.called(called, "called by the code that is named");

  // A file that imports others may only re-export them, and showing it would not show the fault.
  const leaves = (await Array.fromAsync(tested, sourcesOf)).every(({ length }) => length === 0) ? tested : [];
  // If the request says only to make a test pass, the fault is in the code that the test can reach.
  const isOnlyAboutTest = leaves.length > 0 && aboutCode(parseQuery(wanted)).terms.size === 0;
  // If the quoted code is all over the project, the model might take a few places for all of them.
  const isEverywhere = quoted.some(({ uses = [] }) => uses.length > FEW_USES);
  if (!request.isNamedOnly && !isEverywhere && !isOnlyAboutTest && !hasLines) chooser.likely(topK, accepts);
  for (const path of whole.difference(spelt)) chooser.file(path, NAMED, whole.size);
  for (const path of leaves) chooser.file(path, "imported by the failing test", leaves.length);
  return chooser.finish();
}

/** A dotted name, such as `shop.cart` in a pasted import, is a weaker sign. A lock file is wanted only after an `@`. */
const isSpeltOut = ({ path, written }: NamedFile) =>
  written.includes(basename(path)) && (kindOf(path) !== "generated" || written.startsWith("@"));

/** Joins the lines of a sentence that was broken at the margin. */
const unwrapped = (text: string) => text.replace(/^(\S.{68,}[\p{L},])\r?\n(?=\p{Ll})/gmu, "$1 ");

/** The first sentence of a paragraph says what it is about, as the first line of an issue does. */
const withTitle = (text: string) => text.trim().replace(/^(.{20,}?[.?!]) (?=[A-Z])/, "$1\n");

/** A request that mentions tests or docs is still about the code first. */
function aboutCode(query: SearchQuery): SearchQuery {
  const common = new Set(termsOf(COMMON_WORDS));
  return { ...query, terms: new Map([...query.terms].filter(([term]) => !common.has(term))), kinds: new Set() };
}

/** Chooses the code for a step's first prompt, so that the model's first reply can be the edit. */
import { splitLines } from "../../workspace/text.ts";
import { inProject, type Kind, kindOf, pathFilter, readText } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { ownersOf } from "../search/chunks.ts";
import { type NamedFile, namedFiles } from "../search/mentions.ts";
import { kindsAskedFor, parseQuery, type Query } from "../search/query.ts";
import { rank } from "../search/rank.ts";
import { termsOf } from "../terms.ts";
import type { Meaning } from "../vectors/meaning.ts";
import { Chooser } from "./chooser.ts";
import type { Excerpt } from "./selection.ts";

export interface CodeRequest {
  query: string;
  /** The digest of a failing check. */
  failure?: string;
  /** Paths or globs that the step works on. */
  scope?: string[];
  maxChars: number;
}

/** A scope of more files than this is a place to search, not a list to read. */
const FEW_FILES = 4;
const NAMED = "named in the request";
const FAILING = "named by the failing check";

/** Words of any request, which say nothing of where to look. */
const CHORES =
  "fix fail test pass make add implement change update ensure sure need want bug project repo code keep assert able mention";
const TOUCHES_CALLERS = /\b(renam\w+|signature|callers?|call sites?|usages?|everywhere)\b/i;

/** Best first. What is named comes before what merely matches. */
export async function likelyCode(
  index: WordIndex,
  meaning: Meaning,
  request: CodeRequest,
  topK: number,
): Promise<Excerpt[]> {
  const { query: asked, failure = "" } = request;
  const paths = index.files.map(({ path }) => path);
  const filters = (request.scope ?? []).map((pattern) => pathFilter(inProject(index.root, pattern)));
  const scope = new Set(paths.filter((path) => filters.some((accepts) => accepts(path))));
  const listed = scope.size <= FEW_FILES ? [...scope] : [];
  const filesNamedIn = (text: string) =>
    namedFiles(parseQuery(text), paths)
      .filter(({ rivals }) => rivals === 1)
      .slice(0, 8);
  const [named, failing] = [filesNamedIn(asked), filesNamedIn(failure)];
  const tests = await failingTests(index, failing, failure);
  const testCode = tests.map(({ text }) => text).join("\n");

  const examples = failure ? [] : kindsAskedFor(asked);
  const query = aboutCode(parseQuery([withTitle(asked), failure, testCode].join("\n")));
  const { files, ...evidence } = await rank(index, query, {
    count: topK,
    accepts: (path) => scope.size === 0 || scope.has(path),
    include: [...listed, ...[...named, ...failing].map(({ path }) => path)],
    includeBest: examples,
    nearness: meaning.isWorthLoading ? meaning.ask(query) : undefined,
  });

  const chooser = new Chooser(files, evidence, request.maxChars);
  for (const path of listed) chooser.file(path, "in the step's scope", listed.length);
  for (const { path, line } of named) if (line) chooser.line(path, line, NAMED);
  const definitions = chooser.definitionsNamedIn(asked).slice(0, 6);
  for (const each of definitions) chooser.definition(each, NAMED);
  for (const { path, line } of named) if (!line) chooser.file(path, NAMED, named.length);
  const frames = failing.filter(({ path, line }) => line && kindOf(path) !== "test").slice(0, 3);
  for (const { path, line = 1 } of [...frames, ...tests]) chooser.line(path, line, FAILING);
  for (const each of chooser.definitionsNamedIn(`${failure}\n${testCode}`).slice(0, 2))
    chooser.definition(each, "used by the failing check");
  const callersShown =
    TOUCHES_CALLERS.test(asked) && definitions.filter(({ definition }) => chooser.uses(definition.name)).length > 0;
  if (!callersShown) chooser.bestHits(topK);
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

/** The first two tests that a failure points at, by line or by name. What they call is likely what is broken. */
async function failingTests(index: WordIndex, places: NamedFile[], failure: string) {
  const words = new Set(failure.match(/\w+/g));
  const tests: { path: string; line: number; text: string }[] = [];
  for (const [path, mentions] of Map.groupBy(places, (place) => place.path)) {
    const text = kindOf(path) === "test" && tests.length < 2 ? readText(index.root, path) : undefined;
    if (!text) continue;
    const lines = splitLines(text);
    const definitions = await index.definitions(path, text);
    const owners = ownersOf(lines, definitions);
    const byName = definitions.filter(({ name, kind }) => /^test./i.test(name) && kind !== "class" && words.has(name));
    const found = [...mentions.flatMap(({ line }) => line ?? []), ...byName.map(({ start }) => start)];
    for (const [line = 1] of Map.groupBy(found, (line) => owners[line] ?? line).values()) {
      const { start = line - 8, end = line + 4 } = owners[line] ?? {};
      // Indented, so that it is weighed as pasted code.
      tests.push({
        path,
        line,
        text: ` ${lines.slice(Math.max(0, start - 1, line - 30), Math.min(end, line + 30)).join("\n ")}`,
      });
    }
  }
  return tests.slice(0, 2);
}

/** Tells the failing tests that show the fault which a request is about from old failures elsewhere. */

import { basename } from "node:path";
import { failuresIn } from "../../checks/test-runs/read.ts";
import type { TestFailure } from "../../checks/test-runs/test-run.ts";
import { splitLines, wordsIn } from "../../files/text.ts";
import { kindOf, readText } from "../../memory/files.ts";
import type { WordIndex } from "../../memory/index/word-index.ts";
import { failingTests } from "../../memory/prompt/failing-tests.ts";
import { moduleOf, namedFiles } from "../../memory/search/mentions.ts";
import { parseQuery } from "../../memory/search/query.ts";
import type { CommandResult } from "../../task/events.ts";
import { outputOf } from "../baselines/watch.ts";
import type { RunContext } from "../run-context.ts";

export interface FaultTests {
  names: string[];
  /** The request quotes the test command, and these tests use a definition that it names. Otherwise they may show the fault. */
  isCertain: boolean;
}

/** The code of this many failing tests is read. Of the rest, only the output is. */
const MOST_READ = 200;

export async function faultTestsOf(run: RunContext, index: WordIndex, baseline: CommandResult): Promise<FaultTests> {
  const [{ request }, { command }] = [run.task, baseline];
  const paths = index.files.map(({ path }) => path);
  const isQuoted = request.includes(command);
  const query = parseQuery(request.replaceAll(command, ""));
  const files = namedFiles(query, paths).map(({ path }) => path);
  const modules = files.map((path) => basename(moduleOf(path)));
  const names = query.names.filter(({ isCode, name }) => isCode && !modules.includes(name)).map(({ name }) => name);
  const sources = files.filter((path) => kindOf(path) === "source");
  await Promise.all(sources.map((path) => index.definitions(path, readText(index.root, path) ?? "")));
  const symbols = names.filter((name) => index.definitionsNamed(name).length > 0);

  const tests = [];
  for (const [at, failure] of failuresIn(outputOf(run, baseline)).entries())
    tests.push({ name: failure.name, ...(await wordsOfTest(index, at < MOST_READ ? paths : [], failure)) });
  const bySymbol = tests.filter(({ own }) => symbols.some((symbol) => own.has(symbol)));
  if (isQuoted && bySymbol.length > 0) return { names: bySymbol.map(({ name }) => name), isCertain: true };

  const likely = tests.filter((test) => {
    const isNamed = names.some((name) => /^test./i.test(name) && wordsIn(test.name).has(name));
    const usesFile = modules.some((module) => test.inFile.has(module) || test.own.has(module));
    return bySymbol.includes(test) || isNamed || (isQuoted && (files.length === 0 || usesFile));
  });
  return { names: likely.map(({ name }) => name), isCertain: false };
}

/** `own` has the words of a failure, of its test and of the helpers that the test calls; `inFile` those of the test's file. */
async function wordsOfTest(index: WordIndex, paths: string[], { name, body }: TestFailure) {
  const output = [name, ...body].join("\n");
  const [test] = await failingTests(index, namedFiles(parseQuery(output), paths), output);
  const file = (test && readText(index.root, test.path)) ?? "";
  const lines = splitLines(file);
  const called = wordsIn(test?.text ?? "");
  const helpers = (test ? await index.definitions(test.path, file) : [])
    .filter(({ name, kind }) => called.has(name) && kind !== "class")
    .flatMap(({ start, end }) => lines.slice(start - 1, end));
  return { own: wordsIn([output, test?.text, ...helpers].join("\n")), inFile: wordsIn(file) };
}

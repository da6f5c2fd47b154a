/** The commands that search the index and bring it up to date. */
import { UserError } from "../../base/user-error.ts";
import type { Narration } from "../../engine/narrate.ts";
import { searchMemory } from "../../engine/past.ts";
import { Project } from "../../engine/project.ts";
import type { Memory } from "../../memory/memory.ts";
import { renderResult, type SearchResult } from "../../memory/search/results.ts";
import type { Endpoint } from "../../model/endpoint.ts";
import { defineCommand, EXIT } from "../command.ts";
import { readInput } from "../input.ts";
import { foundText } from "../memory-text.ts";
import { harmless, isTerminal, print, printJson, warn, write } from "../terminal/output.ts";

const DEFAULT_LIMIT = 10;
const RECALLED = 5;
const MAX_CHARS = 200_000;

export const searchCommand = defineCommand({
  usage: "search QUERY | -",
  args: { most: 1 },
  flags: {
    path: { value: "PATH", description: "Search only this folder, file or glob" },
    regex: { description: "Read the query as a regular expression" },
    limit: { value: "N", isNumber: true, description: `The most files to list (${DEFAULT_LIMIT})` },
    json: { description: "Print the results as JSON" },
  },
  help: `Examples:
  loa search make_password                  its definition, then each line that uses it
  loa search "where are passwords hashed"   the likeliest code
  loa search src/cart.py                    what that file uses, and what uses it
  loa search --regex 'TODO\\(\\w+\\)' --path src
  loa search - < issue.txt`,
  async run({ root, settings, args: [given], flags }) {
    if (given === undefined)
      throw new UserError('Say what to look for, as in: loa search "where are retries configured"');
    const query = given === "-" ? (await readInput()).replace(/\r?\n$/, "") : given;
    using project = Project.open(root, settings);
    const options = { path: flags.path, regex: flags.regex, limit: flags.limit ?? DEFAULT_LIMIT, patienceMs: Infinity };
    const result = await withIndexingBar(project.memory, project.memory.search(query, options));
    // Memory has no place in a folder, and no lines for a regular expression.
    const isBroad = !flags.path && !flags.regex;
    if (flags.json) printJson({ ...asJson(result), ...(isBroad && searchMemory(project, query)) });
    else if (result.files.length > 0 || result.map)
      print(renderResult(result, MAX_CHARS, "Raise --limit, or narrow the query.").text);
    else result.notes.forEach(warn);
    const recalled = isBroad && !flags.json && foundText(project, query, RECALLED);
    if (recalled) print(`\n${recalled}`);
  },
});

/** One result a file, placed by its best hit. */
function asJson({ files, total, notes, map }: SearchResult) {
  const results = files.map(({ path, score, hits }) => {
    const { start = 1, end = 1, symbol = null } = hits[0] ?? {};
    return { path, start, end, symbol, score: Number(score.toFixed(3)), hits };
  });
  return { results, total, notes, map };
}

export const indexCommand = defineCommand({
  usage: "index",
  flags: {
    narrate: { description: "Also have the model describe each source file and folder" },
    json: { description: "Print the counts as JSON" },
  },
  help: `Tasks and searches keep the word index current by themselves. This also embeds the code, for search by meaning.
Stop it at any time: the next run goes on from there.

Examples:
  loa index
  loa index --narrate --model-crawling qwen3-4b`,
  async run({ root, settings, flags }) {
    const endpoint =
      flags.narrate && (await (await import("../connect.ts")).connect(settings, { mayAsk: !flags.json }));
    using project = Project.open(root, settings);
    const { files, definitions, vectors, faults, complete } = await withIndexingBar(
      project.memory,
      project.memory.index(),
    );
    faults.forEach(warn);
    if (!flags.json) print(`Indexed ${files} files, with ${definitions} definitions and ${vectors} vectors.`);

    const narration = endpoint ? await narrateWithBar(project, endpoint) : undefined;
    if (narration?.skipped.length)
      warn(`The model gave no usable note on: ${narration.skipped.join(", ")}. Run this again to retry.`);
    if (flags.json) printJson({ files, definitions, vectors, narrated: narration?.written, faults });
    else if (narration) print(`Wrote ${narration.written} frames. \`loa memory\` lists them.`);
    return complete && !narration?.skipped.length ? EXIT.done : EXIT.notDone;
  },
});

async function narrateWithBar(project: Project, endpoint: Endpoint): Promise<Narration> {
  const { narrate } = await import("../../engine/narrate.ts");
  let state: Narration | undefined;
  const narrating = narrate(project, endpoint, (now) => {
    state = now;
  });
  return withBar(
    narrating,
    () => state && { ...state, label: state.waitingFor ? `Waiting for ${state.waitingFor}` : "Narrating" },
  );
}

/** A progress bar is one line on standard error that is drawn over and over. */
interface BarState {
  label: string;
  done: number;
  total: number;
}

const BAR_WIDTH = 24;
const CLEAR_LINE = "\r\x1b[K";

/** On a terminal, draws what `read` returns until `work` has ended. Work that ends quickly shows no bar. */
function withBar<T>(work: Promise<T>, read: () => BarState | undefined): Promise<T> {
  let drawn = false;
  const timer = setInterval(() => {
    const bar = read();
    if (!bar?.total || !isTerminal(2)) return;
    const filled = "#".repeat(Math.floor((BAR_WIDTH * bar.done) / bar.total)).padEnd(BAR_WIDTH, "-");
    write(2, `${CLEAR_LINE}${harmless(bar.label)} [${filled}] ${bar.done}/${bar.total}`);
    drawn = true;
  }, 200);
  return work.finally(() => {
    clearInterval(timer);
    if (drawn) write(2, CLEAR_LINE);
  });
}

export const withIndexingBar = <T>(memory: Memory, work: Promise<T>): Promise<T> =>
  withBar(work, () => {
    const { phase, done, total } = memory.progress();
    return { label: phase === "words" ? "Indexing files" : "Embedding", done, total };
  });

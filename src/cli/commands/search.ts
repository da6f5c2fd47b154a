import { UserError } from "../../base/user-error.ts";
import { Project } from "../../engine/project.ts";
import { renderResult, type SearchResult } from "../../memory/search/results.ts";
import { defineCommand, wholeNumber } from "../command.ts";
import { readInput } from "../input.ts";
import { print, printJson, warn } from "../terminal/output.ts";
import { withIndexingBar } from "../terminal/progress-bar.ts";

const DEFAULT_LIMIT = 10;
const MAX_CHARS = 200_000;

export const command = defineCommand({
  usage: "search QUERY | -",
  maxArgs: 1,
  flags: {
    path: { value: "PATH", description: "Search only this folder, file or glob" },
    regex: { description: "Read the query as a regular expression" },
    limit: { value: "N", description: `The most files to list (${DEFAULT_LIMIT})` },
    json: { description: "Print the results as JSON" },
  },
  help: `Examples:
  loa search make_password                  its definition, then each line that uses it
  loa search "where are passwords hashed"   the likeliest code
  loa search --regex 'TODO\\(\\w+\\)' --path src
  loa search - < issue.txt`,
  async run({ root, settings, args: [given], flags }) {
    if (given === undefined)
      throw new UserError('Say what to look for, as in: loa search "where are retries configured"');
    const limit = wholeNumber("limit", flags.limit) ?? DEFAULT_LIMIT;
    const query = given === "-" ? (await readInput()).replace(/\r?\n$/, "") : given;
    using project = Project.open(root, settings);
    const options = { path: flags.path, regex: flags.regex, limit, patienceMs: Infinity };
    const result = await withIndexingBar(project.memory, project.memory.search(query, options));
    if (flags.json) printJson(asJson(result));
    else if (result.files.length > 0)
      print(renderResult(result, MAX_CHARS, "Raise --limit, or narrow the query.").text);
    else result.notes.forEach(warn);
  },
});

/** One result a file, placed by its best hit. */
function asJson({ files, total, notes }: SearchResult) {
  const results = files.map(({ path, score, hits }) => {
    const { start = 1, end = 1, symbol = null } = hits[0] ?? {};
    return { path, start, end, symbol, score: Number(score.toFixed(3)), hits };
  });
  return { results, total, notes };
}

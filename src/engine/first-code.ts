/** The code in an attempt's first prompt: the files that its step names, or else what retrieval finds likely. */
import type { Budget } from "../context/budget.ts";
import { shareOf } from "../context/head.ts";
import type { Excerpt } from "../memory/prompt/selection.ts";
import { splitSpared } from "../memory/prompt/spared.ts";
import { namedFiles } from "../memory/search/mentions.ts";
import { parseQuery } from "../memory/search/query.ts";
import { outline } from "../syntax/outline.ts";
import type { Snippet } from "../task/events.ts";
import { covers } from "../task/plan.ts";
import type { StepState } from "../task/state.ts";
import { listPieces, outlineText, piecesOf } from "../tools/listing.ts";
import type { Run } from "./run.ts";
import { type Version, versionOf } from "./views.ts";

/** A step is sure to need its own files, so they get more room than a guess does. */
const OWN_CHARS = 16_000;
const LIKELY_CHARS = 7000;
const OUTLINE_CHARS = 2400;
/** More files than this are a place to search, not a list to read. */
const FEW_FILES = 6;
const OWN = "this step's file";

export async function firstCode(run: Run, step: StepState, budget: Budget, failure?: string): Promise<Snippet[]> {
  const { project, task } = run;
  const own = (await ownFiles(run, step)).flatMap((path) => versionOf(project, path) ?? []);
  const snippets: Snippet[] = [];
  const large: Version[] = [];
  let room = Math.min(OWN_CHARS, shareOf(budget, 0.36));
  for (const file of own.sort((a, b) => a.text.length - b.text.length)) {
    const whole = await snippetOf(run, file, [{ start: 1, end: file.lines.length, reason: OWN }], room);
    room -= whole?.text.length ?? 0;
    if (whole) snippets.push(whole);
    else large.push(file);
  }
  if (own.length > 0 && large.length === 0) return snippets;

  for (const file of large)
    snippets.push(...(await outlineOf(run, file, Math.min(OUTLINE_CHARS, room / 2 / large.length))));
  const maxChars = Math.min(LIKELY_CHARS, shareOf(budget, 0.25), large.length > 0 ? room / 2 : room);
  const excerpts = await project.memory.likelyCode({
    ...(step.kind === "work" ? { query: step.spec.goal, background: task.request } : { query: task.request }),
    scope: large.length > 0 ? large.map(({ path }) => path) : step.spec.scope,
    failure,
    maxChars,
  });
  let isComplete = true;
  for (const [path, ranges] of Map.groupBy(excerpts, ({ path }) => path)) {
    const file = versionOf(project, path);
    const snippet = file && (await snippetOf(run, file, ranges, 2 * maxChars));
    if (snippet) snippets.push(snippet);
    else isComplete = false;
  }
  // The prompt promises that it has every line which "holds" a name.
  return isComplete ? snippets : snippets.map((one) => ({ ...one, reason: one.reason.replace(/^holds/gm, "uses") }));
}

/** A `for_each` child takes no search, since there may be thousands of them. */
async function ownFiles({ project }: Run, { kind, file, spec }: StepState): Promise<string[]> {
  if (file !== undefined) return [file];
  if (kind !== "work") return [];
  const paths = await project.memory.withIndex(async ({ files }) => files.map(({ path }) => path));
  const named = namedFiles(parseQuery(splitSpared(spec.goal).wanted), paths).filter(({ rivals }) => rivals === 1);
  const inScope = paths.filter((path) => spec.scope?.some((pattern) => covers(pattern, path)));
  const own = new Set([...(inScope.length <= FEW_FILES ? inScope : []), ...named.map(({ path }) => path)]);
  return own.size <= FEW_FILES ? [...own] : [];
}

/** Undefined unless all the excerpts can be shown. */
async function snippetOf(
  run: Run,
  file: Version,
  excerpts: Omit<Excerpt, "path">[],
  maxChars: number,
): Promise<Snippet | undefined> {
  const { path, hash, lines } = file;
  const ranges = excerpts
    .map(({ start, end }) => ({ start, end: Math.min(end, lines.length) }))
    .sort((a, b) => a.start - b.start);
  const pieces = await piecesOf(file, ranges);
  const { text, shown: parts, fits } = listPieces(lines, pieces, maxChars);
  if (!fits || parts.length < pieces.filter(({ label }) => !label).length) return undefined;
  const reason = [...new Set(excerpts.map(({ reason }) => reason))].join("\n");
  const [start = 1, end = 0] = [ranges[0]?.start, ranges.at(-1)?.end];
  return { path, hash, start, end, of: lines.length, parts, reason, text: run.mask(text) };
}

async function outlineOf({ mask }: Run, { path, hash, text, lines }: Version, maxChars: number): Promise<Snippet[]> {
  const definitions = await outline(path, text);
  if (definitions.length < 2 || maxChars < 200) return [];
  const listed = `Its outline:\n${outlineText(path, lines, definitions, maxChars)}`;
  return [{ path, hash, start: 1, end: 0, of: lines.length, parts: [], reason: OWN, text: mask(listed) }];
}

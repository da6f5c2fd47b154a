/** The code in an attempt's first prompt: the files that its step names, and what retrieval adds to them. */

import { type Budget, shareOf } from "../../context/budget.ts";
import type { CodeRequest } from "../../memory/prompt/likely-code.ts";
import type { Excerpt } from "../../memory/prompt/selection.ts";
import type { Lines } from "../../syntax/folds.ts";
import type { Snippet } from "../../task/events.ts";
import { leansOnSession } from "../../task/session.ts";
import type { StepState } from "../../task/state.ts";
import { listParts, outlineOf, partsToList, type Version, WHOLE_FILE_CHARS } from "../../tools/files/listing.ts";
import { versionOf } from "../../tools/files/open.ts";
import type { Run } from "../run.ts";
import { ownFiles } from "./own-files.ts";

const OUTLINE_CHARS = 2400;
const LEAST_OUTLINE_CHARS = 400;
const OWN = "this step's file";

export async function firstCode(run: Run, step: StepState, budget: Budget, failure?: string): Promise<Snippet[]> {
  const own = [...(await ownFiles(run, step))].flatMap(([path, ranges]) => {
    const file = versionOf(run.project.checkpoints, path);
    return file ? { file, ranges } : [];
  });
  // A whole file can give way to its outline, and named lines cannot.
  own.sort((a, b) => Math.sign(b.ranges.length) - Math.sign(a.ranges.length));
  const snippets: Snippet[] = [];
  const large: string[] = [];
  let room = shareOf(budget, "ownCode");
  for (const [index, { file, ranges }] of own.entries()) {
    const left = own.length - index;
    const most = room - (left - 1) * LEAST_OUTLINE_CHARS;
    // Lines that the goal names are wanted however many they are, so as many as fit are shown.
    const asked = ranges.length > 0 ? ranges : [{ start: 1, end: Infinity }];
    const listed = await snippetOf(run, file, asked, OWN, ranges.length > 0 ? most : Math.min(WHOLE_FILE_CHARS, most));
    const isLarge = ranges.length === 0 && !listed.isComplete;
    const snippet = isLarge ? await outlineSnippet(run, file, Math.min(OUTLINE_CHARS, room / left)) : listed.snippet;
    if (isLarge) large.push(file.path);
    if (snippet?.text) snippets.push(snippet);
    room -= snippet?.text.length ?? 0;
  }
  // There may be thousands of `for_each` children, so one whose file is shown takes no search.
  if (step.file !== undefined && own.length > 0 && large.length === 0) return snippets;
  const maxChars = Math.min(shareOf(budget, "likelyCode"), room);
  const paths = own.map(({ file }) => file.path);
  const request =
    own.length > 0
      ? { scope: paths, shown: paths.filter((path) => !large.includes(path)) }
      : { spareChars: room - maxChars };
  return [...snippets, ...(await retrieved(run, step, { ...request, maxChars, failure }, paths))];
}

/** What retrieval finds. A step's `own` files are shown or outlined already, and no guess is made outside them. */
async function retrieved(
  run: Run,
  { kind, spec }: StepState,
  request: Omit<CodeRequest, "query">,
  own: string[],
): Promise<Snippet[]> {
  const { project, task } = run;
  // A step that mends the finished work is about what the audit found, which its goal holds.
  const isMending = kind === "whole" && spec.goal !== task.request;
  const found = await project.memory.likelyCode({
    scope: spec.scope,
    ...request,
    isNamedOnly: spec.goal === task.request && leansOnSession(task),
    ...(kind === "work" || isMending ? { query: spec.goal, background: task.request } : { query: task.request }),
    ...(isMending && { failure: spec.goal }),
  });
  const byFile = Map.groupBy(found, ({ path }) => path);
  const fitting: [Snippet, Excerpt[]][] = [];
  for (const [path, excerpts] of byFile) {
    const file = versionOf(project.checkpoints, path);
    const listed =
      file && (await snippetOf(run, file, excerpts, "", 2 * (request.maxChars + (request.spareChars ?? 0))));
    if (listed?.isComplete && listed.snippet.text) fitting.push([listed.snippet, excerpts]);
  }
  // The prompt can promise every use of a name only if nothing that was found is left out.
  const isComplete = own.length === 0 && fitting.length === byFile.size;
  const labelOf = ({ reason, allUses }: Excerpt) =>
    isComplete && allUses ? `${allUses.butCalls ? "mentions" : "holds"} ${allUses.name}` : reason;
  const code = fitting.map(([snippet, excerpts]) => ({
    ...snippet,
    reason: [...new Set(excerpts.map(labelOf))].join("\n"),
    allUses: isComplete ? [...new Set(excerpts.flatMap(({ allUses }) => allUses ?? []))] : [],
  }));
  const toOutline = found.filter(({ path, needsOutline }) => needsOutline && !own.includes(path));
  return [...(await outlinesFor(run, toOutline, Math.min(OUTLINE_CHARS, request.maxChars / 3))), ...code];
}

/** One for each file, together in about `maxChars`. */
async function outlinesFor(run: Run, excerpts: Excerpt[], maxChars: number): Promise<Snippet[]> {
  const reasons = new Map(excerpts.map(({ path, reason }) => [path, reason]));
  const outlines: Snippet[] = [];
  for (const [path, reason] of reasons) {
    const file = versionOf(run.project.checkpoints, path);
    const outline = file && (await outlineSnippet(run, file, Math.max(LEAST_OUTLINE_CHARS, maxChars / reasons.size)));
    if (outline) outlines.push({ ...outline, reason });
  }
  return outlines;
}

/** As much of the lines as fits. `isComplete` says that none is missing but for folds. */
async function snippetOf(run: Run, file: Version, asked: Lines[], reason: string, maxChars: number) {
  const { path, hash, lines } = file;
  const ranges = asked
    .map(({ start, end }) => ({ start: Math.max(1, start), end: Math.min(end, lines.length) }))
    .filter(({ start, end }) => start <= end)
    .sort((a, b) => a.start - b.start);
  const parts = await partsToList(file, ranges);
  const { text, shown } = listParts(lines, parts, maxChars);
  const count = (ranges: Lines[]) => ranges.reduce((sum, { start, end }) => sum + end - start + 1, 0);
  const [start = 1, end = 0] = [ranges[0]?.start, ranges.at(-1)?.end];
  const snippet: Snippet = { path, hash, start, end, of: lines.length, parts: shown, reason, text: run.mask(text) };
  return { snippet, isComplete: count(shown) === count(parts.filter(({ label }) => !label)) };
}

async function outlineSnippet({ mask }: Run, file: Version, maxChars: number): Promise<Snippet | undefined> {
  const listed = await outlineOf(file, maxChars);
  const { path, hash, lines } = file;
  if (!listed) return undefined;
  const text = mask(`Its outline:\n${listed}`);
  return { path, hash, start: 1, end: lines.length, of: lines.length, parts: [], isOutline: true, reason: OWN, text };
}

/** The code in an attempt's first prompt: the files that its step names, or else what retrieval finds likely. */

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
  if (own.length > 0 && large.length === 0) return snippets;
  const maxChars = Math.min(shareOf(budget, "likelyCode"), room);
  return [...snippets, ...(await retrieved(run, step, { maxChars, failure }, large))];
}

/** What retrieval finds, in the files `among` if there are any. */
async function retrieved(
  run: Run,
  { kind, spec }: StepState,
  request: Pick<CodeRequest, "maxChars" | "failure">,
  among: string[],
): Promise<Snippet[]> {
  const { project, task } = run;
  // A step that mends the finished work is about what the audit found, which its goal holds.
  const isMending = kind === "whole" && spec.goal !== task.request;
  const found = await project.memory.likelyCode({
    ...request,
    isNamedOnly: spec.goal === task.request && leansOnSession(task),
    ...(kind === "work" || isMending ? { query: spec.goal, background: task.request } : { query: task.request }),
    ...(isMending && { failure: spec.goal }),
    scope: among.length > 0 ? among : spec.scope,
  });
  const byFile = Map.groupBy(
    found.filter(({ path }) => among.length === 0 || among.includes(path)),
    ({ path }) => path,
  );
  const fitting: [Snippet, Excerpt[]][] = [];
  for (const [path, excerpts] of byFile) {
    const file = versionOf(project.checkpoints, path);
    const listed = file && (await snippetOf(run, file, excerpts, "", 2 * request.maxChars));
    if (listed?.isComplete && listed.snippet.text) fitting.push([listed.snippet, excerpts]);
  }
  // The prompt can promise every use of a name only if nothing that was found is left out.
  const isComplete = among.length === 0 && fitting.length === byFile.size;
  const labelOf = ({ reason, allUses }: Excerpt) =>
    isComplete && allUses ? `${allUses.butCalls ? "mentions" : "holds"} ${allUses.name}` : reason;
  return fitting.map(([snippet, excerpts]) => ({
    ...snippet,
    reason: [...new Set(excerpts.map(labelOf))].join("\n"),
    allUses: isComplete ? [...new Set(excerpts.flatMap(({ allUses }) => allUses ?? []))] : [],
  }));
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

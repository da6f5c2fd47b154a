/** An attempt's first prompt: the likely code and what the checks say, which often spares the model a turn of looking. */
import { UserError } from "../config/user-error.ts";
import { clip, someOf } from "../context/budget.ts";
import { shareOf } from "../context/head.ts";
import { within } from "../memory/pace.ts";
import { changedPaths } from "../task/changes.ts";
import type { Snippet, View } from "../task/events.ts";
import { isOpen, type StepState } from "../task/state.ts";
import { numberLines } from "../tools/listing.ts";
import { decode, splitLines } from "../workspace/text.ts";
import { baselineNews, startBaselines } from "./baseline.ts";
import { folderRules } from "./instructions.ts";
import type { Project } from "./project.ts";
import type { Run } from "./run.ts";
import { modelOf } from "./think.ts";

/** A failing check's digest saves a turn, which is worth this long a wait. A slower one arrives in a tool result. */
const BASELINE_PATIENCE_MS = 8000;
const CODE_CHARS = 7000;

export async function beginAttempt(run: Run, step: StepState): Promise<void> {
  const { memory } = run.project;
  const { budget } = await modelOf(run, step);
  // Whoever has just approved a plan is still there to approve its tests.
  const mayAsk = step.kind === "work";
  await within(BASELINE_PATIENCE_MS, Promise.all(await startBaselines(run, step, { mayAsk })));

  const news = baselineNews(run, step, budget, new Set());
  const query = step.kind === "work" ? step.spec.goal : run.task.request;
  const scope = step.file === undefined ? step.spec.scope : [step.file];
  const maxChars = Math.min(CODE_CHARS, shareOf(budget, 0.25));
  const excerpts =
    ownFile(run, step, maxChars) ?? (await memory.likelyCode({ query, failure: news.failure, scope, maxChars }));
  const code = excerpts.flatMap((excerpt) => snippetOf(run, excerpt, maxChars));
  // A line too long to show makes a list of uses incomplete.
  if (code.length < excerpts.length)
    for (const snippet of code) snippet.reason = snippet.reason.replace(/^holds/, "uses");
  const frames = await memory.framesFor({
    query,
    paths: code.map(({ path }) => path),
    maxChars: shareOf(budget, 0.05),
  });
  const places = [...(scope ?? []).map((pattern) => `${pattern}/`), ...code.map(({ path }) => path)];
  const rules = folderRules(run, places, [], shareOf(budget, 0.1));
  run.safePoint();
  if (!isOpen(step)) return;
  run.log.record({
    type: "attempt_started",
    step: step.spec.id,
    code,
    frames: frames.map(
      ({ path, text, stale }) => `- ${path ? `${path}: ` : ""}${text}${stale ? " (may be out of date)" : ""}`,
    ),
    briefing: [clip(workSoFar(run, step), shareOf(budget, 0.05)), news.text].filter(Boolean).join("\n"),
    told: news.told,
    ...(rules.length > 0 && { rules }),
  });
}

/** One file of a `for_each` is shown whole if it fits, with no search: there may be thousands of them. */
function ownFile({ project }: Run, { file: path }: StepState, maxChars: number) {
  const lines = path === undefined ? undefined : versionOf(project, path)?.lines;
  if (path === undefined || !lines || numberLines(lines, 1, lines.length, maxChars).end < lines.length)
    return undefined;
  return [{ path, start: 1, end: lines.length, reason: "this step's file" }];
}

/** Changes that the step finds in place and that no dependency's result tells of. */
function workSoFar({ task }: Run, step: StepState): string {
  const unaccounted = [step, ...task.steps.values().filter(({ status }) => status === "superseded")];
  const paths = changedPaths(step.kind === "work" ? unaccounted.flatMap(({ sets }) => sets) : task.sets);
  return paths.length > 0 ? `Earlier work that is kept has changed: ${someOf(paths, 20)}.` : "";
}

function snippetOf(run: Run, excerpt: Omit<Snippet, "hash" | "of" | "text">, maxChars: number): Snippet[] {
  const { path, start, end, reason } = excerpt;
  const version = versionOf(run.project, path);
  if (!version) return [];
  const listed = numberLines(version.lines, start, end, maxChars);
  if (!listed.whole || !listed.text) return [];
  return [
    { path, reason, start, end: listed.end, hash: version.hash, of: version.lines.length, text: run.mask(listed.text) },
  ];
}

/** Ties shown lines to the file's present content, which is kept so that their numbers can be followed later. */
export function viewsOf(project: Project, shown: Pick<View, "path" | "start" | "end">[]): View[] {
  return [...Map.groupBy(shown, ({ path }) => path)].flatMap(([path, ranges]) => {
    const version = versionOf(project, path);
    return version
      ? ranges.map(({ start, end }) => ({ path, start, end, hash: version.hash, of: version.lines.length }))
      : [];
  });
}

function versionOf({ checkpoints }: Project, path: string): { hash: string; lines: string[] } | undefined {
  try {
    const state = checkpoints.stateOf(path);
    return state ? { hash: state.hash, lines: splitLines(decode(checkpoints.get(state.hash))) } : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

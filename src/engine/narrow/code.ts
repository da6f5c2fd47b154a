/** The code of a narrow try: whole functions, with no line numbers, as the model is to write them back. */

import { isTestPath } from "../../checks/test-runs/path.ts";
import { isFunction } from "../../memory/prompt/pieces.ts";
import type { Lines } from "../../syntax/folds.ts";
import { type Definition, outline } from "../../syntax/outline.ts";
import type { Snippet } from "../../task/events.ts";
import { viewsIn } from "../../task/state.ts";
import { mergeRanges } from "../../tools/files/listing.ts";
import { filesBehindCheck } from "../evaluation/check-files.ts";
import type { Run } from "../run.ts";
import { versionOf } from "../step/views.ts";

/** A longer function costs too much to have retyped. */
const MOST_RETYPED_LINES = 60;
/** A shorter test says no more than its failure does. */
const LEAST_TEST_LINES = 3;

/** `chosen` is what a first prompt would show, and `failure` the digest of the check `command`. */
export async function narrowCode(run: Run, chosen: Snippet[], command: string, failure: string): Promise<Snippet[]> {
  const snippets: Snippet[] = [];
  // A try edits only what it is shown, and must not edit the check's own scripts.
  const sources = chosen.map(({ path }) => path).filter((path) => !isTestPath(path));
  const scripts = filesBehindCheck(run.project.root, command, sources);
  for (const snippet of chosen.filter(({ path }) => !scripts.includes(path))) {
    const file = versionOf(run.project, snippet.path);
    if (file?.hash !== snippet.hash) continue;
    const shown: Lines[] = viewsIn(snippet);
    const functions = (await outline(file.path, file.text))
      .filter(isShortFunction)
      .filter(({ start, end }) => shown.some((part) => part.start <= end && start <= part.end));
    const failing =
      isTestPath(file.path) && functions.find(({ name }) => /^test/i.test(name) && failure.includes(name));
    if (failing && failing.end - failing.start + 1 < LEAST_TEST_LINES) continue;
    const parts = mergeRanges(failing ? [failing] : [...shown, ...functions]);
    const text = parts.map(({ start, end }) => file.lines.slice(start - 1, end).join("\n")).join("\n\n…\n\n");
    if (parts.length > 0) snippets.push({ ...snippet, parts, text: run.mask(text) });
  }
  return snippets;
}

export const isShortFunction = (one: Definition): boolean =>
  isFunction(one) && one.end - one.start < MOST_RETYPED_LINES;

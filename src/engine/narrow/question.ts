/** Chooses what a narrow try asks. The questions vary, since a model that is asked the same gives much the same answer. */

import { isTestPath } from "../../checks/test-runs/path.ts";
import { languageOf } from "../../syntax/languages.ts";
import { outline } from "../../syntax/outline.ts";
import type { NarrowQuestion, Snippet } from "../../task/events.ts";
import { type Attempt, type StepState, viewsIn } from "../../task/state.ts";
import { remarksIn } from "../../tools/written/code-block.ts";
import type { Run } from "../run.ts";
import type { Fault } from "../step/fault.ts";
import { missingFiles } from "../step/understand.ts";
import { versionOf } from "../step/views.ts";
import { isShortFunction } from "./code.ts";

/** What a question costs to read, in characters of reply. */
const QUESTION_CHARS = 20;

/** Undefined if the code at hand is not enough to ask about. */
export async function nextQuestion(
  run: Run,
  step: StepState,
  fault: Fault,
  code: Snippet[],
): Promise<NarrowQuestion | undefined> {
  const sources = code.filter(({ path }) => !isTestPath(path));
  // If a test has reached the code, a name such as `Node.js`, or a library's file in a traceback, is no file to write.
  const [missing, second] = fault.check.asserted && sources.length > 0 ? [] : missingFiles(run, step, code);
  if (missing) return second ? undefined : { form: "file", path: missing };
  if (sources.length === 0) return undefined;
  if (!sources.some(({ path }) => languageOf(path))) return { form: "replacement" };
  // No test has reached the code under test, so that may be yet to write.
  if (!fault.check.asserted) return { form: "write" };

  const tries = step.attempts.filter(({ narrow }) => narrow);
  const lineTries = tries.filter(({ narrow }) => narrow?.form === "line");
  // Half of the work goes to single lines, which finds other fixes than retyping does.
  if (2 * costOf(lineTries) < costOf(tries)) {
    const lines = await suspectLines(run, tries);
    const timesAsked = (line: NarrowQuestion) => lineTries.filter(({ narrow }) => Bun.deepEquals(narrow, line)).length;
    const [next] = lines.toSorted((a, b) => timesAsked(a) - timesAsked(b));
    if (next) return next;
  }
  return { form: (await hasShortFunction(run, sources)) ? "fix" : "replacement" };
}

const costOf = (tries: Attempt[]): number =>
  tries.flatMap(({ turns }) => turns).reduce((sum, { text }) => sum + text.length + QUESTION_CHARS, 0);

/** The lines of the functions that the model chose to retype, the most often chosen first. Each is taken from its end. */
async function suspectLines({ project, mask }: Run, tries: Attempt[]): Promise<NarrowQuestion[]> {
  const chosen = tries.flatMap(({ turns }) => turns.flatMap(({ retyped = [] }) => retyped));
  const byCount = [...Map.groupBy(chosen, ({ path, symbol }) => `${path} ${symbol}`).values()].sort(
    (a, b) => b.length - a.length,
  );
  const questions: NarrowQuestion[] = [];
  for (const { path, symbol } of byCount.flatMap((same) => same.slice(0, 1))) {
    const file = versionOf(project, path);
    const definition = file && (await outline(path, file.text)).find(({ qualified }) => qualified === symbol);
    if (!definition) continue;
    const lines = file.lines.slice(definition.start - 1, definition.end);
    const remarks = remarksIn(lines);
    const head = lines.length > 1 ? remarks.indexOf(false) : -1;
    for (const [index, line] of [...lines.entries()].reverse()) {
      // A line of one word or none, such as `else:`, leaves nothing to get wrong.
      const isCode = !remarks[index] && index !== head && !/^\W*(else|try|finally|end|do)?\W*$/.test(line);
      if (isCode) questions.push({ form: "line", path, line: definition.start + index, text: mask(line.trim()) });
    }
  }
  return questions;
}

async function hasShortFunction({ project }: Run, sources: Snippet[]): Promise<boolean> {
  for (const snippet of sources) {
    const definitions = await outline(snippet.path, versionOf(project, snippet.path)?.text ?? "");
    const short = definitions.filter(isShortFunction);
    if (short.some(({ start, end }) => viewsIn(snippet).some((view) => view.start <= start && end <= view.end)))
      return true;
  }
  return false;
}

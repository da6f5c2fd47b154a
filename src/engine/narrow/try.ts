/**
 * A narrow try: one question with no tools, whose answer becomes an edit for the checks to judge. The questions vary,
 * since a model that is asked the same gives much the same answer.
 */

import { distinctFailures } from "../../checks/digest/test-output.ts";
import { isTestPath } from "../../checks/test-runs/path.ts";
import { failuresIn } from "../../checks/test-runs/read.ts";
import { bytesOf } from "../../context/blocks.ts";
import { type Budget, clip, shareOf } from "../../context/budget.ts";
import type { PromptInput } from "../../context/head.ts";
import { narrowBlocks, narrowFormat } from "../../context/narrow.ts";
import { objectIn } from "../../context/reply-format.ts";
import { indentOf, movedTo } from "../../edit/indent.ts";
import { joinLines, splitLines } from "../../files/text.ts";
import { isFunction } from "../../memory/prompt/pieces.ts";
import { at } from "../../model/json.ts";
import type { Call, Reply } from "../../model/types.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import { languageOf } from "../../syntax/languages.ts";
import { type Definition, outline } from "../../syntax/outline.ts";
import { endingOf } from "../../task/commands.ts";
import { someOf } from "../../task/describe.ts";
import type { NarrowQuestion, Snippet } from "../../task/events.ts";
import { type Attempt, endedInRetry, type StepState, triesOf, viewsIn } from "../../task/state.ts";
import type { PlainCall } from "../../tools/aliases.ts";
import { linesIn, mergeRanges } from "../../tools/files/listing.ts";
import { versionOf } from "../../tools/files/open.ts";
import { editedPaths, patchCall } from "../../tools/patch-file.ts";
import { pathsOf, unlessRefused } from "../../tools/tool.ts";
import { parseCall } from "../../tools/tools.ts";
import { type Candidates, callsFor, remarksIn } from "../../tools/written/to-calls.ts";
import { outputOf } from "../baselines/watch.ts";
import { filesBehindCheck } from "../evaluation/check-files.ts";
import { type Model, windowTooSmall } from "../inference/model.ts";
import type { Run } from "../run.ts";
import { type FailingCheck, faultOf } from "../step/fault.ts";
import { firstCode } from "../step/first-code.ts";
import { mayTryAgain, VARIED_TEMPERATURE } from "../step/recovery.ts";
import { asCall, candidatesOf, missingFiles, type UnderstoodReply, writtenCalls } from "../step/understand.ts";

const PROSE_CHARS = 400;
const REPLY_TOKENS = { line: 150, replacement: 600, fix: 1200, write: 2000, file: Infinity };
/** A longer function costs too much to have retyped. */
const MOST_RETYPED_LINES = 60;
/** A shorter test says no more than its failure does. */
const LEAST_TEST_LINES = 3;
/** What a question costs to read, in characters of reply. */
const QUESTION_CHARS = 20;

type NarrowTry = Pick<Attempt, "narrow" | "code" | "briefing">;

/** The step's next narrow try, if its model slips with tools, and Loa holds a failing check and the code. */
export async function nextNarrowTry(run: Run, step: StepState, model: Model): Promise<NarrowTry | undefined> {
  const tries = triesOf(step);
  const earlier = tries.findLast(({ narrow }) => narrow);
  const isOver = earlier && (earlier !== tries.at(-1) || !endedInRetry(earlier));
  const hasAttachment = run.task.artifacts.values().some((artifact) => !artifact.step);
  if (model.slips.toolUse !== "slipping" || isOver || hasAttachment || !mayTryAgain(run, step, "narrow"))
    return undefined;
  const fault = await faultOf(run, step);
  if (!fault) return undefined;
  const { command, digest } = fault.check;
  const briefing = firstFailure(run, fault, model.budget);
  // The same code keeps the prompt in the server's cache.
  const isCurrent = earlier?.code.every(({ path, hash }) => versionOf(run.project.checkpoints, path)?.hash === hash);
  const code =
    earlier && isCurrent
      ? earlier.code
      : await narrowCode(run, await firstCode(run, step, model.budget, digest), command, briefing);
  const narrow = await nextQuestion(run, step, fault, code);
  return narrow && { narrow, code, briefing };
}

/** One failing test is enough to ask about, and the checks will tell of the rest. */
function firstFailure(run: Run, { check, tests }: FailingCheck, budget: Budget): string {
  const output = outputOf(run, check).replaceAll(`${run.project.root}/`, "");
  const failure = failuresIn(output).find(({ name }) => tests?.includes(name) ?? true);
  const text = failure
    ? distinctFailures([failure]).flat().join("\n")
    : `\`${check.command}\`: ${endingOf(check)}\n${check.digest}`;
  return clip(run.mask(text.trim()), shareOf(budget, "narrowFailure"));
}

export async function askNarrowly(
  run: Run,
  model: Model,
  promptInput: PromptInput,
  question: NarrowQuestion,
): Promise<void> {
  const { step } = promptInput;
  const blocks = narrowBlocks(promptInput, question);
  if (bytesOf(blocks) > model.budget.bytes) throw windowTooSmall(model, bytesOf(blocks));
  const format = narrowFormat(question);
  await run.inference.ask(model, {
    step: step.spec.id,
    blocks,
    heard: run.task.userMessages.length,
    format,
    maxTokens: REPLY_TOKENS[question.form],
    reasoning: model.reasoning ?? "off",
    temperature: triesOf(step).filter(({ narrow }) => narrow).length > 1 ? VARIED_TEMPERATURE : undefined,
    limits: format ? {} : { proseChars: PROSE_CHARS, endsWithBlock: true },
    understand: (reply) => asEdit(run, promptInput, question, reply),
  });
}

/** The reply as the calls that a model with tools would have made. */
async function asEdit(
  run: Run,
  { step, attempt }: PromptInput,
  question: NarrowQuestion,
  reply: Reply,
): Promise<UnderstoodReply> {
  const all = candidatesOf(run, step, attempt);
  // A try is judged by the tests, so it changes only the source that it was shown, or the file that it was asked for.
  const isEditable = (path: string) =>
    attempt.code.some((shown) => shown.path === path && !isTestPath(shown.path)) ||
    (question.form === "file" && path === question.path);
  const candidates = { ...all, shown: all.shown.filter(({ path }) => isEditable(path)) };
  const held = await heldToSchema(question, objectIn(reply.text), candidates);
  const hasFence = /^\s*(```|~~~)/m.test(reply.text) || reply.end !== "complete" || narrowFormat(question);
  const written = held
    ? undefined
    : await writtenCalls(run, hasFence ? reply.text : `\`\`\`\n${reply.text}\n\`\`\``, candidates);
  const targetsOf = (call: Call) => unlessRefused(() => editedPaths(parseCall(run.task, call).input, run.project.root));
  const edits = (held ?? written?.calls ?? []).map(asCall).filter((call) => {
    const paths = targetsOf(call);
    return paths?.length && paths.every(isEditable);
  });
  const paths = new Set(edits.flatMap((call) => targetsOf(call) ?? []));
  const summary = `Changed ${question.form === "line" ? `line ${question.line} of ` : ""}${someOf([...paths], 5)}.`;
  const calls = edits.length > 0 ? [...edits, asCall({ name: "finish", input: { summary } })] : [];
  return { reply: { ...reply, calls }, retyped: written?.retyped };
}

/** The edit in a reply that follows the question's schema. */
async function heldToSchema(
  question: NarrowQuestion,
  answer: unknown,
  candidates: Candidates,
): Promise<PlainCall[] | undefined> {
  const [line, old, text] = ["fixed_line", "old", "new"].map((field) => at(answer, field));
  if (question.form === "line" && typeof line === "string") {
    const { path } = question;
    const file = candidates.open(path);
    if (!file || !line.trim() || line.trim() === question.text) return [];
    const lines = movedTo(indentOf(file.lines[question.line - 1] ?? ""), splitLines(line));
    // A model often answers with prose or half a line, which needs no check to reject.
    const changed = joinLines(file.lines.toSpliced(question.line - 1, 1, ...lines));
    if ((await newSyntaxErrors(path, file.text, changed)).length > 0) return [];
    return [patchCall([{ path, place: `${question.line}`, inserts: false, lines }])];
  }
  if (question.form !== "replacement" || typeof old !== "string" || typeof text !== "string") return undefined;
  return (await callsFor([{ kind: "replacement", old, new: text }], candidates)).calls;
}

/**
 * Whole functions with no line numbers, as the model is to write them back. `chosen` is what a first prompt would show,
 * and `failure` the digest of the check `command`.
 */
async function narrowCode(run: Run, chosen: Snippet[], command: string, failure: string): Promise<Snippet[]> {
  const snippets: Snippet[] = [];
  // A try edits only what it is shown, and must not edit the check's own scripts.
  const sources = pathsOf(chosen).filter((path) => !isTestPath(path));
  const scripts = filesBehindCheck(run.project.root, command, sources);
  for (const snippet of chosen.filter(({ path }) => !scripts.includes(path))) {
    const file = versionOf(run.project.checkpoints, snippet.path);
    if (file?.hash !== snippet.hash) continue;
    const functions = await shortFunctionsIn(snippet, file.text);
    const failing =
      isTestPath(file.path) && functions.find(({ name }) => /^test/i.test(name) && failure.includes(name));
    if (failing && failing.end - failing.start + 1 < LEAST_TEST_LINES) continue;
    const parts = mergeRanges(failing ? [failing] : [...viewsIn(snippet), ...functions]);
    const text = parts.map((part) => linesIn(file.lines, part).join("\n")).join("\n\n…\n\n");
    if (parts.length > 0) snippets.push({ ...snippet, parts, text: run.mask(text) });
  }
  return snippets;
}

/** The functions that a snippet shows any part of, if they are short enough to have retyped. */
async function shortFunctionsIn(snippet: Snippet, text: string): Promise<Definition[]> {
  const isShown = (one: Definition) => viewsIn(snippet).some(({ start, end }) => start <= one.end && one.start <= end);
  const definitions = await outline(snippet.path, text);
  return definitions.filter((one) => isFunction(one) && one.end - one.start < MOST_RETYPED_LINES && isShown(one));
}

/** Undefined if the code at hand is not enough to ask about. */
async function nextQuestion(
  run: Run,
  step: StepState,
  fault: FailingCheck,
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
  for (const source of sources) {
    const text = versionOf(run.project.checkpoints, source.path)?.text ?? "";
    if ((await shortFunctionsIn(source, text)).length > 0) return { form: "fix" };
  }
  return { form: "replacement" };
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
    const file = versionOf(project.checkpoints, path);
    const definition = file && (await outline(path, file.text)).find(({ qualified }) => qualified === symbol);
    if (!definition) continue;
    const lines = linesIn(file.lines, definition);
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

/** A narrow try: one question with no tools, whose answer becomes an edit for the checks to judge. */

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
import { at } from "../../model/json.ts";
import type { Reply } from "../../model/types.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import { endingOf } from "../../task/commands.ts";
import { someOf } from "../../task/describe.ts";
import type { NarrowQuestion, Snippet } from "../../task/events.ts";
import { endedInRetry, type StepState, triesOf } from "../../task/state.ts";
import type { PlainCall } from "../../tools/aliases.ts";
import { headerOf, parseEdits } from "../../tools/files/edit-script.ts";
import { unlessRefused } from "../../tools/tool.ts";
import { type Candidates, callsFor } from "../../tools/written/to-calls.ts";
import { outputOf } from "../baselines/watch.ts";
import { type Model, windowTooSmall } from "../inference/model.ts";
import type { Run } from "../run.ts";
import { type Fault, faultOf } from "../step/fault.ts";
import { firstCode } from "../step/first-code.ts";
import { mayTryAgain, VARIED_TEMPERATURE } from "../step/tries.ts";
import { asCall, candidatesOf, type UnderstoodReply, writtenCalls } from "../step/understand.ts";
import { versionOf } from "../step/views.ts";
import { narrowCode } from "./code.ts";
import { nextQuestion } from "./question.ts";

const PROSE_CHARS = 400;
const REPLY_TOKENS = { line: 150, replacement: 600, fix: 1200, write: 2000, file: Infinity };

export interface NarrowTry {
  narrow: NarrowQuestion;
  code: Snippet[];
  briefing: string;
}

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
  const isCurrent = earlier?.code.every(({ path, hash }) => versionOf(run.project, path)?.hash === hash);
  const code =
    earlier && isCurrent
      ? earlier.code
      : await narrowCode(run, await firstCode(run, step, model.budget, digest), command, briefing);
  const narrow = await nextQuestion(run, step, fault, code);
  return narrow && { narrow, code, briefing };
}

/** One failing test is enough to ask about, and the checks will tell of the rest. */
function firstFailure(run: Run, { check, tests }: Fault, budget: Budget): string {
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
  const isEditable = (path: unknown) =>
    attempt.code.some((shown) => shown.path === path && !isTestPath(shown.path)) ||
    (question.form === "file" && path === question.path);
  const candidates = { ...all, shown: all.shown.filter(({ path }) => isEditable(path)) };
  const held = await heldToSchema(question, objectIn(reply.text), candidates);
  const hasFence = /^\s*(```|~~~)/m.test(reply.text) || reply.end !== "complete" || narrowFormat(question);
  const written = held
    ? undefined
    : await writtenCalls(run, hasFence ? reply.text : `\`\`\`\n${reply.text}\n\`\`\``, candidates);
  const edits = (held ?? written?.calls ?? []).filter((call) => pathsOf(call)?.every(isEditable));
  const paths = new Set(edits.flatMap((call) => pathsOf(call)?.map(String) ?? []));
  const summary = `Changed ${question.form === "line" ? `line ${question.line} of ` : ""}${someOf([...paths], 5)}.`;
  const calls = edits.length > 0 ? [...edits, { name: "finish", input: { summary } }] : [];
  return { reply: { ...reply, calls: calls.map(asCall) }, retyped: written?.retyped };
}

/** The files that an edit call would change. Undefined if its script cannot be read. */
function pathsOf({ input: { path, edits } }: PlainCall): unknown[] | undefined {
  if (typeof edits !== "string") return [path];
  const given = typeof path === "string" ? path : undefined;
  return unlessRefused(() => parseEdits(edits, given, () => false).map((edit) => edit.path));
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
    const header = headerOf({ path, place: `${question.line}`, inserts: false, lines });
    return [{ name: "patch_file", input: { edits: [header, ...lines].join("\n") } }];
  }
  if (question.form !== "replacement" || typeof old !== "string" || typeof text !== "string") return undefined;
  return (await callsFor([{ kind: "replacement", old, new: text }], candidates)).calls;
}

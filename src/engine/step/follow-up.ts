/**
 * A follow-up goes on with the conversation of the task before it, so that the server finds all but the new words in
 * its cache. Where that conversation is too long or no longer true, the follow-up gets a summary of the session instead.
 */

import { assemble, closingBlocks } from "../../context/assemble.ts";
import { bytesOf, textOf } from "../../context/blocks.ts";
import { thatTaskEnded } from "../../context/prompts.ts";
import { standing } from "../../task/changes.ts";
import type { Carried, TaskEvent } from "../../task/events.ts";
import { foldAll } from "../../task/fold.ts";
import { Attempt, type StepState, type Task } from "../../task/state.ts";
import { versionOf } from "../../tools/files/open.ts";
import { Seen } from "../../tools/files/seen.ts";
import { unlessUserError } from "../../tools/tool.ts";
import type { Model } from "../inference/model.ts";
import { blocksOf } from "../record/replay.ts";
import type { Run } from "../run.ts";
import { type Conversation, stillHolds } from "./conversation.ts";
import { notesOf } from "./notes.ts";
import { promptInputFor } from "./prompt-input.ts";

export type AttemptStarted = TaskEvent & { type: "attempt_started" };

/** The most of the budget that the first request may fill. A fuller one would soon be compacted, and lose the cache anyway. */
const FITS_WELL = 0.65;

/** The conversation that this step's first attempt can go on with, if any. */
export async function conversationBefore(run: Run, model: Model, step: StepState): Promise<Conversation | undefined> {
  const { task, log, project } = run;
  const previous = log.syncSession().at(-1);
  // The last step of a plan was told to do only its part, and knows little of the others.
  if (!previous || previous.planned || step.kind === "work" || task.requests.length > 0) return undefined;
  // It has run on since this task was made, so the numbers of their outputs overlap.
  if (previous.commands > task.outputsBefore) return undefined;
  const request = previous.requests.findLast(({ role }) => role !== "evaluating");
  const ended = request && beforeItsEnd(run, previous, request.step);
  const attempt = ended?.attempts.at(-1);
  if (!request || !ended || !attempt || attempt.narrow || ended.kind !== "whole" || attempt.seq > request.seq)
    return undefined;
  // A damaged record is no reason to refuse the follow-up.
  const sent = unlessUserError(() => blocksOf(project.journal, previous.id, request.seq));
  if (!sent) return undefined;

  const promptInput = await promptInputFor(run, model, step, new Attempt(0));
  const news = thatTaskEnded(task.earlier.at(-1)?.status.replace("_", " ") ?? "");
  const notes = notesOf(run, attempt, model.budget);
  const blocks = [...sent, ...closingBlocks({ ...promptInput, task: previous, attempt, notes }, request.seq, news)];
  const since = attempt.carried?.since ?? project.journal.at(previous.id, attempt.seq)?.time ?? 0;
  const carried = { model: request.model, since, readOnly: previous.readOnly, files: [], changed: [] };
  if (!stillHolds(run, model, promptInput, { blocks, carried })) return undefined;
  return { blocks, carried: { ...carried, ...filesKnown(run, ended, attempt) } };
}

/** The step as it was just before it ended, when its state still held the texts of its turns and what it had been shown. */
function beforeItsEnd({ project }: Run, { id, steps }: Task, stepId = "") {
  const endedSeq = steps.get(stepId)?.endedSeq;
  const events = project.journal.read<TaskEvent>(id).filter(({ seq }) => seq !== endedSeq);
  return foldAll(id, events).steps.get(stepId);
}

function filesKnown({ project }: Run, step: StepState, attempt: Attempt): Pick<Carried, "files" | "changed"> {
  const { checkpoints } = project;
  const lastViews = attempt.turns.at(-1)?.calls.flatMap(({ result }) => result?.views ?? []) ?? [];
  const paths = new Set([...attempt.views.keys(), ...lastViews.map(({ path }) => path)]);
  const left = new Map(standing(step.changeSets).map(({ path, after }) => [path, after?.hash]));
  // A file that the step removed is known to be gone.
  const files = [...paths].flatMap((path) =>
    left.has(path) && !left.get(path) ? [] : new Seen(path, step, attempt, checkpoints).handOver(left.get(path)),
  );
  const changed = files.filter(({ path, latest }) => latest !== versionOf(checkpoints, path)?.hash);
  return { files, changed: changed.map(({ path }) => path) };
}

/** The start of an attempt that extends the conversation, if that leaves room for the work. It stores the blocks. */
export function extending(
  run: Run,
  { budget, textTools }: Model,
  step: StepState,
  { blocks, carried }: Conversation,
  started: AttemptStarted,
): AttemptStarted | undefined {
  // The model knows these files from the conversation, and reads more of them if it needs to.
  const said = new Set(blocks.flatMap((block) => textOf(block).split("\n")));
  const isKnown = (path: string, text: string) => {
    const file = carried.files.find((one) => one.path === path);
    if (!file || carried.changed.includes(path)) return false;
    return file.hashes.length > 1 || file.numbered.length === 0 || text.split("\n").every((line) => said.has(line));
  };
  const kept = started.code.filter(({ path, text }) => !isKnown(path, text));
  // The promise that every use of a name is shown holds only for all of the code.
  const code = kept.length < started.code.length ? kept.map((snippet) => ({ ...snippet, allUses: [] })) : kept;
  const attempt = Object.assign(new Attempt(Infinity), started, { code, carried, notes: started.notes ?? [] });
  const notes = notesOf(run, attempt, budget);
  const first = assemble({ task: run.task, step, attempt, budget, textTools, notes, carried: blocks });
  if (bytesOf(first) > budget.bytes * FITS_WELL) return undefined;
  const hashes = blocks.map((block) => run.project.journal.putBlock(JSON.stringify(block)));
  return { ...started, code, carried: { ...carried, blocks: hashes } };
}

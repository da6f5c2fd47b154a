import type { PromptInput } from "../../context/head.ts";
import { hasWork } from "../../task/changes.ts";
import type { Attempt, StepState } from "../../task/state.ts";
import type { Model } from "../inference/model.ts";
import type { Run } from "../run.ts";
import { diffForModel } from "../session.ts";
import { stillHolds, storedConversation } from "./conversation.ts";
import { notesOf } from "./notes.ts";

const FILES_IN_DIFF = 20;

/** All that the attempt's next request is made from, as it stands now. */
export async function promptInputFor(run: Run, model: Model, step: StepState, attempt: Attempt): Promise<PromptInput> {
  const { task, log } = run;
  const { budget, textTools } = model;
  const images = await run.inference.images.shownTo(model);
  const changer = log.syncSession().findLast(({ changeSets }) => hasWork(changeSets));
  const promptInput = { task, step, attempt, budget, textTools, images, notes: notesOf(run, attempt, budget) };
  // A compaction drops the conversation, and the last change, before any of the attempt's own turns.
  if (attempt.crumbs !== undefined) return promptInput;
  const stored = attempt.carried && storedConversation(run, attempt.carried);
  if (stored && stillHolds(run, model, promptInput, stored)) return { ...promptInput, carried: stored.blocks };
  const lastChange = changer && { task: changer.id, diff: diffForModel(run, changer, FILES_IN_DIFF) };
  return { ...promptInput, lastChange };
}

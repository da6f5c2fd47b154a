/** The model that serves a role, with the budget that its window gives. */
import type { Reasoning } from "../../config/kinds.ts";
import { UserError } from "../../config/user-error.ts";
import { type Budget, budgetFor } from "../../context/budget.ts";
import type { ModelInfo, Progress } from "../../model/types.ts";
import type { Role } from "../../task/events.ts";
import type { StepState } from "../../task/state.ts";
import type { Run } from "../run.ts";
import { SlipRecord } from "./slips.ts";

export interface Model {
  info: ModelInfo;
  role: Role;
  budget: Budget;
  textTools: boolean;
  reasoning?: Reasoning;
  slips: SlipRecord;
}

/** Once `model_escalating` has taken a `step` over, it also judges it and plans after it, unless those roles have a model. */
export async function modelFor(run: Run, role: Role, step?: StepState): Promise<Model> {
  const { settings, signal, face, task } = run;
  const onProgress = (progress: Progress) => face.onProgress?.(progress, undefined);
  const failed = step?.kind === "planning" ? task.steps.get(step.spec.needs[0] ?? "") : undefined;
  const isInherited = (step?.isEscalated || failed?.isEscalated) && !settings[`model_${role}`];
  const isEscalated = isInherited || (step?.isEscalated && role !== "evaluating");
  const key = isEscalated && settings.model_escalating ? "escalating" : role;
  const info = await run.endpoint.describe(settings[`model_${key}`] ?? settings.model, { signal, onProgress });
  const facts = task.models.get(info.name);
  return {
    info,
    role,
    budget: budgetFor(info.window, facts, settings),
    textTools: facts?.textTools ?? info.tools === "text",
    reasoning: settings[`reasoning_${key}`] ?? settings.reasoning,
    slips: run.slips.getOrInsertComputed(info.name, () => new SlipRecord(settings, info.name)),
  };
}

export const modelOf = (run: Run, step: StepState): Promise<Model> =>
  modelFor(run, step.kind === "planning" ? "planning" : "executing", step);

export const windowTooSmall = ({ info, budget }: Model, needed: number): UserError =>
  new UserError(
    `The window of ${budget.window} tokens is too small: the prompt needs about ${Math.ceil(needed * budget.tokensPerByte)}, ` +
      `and the reply ${budget.reserve}. ${
        budget.window < info.window
          ? "Raise context_budget or the server's window"
          : "Serve the model with a larger one (llama-server -c, OLLAMA_CONTEXT_LENGTH, vLLM --max-model-len)"
      }, or shorten the request.`,
  );

/** The model that serves a role, with the budget that its window gives. */
import { UserError } from "../../config/user-error.ts";
import { type Budget, budgetFor } from "../../context/budget.ts";
import type { ModelInfo, Progress } from "../../model/types.ts";
import type { Role } from "../../task/events.ts";
import type { StepState } from "../../task/state.ts";
import type { Run } from "../run.ts";

export interface Model {
  info: ModelInfo;
  role: Role;
  budget: Budget;
  textTools: boolean;
}

export async function modelFor(run: Run, role: Role): Promise<Model> {
  const { settings, signal, face, task } = run;
  const onProgress = (progress: Progress) => face.onProgress?.(progress, undefined);
  const info = await run.endpoint.describe(settings[`model_${role}`] ?? settings.model, { signal, onProgress });
  const facts = task.models.get(info.name);
  return {
    info,
    role,
    budget: budgetFor(info.window, facts, settings),
    textTools: facts?.textTools ?? info.tools === "text",
  };
}

export const modelOf = (run: Run, step: StepState): Promise<Model> =>
  modelFor(run, step.kind === "planning" ? "planning" : "executing");

export const windowTooSmall = ({ info, budget }: Model, needed: number): UserError =>
  new UserError(
    `The window of ${budget.window} tokens is too small: the prompt needs about ${Math.ceil(needed * budget.tokensPerByte)}, ` +
      `and the reply ${budget.reserve}. ${
        budget.window < info.window
          ? "Raise context_budget or the server's window"
          : "Serve the model with a larger one (llama-server -c, OLLAMA_CONTEXT_LENGTH, vLLM --max-model-len)"
      }, or shorten the request.`,
  );

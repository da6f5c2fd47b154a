/** The model that serves a role, with the budget that its window gives. */

import { UserError } from "../../base/user-error.ts";
import type { Reasoning } from "../../config/kinds.ts";
import type { Budget } from "../../context/budget.ts";
import type { ModelInfo } from "../../model/types.ts";
import type { Role } from "../../task/events.ts";
import type { SlipRecord } from "./slips.ts";

export interface Model {
  info: ModelInfo;
  role: Role;
  budget: Budget;
  textTools: boolean;
  reasoning?: Reasoning;
  slips: SlipRecord;
}

export const windowTooSmall = ({ info, budget }: Model, needed: number): UserError =>
  new UserError(
    `The window of ${budget.window} tokens is too small: the prompt needs about ${Math.ceil(needed * budget.tokensPerByte)}, ` +
      `and the reply ${budget.reserve}. ${
        budget.window < info.window
          ? "Raise context_budget or the server's window"
          : "Serve the model with a larger one (llama-server -c, OLLAMA_CONTEXT_LENGTH, vLLM --max-model-len)"
      }, or shorten the request.`,
  );

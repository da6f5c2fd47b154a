import type { Attempt, StepState, Task } from "../task/state.ts";
import type { Picture } from "./blocks.ts";
import type { Budget } from "./budget.ts";

/** All that a request is made from. */
export interface PromptInput {
  task: Task;
  step: StepState;
  attempt: Attempt;
  budget: Budget;
  /** Whether the model's template lacks tools, so that calls and results travel as text. */
  textTools: boolean;
  /** The attached images by name, each with its picture if the model is shown it. */
  images?: Map<string, Picture | undefined>;
}

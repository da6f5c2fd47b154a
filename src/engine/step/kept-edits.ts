/** A person may edit a proposed plan and then ask for changes. Their edits go into the model's next proposal. */
import { messageOf, UserError } from "../../base/user-error.ts";
import type { PlanQuestion } from "../../task/events.ts";
import type { Plan } from "../../task/plan.ts";
import { editTowards } from "../../task/plan-edit.ts";
import { mergePlans, type Revision } from "../../task/plan-merge.ts";
import { asksForPlan } from "../../task/proposal.ts";
import type { StepState, Task } from "../../task/state.ts";
import { planQuestion } from "../for-each.ts";
import { editedPlan } from "../planning.ts";
import type { Run } from "../run.ts";

/** The person's edits of the step's latest proposal, if they made any and did not approve it. */
export function editsToKeep(task: Task, step: StepState): Revision | undefined {
  const last = [...task.asked.values()]
    .filter(asksForPlan)
    .findLast((asked) => asked.step === step.spec.id && asked.answer);
  if (!last?.question.unedited || last.answer?.allow) return undefined;
  return { base: last.question.unedited, mine: last.question.plan };
}

/** The question for the model's plan. The model has been shown the edits, so where it wrote a third thing, that stands. */
export function withEditsKept({ project: { root }, task }: Run, draft: Plan, edits?: Revision): PlanQuestion {
  if (!edits) return planQuestion(root, task, draft);
  const { plan, conflicts } = mergePlans(edits, draft, "theirs");
  try {
    const merged = editedPlan(root, task, draft, editTowards(draft, plan));
    return { ...planQuestion(root, task, merged), unedited: draft, overruled: conflicts };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`Your plan does not fit the user's edits. ${messageOf(error)}`);
  }
}

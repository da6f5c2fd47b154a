import { isOpen, openAttempt, type StepState } from "../../task/state.ts";
import type { Run } from "../run.ts";
import { beginAttempt } from "./attempt.ts";
import { runCall } from "./calls.ts";
import { recover } from "./recovery.ts";
import { review } from "./review.ts";
import { think } from "./think.ts";

/** The step loop. Each pass reads its next move from the task's state, so it can take up a step at any event. */
export async function runStep(run: Run, step: StepState): Promise<void> {
  for (run.safePoint(); isOpen(step) && !step.spec.for_each; run.safePoint()) {
    const attempt = openAttempt(step);
    const turn = attempt?.turns.at(-1);
    const call = turn?.calls.find(({ result }) => !result);

    if (step.route) await recover(run, step, step.route);
    else if (!attempt) await beginAttempt(run, step);
    else if (turn && call) await runCall(run, { step, attempt, turn, call });
    else if (!turn || !(await review(run, step, attempt, turn))) await think(run, step, attempt);
  }
  run.inference.forget(step.spec.id);
}

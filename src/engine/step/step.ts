import { jobStopped } from "../../context/prompts.ts";
import { type Attempt, isOpen, openAttempt, type StepState } from "../../task/state.ts";
import type { Run } from "../run.ts";
import { beginAttempt } from "./attempt.ts";
import { runCall } from "./calls.ts";
import { recover, takeBack } from "./recovery.ts";
import { review } from "./review.ts";
import { think } from "./think.ts";

/** The step loop. Each pass reads its next move from the task's state, so it can take up a step at any event. */
export async function runStep(run: Run, step: StepState): Promise<void> {
  for (run.safePoint(); isOpen(step) && !step.spec.for_each; run.safePoint()) {
    await run.moves.make(step, () => nextMove(run, step));
  }
  if (step.status === "skipped") await takeBack(run, step);
  run.inference.forget(step.spec.id);
}

async function nextMove(run: Run, step: StepState): Promise<void> {
  const attempt = openAttempt(step);
  const turn = attempt?.turns.at(-1);
  const call = turn?.calls.find(({ result }) => !result);

  if (step.route) await recover(run, step, step.route);
  else if (!attempt) await beginAttempt(run, step);
  else if (turn && call) await runCall(run, { step, attempt, turn, call });
  else if (!turn || !(await review(run, step, attempt, turn))) {
    tellOfStoppedJobs(run, step, attempt);
    await think(run, step, attempt);
  }
}

/** A note rides on the last turn's results, so it waits while the context holds no turn. */
function tellOfStoppedJobs({ log }: Run, { spec }: StepState, { stoppedJobs, turns, keepFrom }: Attempt): void {
  if (stoppedJobs.length === 0 || turns.length <= keepFrom) return;
  const jobs = stoppedJobs.map(({ job }) => job);
  log.record({ type: "noted", step: spec.id, text: stoppedJobs.map(jobStopped).join("\n"), told: [], jobs });
}

/**
 * The project's tests, run after a step that has no check. A failure is cheapest to mend while its cause is in the
 * context. It is told once and fails nothing, since a later step may be the one to mend it; the final audit decides.
 */
import { brokenByStep } from "../../context/prompts.ts";
import { hasWork } from "../../task/changes.ts";
import { describeResult } from "../../task/commands.ts";
import type { StepState } from "../../task/state.ts";
import { earlyTests } from "../baselines/baseline.ts";
import type { Run } from "../run.ts";
import { newFailures } from "./new-failures.ts";

/** What to tell the model, if its step has broken tests that ran well the last time. */
export async function newlyBroken(run: Run, step: StepState): Promise<string | undefined> {
  const { task } = run;
  const isAlone = task.steps.values().every((other) => other === step || other.status !== "running");
  for (const { command } of isAlone && hasWork(step.changeSets) ? earlyTests(task, step) : []) {
    const before = task.lastRuns.get(command);
    const now = await run.checks.execute({ step: step.spec.id, command, purpose: "check" });
    run.signal.throwIfAborted();
    if (newFailures(run, before, now).broken) return brokenByStep(command, describeResult(now));
  }
  return undefined;
}

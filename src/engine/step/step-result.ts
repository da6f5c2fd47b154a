import { netChanges, setsOf } from "../../task/changes.ts";
import type { TaskEvent } from "../../task/events.ts";
import { childrenOf, type StepState } from "../../task/state.ts";
import { changedSymbols } from "../changes/changed-symbols.ts";
import type { Run } from "../run.ts";

const FILES_OUTLINED = 10;

/** The event that ends a step, with the small result that the steps which need it are given. */
export async function stepEnded(
  run: Run,
  step: StepState,
  status: "done" | "failed",
  summary: string,
): Promise<TaskEvent> {
  const { task } = run;
  const { id } = step.spec;
  const changes = netChanges(setsOf(task, step));
  const owners = new Set([id, ...(step.children ?? [])]);
  const isNeeded = task.plan.steps.some(({ needs }) => needs.includes(id));
  const result = {
    summary,
    facts: [step, ...childrenOf(task, step)].flatMap(({ facts }) => facts).slice(-20),
    files: changes.map(({ path }) => path),
    symbols: isNeeded ? await changedSymbols(run.project, changes.slice(0, FILES_OUTLINED)) : [],
    artifacts: [...task.artifacts].filter(([, { step }]) => step && owners.has(step)).map(([name]) => name),
  };
  return { type: "step_ended", step: id, status, result };
}

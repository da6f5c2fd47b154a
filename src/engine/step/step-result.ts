import { clip } from "../../context/budget.ts";
import { netChanges, setsOf } from "../../task/changes.ts";
import type { TaskEvent } from "../../task/events.ts";
import { childrenOf, type StepState, type Task } from "../../task/state.ts";
import { auditCommands } from "../baselines/baseline.ts";
import { changedSymbols } from "../changes/changed-symbols.ts";
import type { Run } from "../run.ts";

const FILES_OUTLINED = 10;
const PRINTED_BYTES = 600;

/** The event that ends a step, with the small result that later steps are given. */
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
  const place = task.plan.steps.findIndex((one) => one.id === id);
  const isNeeded = task.plan.steps.some(
    ({ needs }, at) => needs.includes(id) || (needs.length === 0 && place >= 0 && at > place),
  );
  const result = {
    summary,
    facts: [step, ...childrenOf(task, step)].flatMap(({ facts }) => facts).slice(-20),
    files: changes.map(({ path }) => path),
    symbols: isNeeded ? await changedSymbols(run.project, changes.slice(0, FILES_OUTLINED)) : [],
    artifacts: [...task.artifacts].filter(([, { step }]) => step && owners.has(step)).map(([name]) => name),
    printed: status === "done" ? printedWithFinish(task, step) : undefined,
  };
  return { type: "step_ended", step: id, status, result };
}

/**
 * What the commands in a step's last reply printed. The model finished before it could read that, so the evaluator and
 * the later steps do. Loa's own checks are reported apart.
 */
export function printedWithFinish(task: Task, { attempts, spec, result, status }: StepState): string | undefined {
  if (status === "done") return result?.printed;
  const checks = [spec.check, ...auditCommands(task)];
  const commands = (attempts.at(-1)?.turns.at(-1)?.calls ?? [])
    .flatMap(({ command }) => command ?? [])
    .filter(({ command, digest }) => digest && !checks.includes(command));
  const room = PRINTED_BYTES / commands.length;
  return (
    commands.map(({ command, digest }) => `$ ${clip(command, room / 2)}\n${clip(digest, room)}`).join("\n") || undefined
  );
}

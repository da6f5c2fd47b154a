/** What follows a failure: repair, rollback, clarify or replan. Each is bounded, so every step ends. */

import { DECIDE_ALONE, replanIt } from "../../context/prompts.ts";
import { someOf } from "../../task/describe.ts";
import type { Failure, Route, TaskEvent } from "../../task/events.ts";
import { lastFailure, type StepState, type Task } from "../../task/state.ts";
import { ask } from "../person.ts";
import type { Run } from "../run.ts";
import { rollBack } from "../undo.ts";
import { stepEnded } from "./step-result.ts";

const REPAIRS_AN_ATTEMPT = 3;
const PLANNINGS_A_TASK = 3;

const ROUTES: Record<Failure["kind"], Route[]> = {
  unmet: ["repair", "rollback", "clarify", "replan"],
  unrunnable: ["repair", "clarify"],
  stuck: ["clarify", "rollback"],
  limit: ["replan"],
};

/** Records a failure with the first route that is still open to it. */
export function fail(run: Run, step: StepState, failure: Failure, ...before: TaskEvent[]): void {
  const route = ROUTES[failure.kind].find((route) => isOpenRoute(run, step, failure, route)) ?? "fail";
  run.log.record(...before, { type: "step_failed", step: step.spec.id, failure, route });
}

function isOpenRoute({ task, face }: Run, step: StepState, failure: Failure, route: Route): boolean {
  const attempt = step.attempts.at(-1);
  const earlier = step.attempts.slice(step.retriedAt).flatMap(({ failures }) => failures);
  const isUnused = !earlier.some((one) => one.route === route);
  switch (route) {
    case "repair":
      return (
        (attempt?.failures.length ?? 0) < REPAIRS_AN_ATTEMPT &&
        !earlier.some((one) => one.signature === failure.signature)
      );
    case "rollback":
      // Work that outgrew the window is too dear to throw away whole; a plan can go on from it instead.
      return isUnused && !(attempt?.keepFrom && step.kind === "whole");
    case "clarify":
      return isUnused && face.person === "present" && step.parent === undefined;
    default:
      return (
        task.mode !== "fast" &&
        step.kind !== "planning" &&
        step.parent === undefined &&
        plannings(task) < PLANNINGS_A_TASK
      );
  }
}

const plannings = (task: Task) => [...task.steps.values()].filter(({ kind }) => kind === "planning").length;

/** An id that no step of the task has had: `fix`, then `fix-2`. */
export function freshId(task: Task, stem: string): string {
  let number = 1;
  const id = () => (number === 1 ? stem : `${stem}-${number}`);
  while (task.steps.has(id())) number += 1;
  return id();
}

export async function recover(run: Run, step: StepState, route: Route): Promise<void> {
  const { task, log } = run;
  const id = step.spec.id;
  const { kind, findings } = lastFailure(step) ?? { kind: "limit", findings: "" };
  if (route === "clarify") {
    const text = `Loa is not getting further. ${findings}\nWhat should it do?`;
    const answer = await ask(run, `${id} ${step.attempts.length} clarify`, { kind: "question", text }, id);
    return log.record({ type: "noted", step: id, text: answer.text ? "Loa asked the user about this." : DECIDE_ALONE });
  }
  // Other steps go on from a failed one's files, so those go back. A whole task's last try stays for a person to see.
  if (route === "rollback" || (step.kind === "work" && (kind === "unmet" || kind === "stuck"))) {
    const kept = await run.exclusively(() => rollBack(run.project, log, step));
    const text = `The rollback of "${id}" kept ${someOf(kept, 10)}: a person may have saved that meanwhile.`;
    if (kept.length > 0) log.record({ type: "warned", text });
  }
  if (route === "rollback") return log.record({ type: "attempt_dropped", step: id });

  const planner = { id: freshId(task, "planning"), goal: replanIt(id), needs: [id] };
  const replan: TaskEvent[] = route === "replan" ? [{ type: "step_added", kind: "planning", spec: planner }] : [];
  log.record(await stepEnded(run, step, "failed", findings), ...replan);
}

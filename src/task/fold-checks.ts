import type { TaskEntry } from "./events.ts";
import { checkFor } from "./fan-out.ts";
import { criterionOfCheck, type Step } from "./plan.ts";
import type { Task } from "./state.ts";

/** Folds the citations that were checked, and a person's answer about a check that could not start. */
export function foldChecks(task: Task, event: TaskEntry): void {
  if (event.type === "evaluated")
    for (const citation of event.citations ?? []) task.citations.set(citation.key, citation);
  if (event.type !== "answered") return;
  const { question, answer } = task.asked.get(event.id) ?? {};
  if (question?.kind !== "command" || !question.isUnstarted || answer !== event.answer) return;
  replaceCheck(
    task,
    question.command,
    (answer.by === "person" && !answer.allow && answer.text?.trim()) || question.command,
  );
}

/** Even a check that stays the same loses its baseline, since the person may have installed what it lacked. */
function replaceCheck(task: Task, old: string, check: string): void {
  const swap = (command: string) => (command === old ? check : command);
  const swapIn = (spec: Step) => (spec.check === old ? { ...spec, check } : spec);
  for (const step of task.steps.values()) {
    if (step.file === undefined || task.steps.get(step.parent ?? "")?.spec.check !== old) continue;
    Object.assign(step, { spec: { ...step.spec, check: checkFor(check, step.file) }, baseline: undefined });
  }
  for (const step of task.steps.values())
    if (step.spec.check === old) Object.assign(step, { spec: swapIn(step.spec), baseline: undefined });
  const criteria = task.plan.criteria.map((one) => {
    if (one.check !== old) return one;
    return one.text === criterionOfCheck(old).text ? criterionOfCheck(check) : { ...one, check };
  });
  task.plan = { ...task.plan, criteria, steps: task.plan.steps.map(swapIn) };
  task.checks = task.checks.map(swap);
  task.tests &&= task.tests.map(swap);
  task.baselines.delete(old);
}

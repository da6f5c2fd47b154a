/** A plan at work: how far each step is, and what an edit changed. */

import { headline } from "../../task/describe.ts";
import type { Plan, Step } from "../../task/plan.ts";
import { isStepBlocked } from "../../task/schedule.ts";
import { childrenOf, isFinished, planSteps, type StepState, type Task } from "../../task/state.ts";
import type { Paint } from "./output.ts";

const MARKS = {
  pending: ["dim", "○"],
  blocked: ["dim", "○"],
  begun: ["yellow", "◐"],
  done: ["green", "✓"],
  failed: ["red", "✗"],
  superseded: ["dim", "–"],
  skipped: ["dim", "–"],
  undone: ["dim", "↶"],
} as const;

const OWN_STEPS = { planning: "Plan the rest anew", whole: "Do what is left of the request" };

const FIELDS = {
  goal: "goal",
  hypothesis: "expects",
  needs: "after",
  for_each: "for each",
  scope: "edits only",
  check: "check",
} satisfies Record<Exclude<keyof Step, "id">, string>;

export const stepStatus = (task: Task, step: StepState): keyof typeof MARKS =>
  isStepBlocked(task, step) ? "blocked" : step.status === "running" ? "begun" : step.status;

/** The goal of a step that Loa added is written for the model. */
export const stepTitle = ({ kind, spec }: StepState): string =>
  `${spec.id}: ${kind === "work" ? headline(spec.goal, 200) : OWN_STEPS[kind]}`;

export const showSteps = (task: Task, paint: Paint): string[] =>
  planSteps(task).map((step) => {
    const [status, files] = [stepStatus(task, step), childrenOf(task, step)];
    const progress = files.length > 0 ? `, ${files.filter(isFinished).length} of ${files.length} files` : "";
    const name = paint("plain", stepTitle(step));
    return `  ${paint(MARKS[status][0], MARKS[status][1])} ${name} ${paint("dim", `(${status}${progress})`)}`;
  });

/** A line for each step or criterion that came or went, and for each part of a step that differs. */
export function planChanges(old: Plan, plan: Plan): string[] {
  const textOf = (value?: string | string[]) => [value ?? []].flat().join(", ");
  const before = new Map(old.steps.map((step) => [step.id, step]));
  const ids = new Set(plan.steps.map(({ id }) => id));
  const steps = plan.steps.flatMap((step) => {
    const was = before.get(step.id);
    if (!was) return `+ ${step.id}: ${headline(step.goal, 200)}`;
    return (Object.keys(FIELDS) as (keyof typeof FIELDS)[])
      .filter((field) => textOf(was[field]) !== textOf(step[field]))
      .map((field) => `~ ${step.id}, ${FIELDS[field]}: ${headline(textOf(step[field]), 200) || "none"}`);
  });
  const criteriaOf = ({ criteria }: Plan) =>
    new Set(criteria.map(({ text, check }) => `done when: ${headline(text, 200)}${check ? ` ($ ${check})` : ""}`));
  const [oldOrder, order] = [[...before.keys()].filter((id) => ids.has(id)), [...ids].filter((id) => before.has(id))];
  return [
    ...old.steps.filter(({ id }) => !ids.has(id)).map(({ id, goal }) => `- ${id}: ${headline(goal)}`),
    ...steps,
    ...(Bun.deepEquals(oldOrder, order) ? [] : [`~ order: ${[...ids].join(", ")}`]),
    ...Array.from(criteriaOf(old).difference(criteriaOf(plan)), (text) => `- ${text}`),
    ...Array.from(criteriaOf(plan).difference(criteriaOf(old)), (text) => `+ ${text}`),
  ];
}

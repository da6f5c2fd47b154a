/** What one attempt is told of its step: the plan around it, the results that it needs, and its first code. */

import { headline, someOf } from "../task/describe.ts";
import type { StepResult } from "../task/events.ts";
import { allUsesOf } from "../task/older-records.ts";
import { type Attempt, endedInRetry, isOpen, planSteps, type StepState } from "../task/state.ts";
import { type Section, titled } from "./blocks.ts";
import { clip, shareOf } from "./budget.ts";
import type { PromptInput } from "./prompt-input.ts";
import { allShown, folderRulesText, GO_AHEAD, GO_AHEAD_ANEW, lesson, ONE_STEP } from "./prompts.ts";

const OUTLINE_STEPS = 16;

export function stepLayer(promptInput: PromptInput): Section[] {
  const { step, attempt, budget } = promptInput;
  const failed = step.attempts.findLast((other) => other.seq < attempt.seq && other.failures.length > 0);
  // A fresh try has the first prompt again, which the server has cached, and is not led to the same mistake.
  const earlier = failed?.narrow || endedInRetry(failed) ? undefined : failed;
  const findings = clip(earlier?.failures.at(-1)?.findings ?? "", shareOf(budget, "lesson"));
  const sections: Omit<Section, "layer">[] = [
    { title: "Plan", text: titled("Plan", planOutline(promptInput)) },
    { title: "Steps", text: step.kind === "work" ? ONE_STEP : "" },
    ...(attempt.rules ?? []).map((rules) => ({ title: rules.path, text: folderRulesText(rules) })),
    { title: "Progress", text: progress(promptInput) },
    ...givenResults(promptInput),
    { title: "This step", text: thisStep(promptInput) },
    { title: "Lesson", text: earlier ? lesson(findings, earlier.rolledBack) : "" },
    { title: "Briefing", text: attempt.briefing },
    { title: "Frames", reason: "project memory", text: titled("Notes on this project", attempt.frames.join("\n")) },
    { title: "Uses", text: usesShown(attempt) },
    ...attempt.code.map(({ path, start, end, of, isOutline, reason, text }) => ({
      title: path,
      reason: reason.replaceAll("\n", "; "),
      text: `# ${path}${start === 1 && end >= of && !isOutline ? "" : ` (${of} lines in all)`}\n${text}`,
    })),
    {
      title: "Breadcrumbs",
      text: titled("So far (the details are dropped; read again what you need)", attempt.crumbs ?? ""),
    },
    { title: "Question", text: earlier ? GO_AHEAD_ANEW : GO_AHEAD },
  ];
  return sections.map((section) => ({ layer: "step", ...section }));
}

/** Retrieval shows all the lines that hold or mention a name, or none. Saying so spares the model a search. */
function usesShown({ code }: Attempt): string {
  return [...new Set(code.flatMap(allUsesOf).map(({ name, butCalls }) => allShown(name, butCalls)))].join("\n");
}

/** The steps near this one. It is the same text for each of them, so that it stays in the server's cache. */
function planOutline(promptInput: PromptInput): string {
  const { task, budget } = promptInput;
  const steps = stepsNear(promptInput);
  const rows = steps.map(({ spec }) => `- ${spec.id}: ${headline(spec.goal, 300)}`);
  const rest = task.plan.steps.length > rows.length ? `\n(${task.plan.steps.length} steps in all)` : "";
  return task.planned ? clip(rows.join("\n") + rest, shareOf(budget, "planOutline")) : "";
}

function stepsNear({ task, step }: PromptInput): StepState[] {
  const steps = planSteps(task);
  const own = steps.findIndex(({ spec }) => spec.id === (step.parent ?? step.spec.id));
  const first = Math.max(0, own - (own % OUTLINE_STEPS));
  return steps.slice(first, first + OUTLINE_STEPS);
}

/** Which of those steps had ended when the attempt began, and how. */
function progress(promptInput: PromptInput): string {
  const ended = stepsNear(promptInput).filter(
    (step) => !isOpen(step) && (step.endedSeq ?? Infinity) < promptInput.attempt.seq,
  );
  return [...Map.groupBy(promptInput.task.planned ? ended : [], ({ status }) => status)]
    .map(([status, steps]) => `Steps ${status}: ${steps.map(({ spec }) => spec.id).join(", ")}`)
    .join("\n");
}

/** The results of the steps that this one needs, and of no others. */
export function givenResults({ task, step, budget }: PromptInput): Omit<Section, "layer">[] {
  const given = step.spec.needs.flatMap((id) => {
    const result = task.steps.get(id)?.result;
    return result ? [{ id, result }] : [];
  });
  return given.map(({ id, result }) => ({
    title: `Result of ${id}`,
    reason: "a dependency",
    text: clip(titled(`Result of ${id}`, describeStepResult(result)), shareOf(budget, "stepResults") / given.length),
  }));
}

function describeStepResult({ summary, facts, files, symbols, artifacts }: StepResult): string {
  const list = (label: string, items: string[]) => (items.length > 0 ? [`${label}: ${someOf(items, 12)}`] : []);
  return [
    summary,
    ...facts.map((fact) => `- ${fact}`),
    ...list("Changed", files),
    ...list("Symbols", symbols),
    ...list(
      "Artifacts",
      artifacts.map((name) => `artifact:${name}`),
    ),
  ].join("\n");
}

export function thisStep({ task, step: { spec, kind }, budget }: PromptInput): string {
  if (spec.goal === task.request && kind === "whole") return "";
  return [
    kind === "work" ? `# Your step: ${spec.id}` : "# Now",
    kind === "whole" ? clip(spec.goal, shareOf(budget, "fixGoal")) : spec.goal,
    spec.hypothesis && `Afterwards: ${spec.hypothesis}`,
    spec.scope && `Edit only: ${spec.scope.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}

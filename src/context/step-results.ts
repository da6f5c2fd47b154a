/** What a step is told of the steps before it. */
import { someOf } from "../task/describe.ts";
import type { StepResult } from "../task/events.ts";
import { type Attempt, planSteps, type StepState, type Task } from "../task/state.ts";
import { type Section, titled } from "./blocks.ts";
import { type Budget, clip, shareOf } from "./budget.ts";

/** A result that would be cut to less than this says too little, and is left out. */
const LEAST_BYTES = 400;

type Input = { task: Task; step: StepState; attempt: Attempt; budget: Budget };

/** The results of the steps that this one needs. One that names none gets those before it, as far as they fit. */
export function givenResults(input: Input): Omit<Section, "layer">[] {
  const { task, step, budget } = input;
  const room = shareOf(budget, "stepResults");
  const needed = step.spec.needs.flatMap((id) => task.steps.get(id) ?? []);
  const given = (needed.length > 0 ? needed : stepsBefore(input)).flatMap(({ spec: { id }, result }) => {
    const text = result && titled(`Result of ${id}`, describeStepResult(result));
    return text ? [{ title: `Result of ${id}`, text, isFindings: result.files.length === 0 }] : [];
  });
  // A change can be read in the files, but findings are nowhere else. Of each kind, the latest matter most.
  const byWorth = given.toReversed().sort((a, b) => Number(b.isFindings) - Number(a.isFindings));
  let left = room;
  const kept = new Set(
    byWorth.filter(({ text }) => {
      left -= Math.min(LEAST_BYTES, Buffer.byteLength(text));
      return left >= 0 || needed.length > 0;
    }),
  );
  const most = evenShare(
    [...kept].map(({ text }) => Buffer.byteLength(text)),
    room,
  );
  const reason = needed.length > 0 ? "a dependency" : "an earlier step";
  return given.filter((one) => kept.has(one)).map(({ title, text }) => ({ title, reason, text: clip(text, most) }));
}

/** The plan's earlier steps that were done when the attempt began, so that its prompt stays the same. */
function stepsBefore({ task, step, attempt }: Input): StepState[] {
  if (!task.planned || attempt.narrow) return [];
  const steps = planSteps(task);
  const own = steps.findIndex(({ spec }) => spec.id === (step.parent ?? step.spec.id));
  return steps
    .slice(0, Math.max(0, own))
    .filter(({ status, endedSeq = Infinity }) => status === "done" && endedSeq < attempt.seq);
}

/** The most that each may take, where the small ones leave what they do not need to the others. */
function evenShare(sizes: number[], room: number): number {
  let left = room;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return share;
    left -= size;
  }
  return room;
}

function describeStepResult({ summary, facts, files, symbols, artifacts, printed }: StepResult): string {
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
    ...(printed ? [printed] : []),
  ].join("\n");
}

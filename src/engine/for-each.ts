/** The files of a `for_each` step: which they are, and skipping one. */
import { UserError } from "../base/user-error.ts";
import { pathsFilter } from "../files/glob.ts";
import { isOrdinaryFile, scanFiles } from "../files/scan.ts";
import type { PlanQuestion, TaskEvent } from "../task/events.ts";
import { childStep } from "../task/fan-out.ts";
import { globsOf, type Plan, type Step } from "../task/plan.ts";
import { finishedStep } from "../task/proposal.ts";
import { childrenOf, isFinished, type StepState, type Task } from "../task/state.ts";

const FILES_SAMPLED = 20;

export interface ListedFile {
  path: string;
  /** The step for this file, once there is one. */
  own?: StepState;
}

/** Every file that a `for_each` could name. */
export const candidateFiles = (root: string): string[] =>
  scanFiles(root)
    .filter(isOrdinaryFile)
    .map(({ path }) => path)
    .toArray();

/** Tests paths against the globs of a `for_each`. A glob that adds files starts from the root, even with no slash. */
export const forEachFilter = (root: string, globs: string[]) =>
  pathsFilter(
    root,
    globs.map((glob) => (glob.includes("/") || glob.startsWith("!") ? glob : `./${glob}`)),
  );

/** The project's files that a step's `for_each` names. */
export function filesOf(root: string, step: Step): string[] {
  if (!step.for_each) throw new UserError(`Step "${step.id}" has no for_each, and so no list of files.`);
  return candidateFiles(root)
    .filter(forEachFilter(root, globsOf(step)))
    .sort();
}

/** The steps that a `for_each` step has made for its files, unless it has yet to begin, or must begin again as `step`. */
export function begunFiles(task: Task, step: Step): StepState[] | undefined {
  const own = task.steps.get(step.id);
  if (!own?.children || own.status === "superseded" || own.spec.check !== step.check) return undefined;
  return Bun.deepEquals(globsOf(own.spec), globsOf(step)) ? childrenOf(task, own) : undefined;
}

/** The ended step of a file that needs no more work when `step` begins again. A new check asks for more; new words do not. */
export function settledFile(task: Task, step: Step, file: string): StepState | undefined {
  const { id, check } = childStep(step, file);
  const old = task.steps.get(id);
  const hasEnded = old?.status === "done" || old?.status === "skipped";
  return hasEnded && (old.skippedBy === "person" || old.spec.check === check) ? old : undefined;
}

/** A step's files as they stand: those with which it began or, until then, those that its globs match now. */
export const listFiles = (root: string, task: Task, step: Step): ListedFile[] =>
  begunFiles(task, step)?.map((own) => ({ path: own.file ?? "", own })) ??
  filesOf(root, step).map((path) => ({ path, own: settledFile(task, step, path) }));

/** The question that asks for a plan's approval, with the files that its `for_each` steps would work on. */
export function planQuestion(root: string, task: Task, plan: Plan): PlanQuestion {
  const files = plan.steps
    .filter((step) => step.for_each && !finishedStep(task, step.id))
    .map((step) => {
      const open = listFiles(root, task, step).flatMap(({ path, own }) => (own && isFinished(own) ? [] : path));
      return { step: step.id, total: open.length, first: open.slice(0, FILES_SAMPLED) };
    });
  return { kind: "plan", plan, ...(files.length > 0 && { files }) };
}

/** The event that ends the step for one file, with its work not done. */
export function skipped(child: StepState, by: "person" | "model", reason: string): TaskEvent {
  if (child.status === "done")
    throw new UserError(`${child.file} is done already. \`loa undo --step ${child.spec.id}\` takes it back.`);
  const result = { summary: reason, facts: [], files: [], symbols: [], artifacts: [] };
  return { type: "step_ended", step: child.spec.id, status: "skipped", by, result };
}

/** Why the steps for other files may not change this one's. */
export function whyLeftAlone({ status, skippedBy }: StepState): string {
  if (status === "skipped") return skippedBy === "person" ? "the user skipped it" : "its own step skipped it";
  return "it has a step of its own";
}

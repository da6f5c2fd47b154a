/** What a person can do to a task's plan, from any front end. */
import { UserError } from "../base/user-error.ts";
import type { TaskEvent } from "../task/events.ts";
import { globsOf, type Plan, type Step } from "../task/plan.ts";
import { editTowards, type PlanEdit } from "../task/plan-edit.ts";
import { type Conflict, changesOf, describeConflict, mergePlans, type Revision } from "../task/plan-merge.ts";
import { proposedPlan } from "../task/proposal.ts";
import type { Task } from "../task/state.ts";
import { refuseIfDone } from "./actions.ts";
import { begunFiles, filesOf, planQuestion, skipped } from "./for-each.ts";
import { editedPlan } from "./planning.ts";
import type { Project } from "./project.ts";
import type { TaskLog } from "./task-log.ts";

/** The plan that an edit applies to: the one proposed, else the task's own. */
export function planAtHand(task: Task): Plan {
  const plan = proposedPlan(task)?.question.plan ?? task.plan;
  if (plan.steps.length > 0) return plan;
  throw new UserError(`Task ${task.id} has no plan yet. Wait until Loa proposes one; \`loa log\` shows how far it is.`);
}

export function stepIn(plan: Plan, id = ""): Step {
  const step = plan.steps.find((one) => one.id === id);
  if (step) return step;
  throw new UserError(`There is no step "${id}". The steps are: ${plan.steps.map(({ id }) => id).join(", ")}.`);
}

/** The ids that a new step may not have: those of the plan at hand, and of every step that the task has had. */
export const idsInUse = (task: Task): string[] => [...planAtHand(task).steps.map(({ id }) => id), ...task.steps.keys()];

/** Changes the graph, whether or not it is running. What a person writes is approved by that; a proposal stays one. */
export function changePlan(project: Project, log: TaskLog, edit: (plan: Plan) => PlanEdit): void {
  log.decide((task) => [planChange(project, task, edit(planAtHand(task)))]);
}

function planChange({ root }: Project, task: Task, edit: PlanEdit): TaskEvent {
  refuseIfDone(task);
  const proposed = proposedPlan(task);
  const old = planAtHand(task);
  const plan = editedPlan(root, task, old, edit);
  if (!proposed) return { type: "plan_changed", plan, by: "person", approved: true };
  const question = { ...planQuestion(root, task, plan), unedited: proposed.question.unedited ?? old };
  return { type: "asked", id: proposed.id, step: proposed.step, question };
}

/** Refuses a revision of something that has been changed meanwhile. */
export class PlanConflict extends UserError {
  constructor(readonly conflicts: Conflict[]) {
    const lines = conflicts.slice(0, 5).map(describeConflict);
    super(`Nothing is saved: the plan has changed since you opened it.\n${lines.join("\n")}`);
  }
}

/** Whether a person has agreed to overwrite these changes of someone else's. */
export type MayOverwrite = (conflicts: Conflict[]) => boolean;

/** The edit that makes a revision's changes, and no others, in `plan`. It overwrites only where `mayOverwrite`. */
export function editOf(revision: Revision, plan: Plan, mayOverwrite?: MayOverwrite): PlanEdit {
  const { plan: merged, conflicts } = mergePlans(revision, plan, "mine");
  if (conflicts.length > 0 && !mayOverwrite?.(conflicts)) throw new PlanConflict(conflicts);
  return editTowards(plan, merged);
}

/**
 * Saves a plan that a person has edited as a whole. That approves a proposal, unless it has changed since they opened
 * it: then it holds what they have not seen, and still waits.
 */
export function savePlan(project: Project, log: TaskLog, revision: Revision, mayOverwrite?: MayOverwrite): void {
  log.decide((task) => {
    const plan = planAtHand(task);
    const change = planChange(project, task, editOf(revision, plan, mayOverwrite));
    const isSeen = Object.keys(changesOf({ base: revision.base, mine: plan })).length === 0;
    if (change.type !== "asked" || change.question.kind !== "plan" || !isSeen) return [change];
    return [{ type: "answered", id: change.id, answer: { allow: true, plan: change.question.plan, by: "person" } }];
  });
}

/** Leaves files of a `for_each` step out. Until the step has begun, that adds a `!path` for each to its globs. */
export function skipFiles(project: Project, log: TaskLog, id: string | undefined, files: string[]): void {
  log.decide((task) => {
    refuseIfDone(task);
    const step = stepIn(planAtHand(task), id);
    const children = begunFiles(task, step);
    const known = new Set(children?.map(({ file }) => file) ?? filesOf(project.root, step));
    const unknown = files.find((file) => !known.has(file));
    if (unknown !== undefined)
      throw new UserError(`${unknown} is no file of step "${step.id}". \`loa plan files ${step.id}\` lists them.`);
    if (children) {
      const chosen = children.filter(({ file = "", status }) => files.includes(file) && status !== "skipped");
      return chosen.map((child) => skipped(child, "person", "The user left this file out."));
    }
    if (known.isSubsetOf(new Set(files)))
      throw new UserError(`That would leave step "${step.id}" with no file. Remove the step instead.`);
    // A bare name would leave out its namesakes in every folder.
    const for_each = [...globsOf(step), ...files.map((file) => (file.includes("/") ? `!${file}` : `!./${file}`))];
    return [planChange(project, task, { steps: [{ id: step.id, for_each }] })];
  });
}

/** What a person can do to a task, from any front end. Each is an event that the running process, if any, picks up. */

import { UserError } from "../base/user-error.ts";
import { addStandingRule } from "../config/trust.ts";
import type { Answer, TaskEvent } from "../task/events.ts";
import type { Plan, Step } from "../task/plan.ts";
import { editTowards, type PlanEdit } from "../task/plan-edit.ts";
import { statusOf } from "../task/report.ts";
import { type Asked, type Task, unanswered } from "../task/state.ts";
import { editedPlan } from "./planning.ts";
import type { Project } from "./project.ts";
import type { TaskLog } from "./task-log.ts";
import { type Attachment, liveStatus, refuseUnfitAttachments } from "./tasks.ts";
import { refuseIfUndoDropped } from "./upkeep.ts";

/** Tells the model something. It reads it before its next turn, once. */
export function steer(log: TaskLog, text: string): void {
  if (!text.trim()) throw new UserError("The message is empty. Say what Loa should know.");
  log.decide((task) => {
    refuseIfDone(task);
    return [{ type: "steered", text }];
  });
}

/** Steers a task, and gives it files that it may read from then on. */
export function steerWithFiles(project: Project, log: TaskLog, text: string, files: Attachment[]): void {
  refuseUnfitAttachments(project, files);
  const taken = files.find(({ name }) => log.task.artifacts.has(name));
  if (taken) throw new UserError(`This task has a file named ${taken.name} already. Rename yours.`);
  const named = files.length > 0 ? `\n(attached: ${files.map(({ name }) => `artifact:${name}`).join(", ")})` : "";
  // The files are in place before the words are on the record, since another process may read these at once.
  for (const { name, bytes } of files) project.writeArtifact(log.task.id, name, bytes);
  steer(log, (text + named).trim());
  log.record(...files.map(({ name, bytes }) => ({ type: "artifact_saved" as const, name, bytes: bytes.length })));
}

/** `pause` lets the turn in hand end; `stop` cuts it short. Either way the task can be resumed. */
export function halt(project: Project, log: TaskLog, how: "pause" | "stop"): void {
  log.decide((task) => {
    const status = liveStatus(project, task);
    if (status === "running" || status === "queued") return [{ type: "halt_asked", how }];
    if (how === "stop" && ["waiting", "paused", "interrupted"].includes(status))
      return [{ type: "run_ended", status: "stopped", reason: "Stopped." }];
    throw new UserError(`Task ${task.id} is not running: it is ${status.replace("_", " ")}.`);
  });
}

/** Answers what waits. The first answer wins; returns false for a later one. */
export function answer(project: Project, log: TaskLog, id: string, given: Omit<Answer, "by">): boolean {
  let isFirst = false;
  log.decide((task) => {
    const asked = task.asked.get(id);
    if (!asked || asked.answer) return [];
    const { question } = asked;
    const old = question.kind === "plan" ? question.plan : undefined;
    const plan = old && given.plan && editedPlan(project.root, task, old, editTowards(old, given.plan));
    if (given.allow && given.always && question.kind === "command") {
      for (const rule of question.rules) addStandingRule(project.root, rule);
    }
    isFirst = true;
    return [{ type: "answered", id, answer: { ...given, plan, by: "person" } }];
  });
  return isFirst;
}

/** The plan that waits for approval, if one does. */
export const proposedPlan = (task: Task): (Asked & { question: { kind: "plan" } }) | undefined =>
  unanswered(task).find((asked): asked is Asked & { question: { kind: "plan" } } => asked.question.kind === "plan");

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

/** Changes the graph, whether or not it is running. What a person writes is approved by that; a proposal stays one. */
export function changePlan(project: Project, log: TaskLog, edit: PlanEdit | ((plan: Plan) => PlanEdit)): void {
  log.decide((task) => {
    refuseIfDone(task);
    const proposed = proposedPlan(task);
    const old = planAtHand(task);
    const plan = editedPlan(project.root, task, old, typeof edit === "function" ? edit(old) : edit);
    if (proposed) return [{ type: "asked", id: proposed.id, step: proposed.step, question: { kind: "plan", plan } }];
    return [{ type: "plan_changed", plan, by: "person", approved: true }];
  });
}

/** Readies a task for another run: failed and undone steps, or only the one named, start afresh. */
export function retry(project: Project, log: TaskLog, only?: string): void {
  refuseIfUndoDropped(project, log.task.id);
  log.decide((task) => {
    if (liveStatus(project, task) === "running")
      throw new UserError(`Task ${task.id} is running. \`loa stop\` stops it.`);
    const again = [...task.steps.values()].filter((step) => {
      const isEnded =
        step.status === "undone" || (step.status === "failed" && (only !== undefined || task.status === "not_done"));
      return isEnded && (step.kind !== "planning" || task.plan.steps.length === 0);
    });
    const chosen = again.filter(({ spec, parent }) => only === undefined || spec.id === only || parent === only);
    if (only !== undefined && chosen.length === 0) {
      const known = again.slice(0, 10).map(({ spec }) => spec.id);
      throw new UserError(
        `"${only}" is no failed or undone step. ${known.length > 0 ? `These are: ${known.join(", ")}.` : "Run `loa resume` alone."}`,
      );
    }
    // A pause or a stop was meant for a process that has died since.
    const stale: TaskEvent[] = task.halt ? [{ type: "run_ended", status: "stopped" }] : [];
    return chosen.length > 0 ? [...stale, { type: "retried", steps: chosen.map(({ spec }) => spec.id) }] : stale;
  });
}

function refuseIfDone(task: Task): void {
  if (statusOf(task) === "done")
    throw new UserError(`Task ${task.id} is done. Follow it up with: loa run --continue "…"`);
}

/** What a person can do to a task, from any front end. Each is an event that the running process, if any, picks up. */

import { UserError } from "../base/user-error.ts";
import { addStandingRule } from "../config/trust.ts";
import { headline } from "../task/describe.ts";
import type { Answer, TaskEvent } from "../task/events.ts";
import { editTowards } from "../task/plan-edit.ts";
import { statusOf } from "../task/report.ts";
import type { Task } from "../task/state.ts";
import { openQuestion } from "../task/waiting.ts";
import { editedPlan } from "./planning.ts";
import type { Project } from "./project.ts";
import type { TaskLog } from "./task-log.ts";
import { type Attachment, liveStatus, refuseUnfitAttachments } from "./tasks.ts";
import { refuseIfUndoDropped } from "./upkeep.ts";

/** Tells the model something. It reads it before its next turn, once. */
export function steer(log: TaskLog, text: string): void {
  log.decide((task) => [steering(task, text)]);
}

function steering(task: Task, text: string): TaskEvent {
  if (!text.trim()) throw new UserError("The message is empty. Say what Loa should know.");
  refuseIfDone(task);
  return { type: "steered", text };
}

/** Steers a task, and gives it files that it may read from then on. */
export function steerWithFiles(project: Project, log: TaskLog, text: string, files: Attachment[]): void {
  sendWithFiles(project, log, text, files, (words) => steer(log, words));
}

/**
 * A message from a person who did not say what it is for. It answers the question that was `seen` when they began to
 * type, if that is still open. Any other message steers.
 */
export function sendMessage(project: Project, log: TaskLog, text: string, files: Attachment[], seen?: string): void {
  sendWithFiles(project, log, text, files, (words) =>
    log.decide((task) => {
      const event = steering(task, words);
      if (seen === undefined || openQuestion(task)?.id !== seen) return [event];
      return [{ type: "answered", id: seen, answer: { allow: true, text: words, by: "person" } }];
    }),
  );
}

function sendWithFiles(
  project: Project,
  log: TaskLog,
  text: string,
  files: Attachment[],
  send: (words: string) => void,
) {
  refuseUnfitAttachments(project, files);
  const taken = files.find(({ name }) => log.task.artifacts.has(name));
  if (taken) throw new UserError(`This task has a file named ${taken.name} already. Rename yours.`);
  const named = files.length > 0 ? `\n(attached: ${files.map(({ name }) => `artifact:${name}`).join(", ")})` : "";
  // The files are in place before the words are on the record, since another process may read these at once.
  for (const { name, bytes } of files) project.writeArtifact(log.task.id, name, bytes);
  send((text + named).trim());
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

/** Answers what waits. The first answer wins; returns false for a later one, and records a warning that holds it. */
export function answer(project: Project, log: TaskLog, id: string, given: Omit<Answer, "by">): boolean {
  let isFirst = false;
  log.decide((task) => {
    const asked = task.asked.get(id);
    if (!asked || asked.answer || asked.isWithdrawn) return lateAnswer(task, id, given);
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

/** Why a question takes no answer any more. */
export function whyTooLate(task: Task, id: string): string {
  const first = task.asked.get(id)?.answer;
  if (!first) return "That question was withdrawn, since its step has changed or ended.";
  const how = first.text ? `with "${headline(first.text)}"` : `with ${first.allow ? "yes" : "no"}`;
  return `That was answered already, from elsewhere, ${how}.`;
}

/** A front end may have moved on from the question by now, so a late answer is told of, and kept, on the task's record. */
function lateAnswer(task: Task, id: string, { allow, text, plan }: Omit<Answer, "by">): TaskEvent[] {
  const first = task.asked.get(id)?.answer;
  if (first?.allow === allow && first.text === text && !plan) return [];
  const own = text ? `"${text}"` : plan ? "your edit of the plan" : allow ? "yes" : "no";
  return [{ type: "warned", text: `${whyTooLate(task, id)} Loa has not used your answer: ${own}` }];
}

/** Readies a task for another run: failed and undone steps, or only the one named, start afresh. */
export function retry(project: Project, log: TaskLog, only?: string): void {
  refuseIfUndoDropped(project, log.task.id);
  log.decide((task) => {
    if (liveStatus(project, task) === "running")
      throw new UserError(`Task ${task.id} is running. \`loa stop\` stops it.`);
    const again = [...task.steps.values()].filter((step) => {
      if (step.status === "skipped") return step.spec.id === only;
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

export function refuseIfDone(task: Task): void {
  if (statusOf(task) === "done")
    throw new UserError(`Task ${task.id} is done. Follow it up with: loa run --continue "…"`);
}

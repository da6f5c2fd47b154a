/** What a person does to a task. The rules are the engine's; the server adds only who runs it. */
import { link } from "../../../views/links.ts";
import { UserError } from "../../config/user-error.ts";
import * as engine from "../../engine/actions.ts";
import { steerWithFiles } from "../../engine/attach.ts";
import type { TaskLog } from "../../engine/task-log.ts";
import { createTask } from "../../engine/tasks.ts";
import { redo, undo } from "../../engine/undo.ts";
import { someOf } from "../../task/describe.ts";
import { type Answer, MODES } from "../../task/events.ts";
import type { Desk } from "../desk.ts";
import { pathsIn, type Query } from "../query.ts";
import type { Action } from "./form.ts";

export const logOf = (desk: Desk, query: Query): TaskLog => desk.log(query.task ?? "");

export const start: Action = async (desk, { follows }, form) => {
  const attachments = await form.files();
  desk.readyToRun();
  const log = createTask(desk.project, {
    request: form.text("text"),
    mode: MODES.find((mode) => mode === form.text("mode")),
    checks: form.lines("checks"),
    readOnly: form.has("read_only"),
    attachments,
    follows,
  });
  desk.runner.add(log);
  return link("./", { task: log.task.id });
};

export const steer: Action = async (desk, query, form) => {
  steerWithFiles(desk.project, logOf(desk, query), form.text("text"), await form.files());
};

export const halt: Action = (desk, query) => {
  const log = logOf(desk, query);
  if (desk.statusOf(log.task) === "queued" && desk.runner.find(log.task.id)) desk.runner.stop(log);
  else engine.halt(desk.project, log, query.how === "pause" ? "pause" : "stop");
};

export const stopJob: Action = (desk, query) => {
  const { job = "" } = query;
  logOf(desk, query).decide(({ jobs }) =>
    jobs.get(job)?.status === "running" ? [{ type: "job_stop_asked", job }] : [],
  );
};

export const resume: Action = (desk, query) => {
  desk.readyToRun();
  const log = logOf(desk, query);
  if (!desk.runner.find(log.task.id)) engine.retry(desk.project, log, query.step);
  desk.runner.add(log);
  return link("./", { task: log.task.id });
};

export const answer: Action = (desk, query, form) => {
  const { choice = "" } = query;
  if (!["yes", "always", "no", "decide"].includes(choice)) throw new UserError("That is no answer. Reload the page.");
  const text = (choice !== "decide" && form.text("text")) || undefined;
  giveAnswer(desk, logOf(desk, query), query.id ?? "", { allow: choice !== "no", always: choice === "always", text });
};

/** A task whose process left while it waited goes on here. One that a person halted stays as it is. */
export function giveAnswer(desk: Desk, log: TaskLog, id: string, given: Omit<Answer, "by">): void {
  const isLeft = ["waiting", "interrupted"].includes(desk.statusOf(log.task));
  if (isLeft) desk.readyToRun();
  if (!engine.answer(desk.project, log, id, given)) throw new UserError("That was answered already, from elsewhere.");
  if (isLeft) desk.runner.add(log);
}

const reverting =
  (revert: typeof undo): Action =>
  async (desk, query) => {
    const log = logOf(desk, query);
    const { conflicts, skipped } = await revert(desk.project, log, query.step, pathsIn(query.keep));
    if (conflicts.length > 0) {
      throw new UserError(`${someOf(conflicts, 5)} changed meanwhile, and stayed as it is. Look at the preview again.`);
    }
    await desk.checkFrames();
    if (skipped.length > 0) {
      throw new UserError(`Done, but not for ${someOf(skipped, 5)}: not permitted, or changed at the last moment.`);
    }
    return link("report", { task: log.task.id });
  };

export const undoTask = reverting(undo);
export const redoTask = reverting(redo);

export const verify: Action = async (desk, query) => {
  await desk.verifier.verify(desk.project.journal, logOf(desk, query).task);
};

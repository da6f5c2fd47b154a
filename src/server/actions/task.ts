/** What a person does to a task. The rules are the engine's; the server adds only who runs it. */
import { link } from "../../../views/links.ts";
import { UserError } from "../../base/user-error.ts";
import * as engine from "../../engine/actions.ts";
import { steerWithFiles } from "../../engine/actions.ts";
import { redo, undo } from "../../engine/changes/undo.ts";
import type { TaskLog } from "../../engine/task-log.ts";
import { createTask } from "../../engine/tasks.ts";
import { someOf } from "../../task/describe.ts";
import { type Answer, MODES } from "../../task/events.ts";
import { pathsIn, type Query } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import type { Action } from "./form.ts";

export const logOf = (serverState: ServerState, query: Query): TaskLog => serverState.log(query.task ?? "");

export const start: Action = async (serverState, { follows }, form) => {
  const attachments = await form.files();
  serverState.readyToRun();
  const log = createTask(serverState.project, {
    request: form.text("text"),
    mode: MODES.find((mode) => mode === form.text("mode")),
    checks: form.lines("checks"),
    readOnly: form.has("read_only"),
    attachments,
    follows,
  });
  serverState.runner.add(log);
  return link("./", { task: log.task.id });
};

export const steer: Action = async (serverState, query, form) => {
  steerWithFiles(serverState.project, logOf(serverState, query), form.text("text"), await form.files());
};

export const halt: Action = (serverState, query) => {
  const log = logOf(serverState, query);
  if (serverState.statusOf(log.task) === "queued" && serverState.runner.find(log.task.id)) serverState.runner.stop(log);
  else engine.halt(serverState.project, log, query.how === "pause" ? "pause" : "stop");
};

export const stopJob: Action = (serverState, query) => {
  const { job = "" } = query;
  logOf(serverState, query).decide(({ jobs }) =>
    jobs.get(job)?.status === "running" ? [{ type: "job_stop_asked", job }] : [],
  );
};

export const resume: Action = (serverState, query) => {
  serverState.readyToRun();
  const log = logOf(serverState, query);
  if (!serverState.runner.find(log.task.id)) engine.retry(serverState.project, log, query.step);
  serverState.runner.add(log);
  return link("./", { task: log.task.id });
};

export const answer: Action = (serverState, query, form) => {
  const { choice = "" } = query;
  if (!["yes", "always", "no", "decide"].includes(choice)) throw new UserError("That is no answer. Reload the page.");
  const text = (choice !== "decide" && form.text("text")) || undefined;
  giveAnswer(serverState, logOf(serverState, query), query.id ?? "", {
    allow: choice !== "no",
    always: choice === "always",
    text,
  });
};

/** A task whose process left while it waited goes on here. One that a person halted stays as it is. */
export function giveAnswer(serverState: ServerState, log: TaskLog, id: string, given: Omit<Answer, "by">): void {
  const isLeft = ["waiting", "interrupted"].includes(serverState.statusOf(log.task));
  if (isLeft) serverState.readyToRun();
  if (!engine.answer(serverState.project, log, id, given))
    throw new UserError("That was answered already, from elsewhere.");
  if (isLeft) serverState.runner.add(log);
}

const reverting =
  (revert: typeof undo): Action =>
  async (serverState, query) => {
    const log = logOf(serverState, query);
    const { conflicts, skipped } = await revert(serverState.project, log, query.step, pathsIn(query.keep));
    if (conflicts.length > 0) {
      throw new UserError(`${someOf(conflicts, 5)} changed meanwhile, and stayed as it is. Look at the preview again.`);
    }
    await serverState.checkFrames();
    if (skipped.length > 0) {
      throw new UserError(`Done, but not for ${someOf(skipped, 5)}: not permitted, or changed at the last moment.`);
    }
    return link("report", { task: log.task.id });
  };

export const undoTask = reverting(undo);
export const redoTask = reverting(redo);

export const verify: Action = async (serverState, query) => {
  await serverState.verifier.verify(serverState.project.journal, logOf(serverState, query).task);
};

/** What a person does to a task. The rules are the engine's; the server adds only who runs it. */
import { link } from "../../views/links.ts";
import { UserError } from "../base/user-error.ts";
import { answer, halt, retry, sendMessage, steer, whyTooLate } from "../engine/actions.ts";
import { type Preview, redo, undo } from "../engine/changes/undo.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { createTask } from "../engine/tasks.ts";
import { someOf } from "../task/describe.ts";
import { type Answer, MODES } from "../task/events.ts";
import { statusOf } from "../task/report.ts";
import { openQuestion } from "../task/waiting.ts";
import type { Actions, Form } from "./form.ts";
import { pathsIn, type UrlQuery } from "./query.ts";
import type { ServerState } from "./server-state.ts";
import { unblocking } from "./unblock.ts";

function giveAnswer(serverState: ServerState, log: TaskLog, id: string, given: Omit<Answer, "by">): void {
  unblocking(serverState, log, () => {
    if (!answer(serverState.project, log, id, given)) throw new UserError(whyTooLate(log.task, id));
  });
}

/** Brings the page up to date with an undo or a redo, and throws if it was not carried out whole. */
export async function afterRevert(serverState: ServerState, { conflicts, skipped }: Preview): Promise<void> {
  if (conflicts.length > 0) {
    throw new UserError(`${someOf(conflicts, 5)} changed meanwhile, and stayed as it is. Look at the preview again.`);
  }
  await serverState.checkFrames();
  if (skipped.length > 0) {
    throw new UserError(`Done, but not for ${someOf(skipped, 5)}: not permitted, or changed at the last moment.`);
  }
}

async function revert(undoOrRedo: typeof undo, serverState: ServerState, query: UrlQuery): Promise<string> {
  const log = serverState.log(query.task);
  await afterRevert(serverState, await undoOrRedo(serverState.project, log, query.step, pathsIn(query.keep)));
  return link("report", { task: log.task.id });
}

async function start(serverState: ServerState, follows: string | undefined, form: Form): Promise<string> {
  const attachments = await form.files();
  serverState.readyToRun();
  const log = createTask(serverState.project, {
    request: form.text("text"),
    mode: MODES.find((mode) => mode === form.text("mode")),
    checks: form.lines("checks"),
    // Only a form that showed the options can lift a session's read-only.
    readOnly: form.has("read_only") || (form.has("mode") ? false : undefined),
    attended: true,
    attachments,
    follows,
  });
  serverState.queue.add(log);
  return link("./", { task: log.task.id });
}

export const TASK_ACTIONS: Actions = {
  start: (serverState, { follows }, form) => start(serverState, follows, form),

  async steer(serverState, query, form) {
    const files = await form.files();
    const log = serverState.log(query.task);
    // The task has ended while the message was on its way, so it is a follow-up.
    if (statusOf(log.task) === "done") return start(serverState, log.task.id, form);
    const seen = form.has("was:text") ? form.text("was:text") : openQuestion(log.task)?.id;
    unblocking(serverState, log, () => sendMessage(serverState.project, log, form.text("text"), files, seen));
    return undefined;
  },

  halt(serverState, query) {
    const log = serverState.log(query.task);
    if (serverState.statusOf(log.task) === "queued" && serverState.queue.find(log.task.id)) serverState.queue.stop(log);
    else halt(serverState.project, log, query.how === "pause" ? "pause" : "stop");
  },

  "stop-job"(serverState, query) {
    const { job = "" } = query;
    serverState
      .log(query.task)
      .decide(({ jobs }) => (jobs.get(job)?.status === "running" ? [{ type: "job_stop_asked", job }] : []));
  },

  resume(serverState, query, form) {
    serverState.readyToRun();
    const log = serverState.log(query.task);
    if (!serverState.queue.find(log.task.id)) retry(serverState.project, log, query.step);
    if (form.text("hint")) steer(log, form.text("hint"));
    serverState.queue.add(log);
    return link("./", { task: log.task.id });
  },

  answer(serverState, query, form) {
    const { choice = "" } = query;
    if (!["yes", "always", "no", "decide"].includes(choice)) throw new UserError("That is no answer. Reload the page.");
    const text = (choice !== "decide" && form.text("text")) || undefined;
    giveAnswer(serverState, serverState.log(query.task), query.id ?? "", {
      allow: choice !== "no",
      always: choice === "always",
      text,
    });
  },

  async verify(serverState, query) {
    await serverState.verifier.verify(serverState.project.journal, serverState.log(query.task).task);
  },

  undo: (serverState, query) => revert(undo, serverState, query),
  redo: (serverState, query) => revert(redo, serverState, query),
};

import type { Shown } from "../../../views/task/shown.ts";
import { shownChanges } from "../../engine/changes/own-changes.ts";
import type { Project } from "../../engine/project.ts";
import type { LiveStatus } from "../../engine/tasks.ts";
import type { TaskEvent } from "../../task/events.ts";
import { type Task, unanswered } from "../../task/state.ts";
import { linesOf } from "./changes.ts";

/** A task that has a question waits for a person, whatever else goes on in it. */
export const stateOf = (task: Task, status: LiveStatus): LiveStatus =>
  status === "running" && unanswered(task).length > 0 ? "waiting" : status;

/** A task as it stands, with nothing of the server's own added. */
export function shownOf(project: Project, task: Task, status: LiveStatus): Shown {
  const changes = shownChanges(project.checkpoints, task.changeSets);
  const isLive = status === "running" || status === "queued";
  const ended = project.journal.ofType<TaskEvent>("run_ended", task.id).findLast(({ seq }) => seq <= task.seq);
  return {
    task,
    state: stateOf(task, status),
    isLive,
    frozen: project.readonly,
    files: changes.length,
    lines: linesOf(project, changes),
    doing: [],
    now: status === "running" ? Date.now() : (task.status !== "running" && ended?.time) || task.updatedAt,
  };
}

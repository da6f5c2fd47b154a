/** Finding the project and the task that a command is about. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../base/user-error.ts";
import { claimStore } from "../config/trust.ts";
import { Project } from "../engine/project.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { listTasks, liveStatus, NO_TASKS, openTask } from "../engine/tasks.ts";
import { foldersAbove } from "../files/paths.ts";
import type { Invocation } from "./command.ts";

export type ProjectLocation = Pick<Invocation, "root" | "settings">;

/** A project that has tasks, to read. */
export function projectToShow({ root, settings }: ProjectLocation): Project {
  const project = Project.view(root, settings);
  if (project) return project;
  throw new UserError(noTasksIn(root));
}

export function noTasksIn(root: string): string {
  const above = foldersAbove(root).findLast((folder) => folder && existsSync(join(folder, ".loa", "journal.db")));
  return above
    ? `There are no tasks in this folder, but there are in ${above}. Go there, or add: -C ${above}`
    : NO_TASKS;
}

/** A project that has tasks, to act on. Its `.loa/` must be trusted. */
export function projectToChange(location: ProjectLocation): Project {
  const project = projectToShow(location);
  if (project.readonly) claimStore(location.root);
  return project;
}

export const TASK_FLAG = {
  task: { value: "TASK", description: "The task, if not the running or the latest one" },
} as const;

/** The task that a person means from another terminal: the one named, else the one that runs, else the latest. */
export const taskAtHand = (project: Project, id: string | undefined): TaskLog =>
  openTask(project, id ?? listTasks(project).find(({ status }) => status === "running")?.id);

/** Says what follows a person's action: a running task picks it up, and any other must be resumed. */
export const whatFollows = (project: Project, { task }: TaskLog): string =>
  liveStatus(project, task) === "running" ? `Task ${task.id} has it.` : `Run \`loa resume ${task.id}\` to go on.`;

/** How to call Loa on another folder, ready to paste. */
export const loaIn = ({ path }: { path: string }): string =>
  `loa -C ${/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`}`;

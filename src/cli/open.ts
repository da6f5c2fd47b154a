/** Finding the project and the task that a command is about. */
import { advise } from "../base/advice.ts";
import { UserError } from "../base/user-error.ts";
import { claimStore } from "../config/trust.ts";
import { Project } from "../engine/project.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { listTasks, liveStatus, NO_TASKS, openTask } from "../engine/tasks.ts";
import type { Invocation } from "./command.ts";
import { projectAbove } from "./project-above.ts";

export type ProjectLocation = Pick<Invocation, "root" | "settings">;

/** A project that has tasks, to read. */
export function projectToShow({ root, settings }: ProjectLocation): Project {
  const project = Project.view(root, settings);
  if (project) return project;
  throw new UserError(noTasksIn(root));
}

export function noTasksIn(root: string): string {
  const above = projectAbove(root);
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
  liveStatus(project, task) === "running" ? `Task ${task.id} has it.` : `Run ${advise(`resume ${task.id}`)} to go on.`;

/** How to call Loa on another folder, ready to paste. */
export const loaIn = ({ path }: { path: string }): string => `loa -C ${shellWord(path)}`;

/** A text as one word of a shell command. */
export const shellWord = (text: string): string =>
  /^[\p{L}\p{N}_./-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

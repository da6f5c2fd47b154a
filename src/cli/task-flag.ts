import type { Project } from "../engine/project.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { listTasks, liveStatus, openTask } from "../engine/tasks.ts";

export const TASK_FLAG = {
  task: { value: "TASK", description: "The task, if not the running or the latest one" },
} as const;

/** The task that a person means from another terminal: the one named, else the one that runs, else the latest. */
export const taskAtHand = (project: Project, id: string | undefined): TaskLog =>
  openTask(project, id ?? listTasks(project).find(({ status }) => status === "running")?.id);

/** Says what follows a person's action: a running task picks it up, and any other must be resumed. */
export const whatFollows = (project: Project, { task }: TaskLog): string =>
  liveStatus(project, task) === "running" ? `Task ${task.id} has it.` : `Run \`loa resume ${task.id}\` to go on.`;

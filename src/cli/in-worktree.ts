/** Running a task in a worktree of its own. */
import type { Settings } from "../config/keys.ts";
import { Project } from "../engine/project.ts";
import type { TaskLog } from "../engine/task-log.ts";
import { createTask, type NewTask } from "../engine/tasks.ts";
import { addWorktree } from "../git/add-worktree.ts";
import type { Worktree } from "../git/worktrees.ts";
import type { Endpoint } from "../model/endpoint.ts";
import { warnOf } from "./doubts.ts";
import { type DriveOptions, drive } from "./drive.ts";
import { loaIn } from "./open.ts";
import { print, printJson, warn } from "./terminal/output.ts";

export async function runInWorktree(
  root: string,
  settings: Settings,
  given: NewTask,
  endpoint: Endpoint,
  options: DriveOptions,
): Promise<number> {
  const { uncommitted, remove, ...worktree } = addWorktree(root, settings, given.request);
  using project = Project.open(worktree.path, settings);
  let log: TaskLog;
  try {
    log = createTask(project, given);
  } catch (error) {
    remove();
    throw error;
  }
  warn(`Working on the branch ${worktree.branch}. Reach this task with: ${loaIn(worktree)} COMMAND`);
  warnOf("The branch starts from the last commit, without your changes to", uncommitted);
  if (options.json) printJson({ type: "worktree", ...worktree, task: log.task.id });
  const status = await drive(project, log, endpoint, options);
  if (!options.json) print(wayBack(worktree));
  return status;
}

const wayBack = (worktree: Worktree): string => `
The task's files and its record are in a worktree, so every command for it takes the same -C:
  ${loaIn(worktree)} diff
  ${loaIn(worktree)} commit
  git merge ${worktree.branch}`;

import { Project } from "../../engine/project.ts";
import { listTasks, type TaskRow } from "../../engine/tasks.ts";
import { worktreesOf } from "../../git/worktrees.ts";
import { headline, localTime } from "../../task/describe.ts";
import { defineCommand } from "../command.ts";
import { loaIn, noTasksIn } from "../open.ts";
import { print, printJson } from "../terminal/output.ts";

export const tasksCommand = defineCommand({
  usage: "tasks",
  flags: { json: { description: "Print them as JSON" } },
  help: "Examples:\n  loa tasks\n  loa tasks --json | jq -r '.tasks[0].status'",
  run({ root, settings, flags }) {
    const tasksIn = (folder: string) => {
      using project = Project.view(folder, settings);
      return project ? listTasks(project) : [];
    };
    const tasks = tasksIn(root);
    const worktrees = worktreesOf(root).map((worktree) => ({ ...worktree, tasks: tasksIn(worktree.path) }));
    if (flags.json) return printJson({ tasks, ...(worktrees.length > 0 && { worktrees }) });
    const elsewhere = worktrees.map((each) => `On ${each.branch}, with ${loaIn(each)}\n${rowsOf(each.tasks)}`);
    return print([rowsOf(tasks), ...elsewhere].filter(Boolean).join("\n\n") || noTasksIn(root));
  },
});

function rowsOf(tasks: TaskRow[]): string {
  const rows = tasks.map(({ id, status, startedAt, request, session, isAnswer }) => {
    const shown = isAnswer ? "answered" : status.replace("_", " ");
    const follows = session === id ? "" : `(session ${session}) `;
    return `${id.padStart(4)}  ${shown.padEnd(11)}  ${localTime(startedAt).slice(0, 16)}  ${follows}${headline(request, 70)}`;
  });
  return rows.join("\n");
}

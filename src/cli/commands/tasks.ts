import { Project } from "../../engine/project.ts";
import { listTasks } from "../../engine/tasks.ts";
import { headline, localTime } from "../../task/describe.ts";
import { defineCommand } from "../command.ts";
import { noTasksIn } from "../open.ts";
import { print, printJson } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "tasks",
  maxArgs: 0,
  flags: { json: { description: "Print them as JSON" } },
  run({ root, settings, flags }) {
    using project = Project.view(root, settings);
    const tasks = project ? listTasks(project) : [];
    if (flags.json) return printJson({ tasks });
    const rows = tasks.map(({ id, status, startedAt, request, session }) => {
      const follows = session === id ? "" : `(session ${session}) `;
      return `${id.padStart(4)}  ${status.replace("_", " ").padEnd(11)}  ${localTime(startedAt).slice(0, 16)}  ${follows}${headline(request, 70)}`;
    });
    return print(rows.join("\n") || noTasksIn(root));
  },
});

import { verify } from "../../engine/replay.ts";
import { findTask } from "../../engine/tasks.ts";
import { count } from "../../task/describe.ts";
import type { TaskEvent } from "../../task/events.ts";
import { fold } from "../../task/fold.ts";
import { newTask } from "../../task/state.ts";
import { defineCommand, EXIT } from "../command.ts";
import { projectToShow } from "../open.ts";
import { eventLines } from "../terminal/event-line.ts";
import { painter, write } from "../terminal/output.ts";
import { showReport } from "../terminal/report.ts";

export const command = defineCommand({
  usage: "replay [TASK]",
  maxArgs: 1,
  flags: {},
  help: `It asks no model and changes nothing. The exit status is 1 if a record was changed or is missing.

Examples:
  loa replay
  loa replay 7 | less`,
  run(invocation) {
    using project = projectToShow(invocation);
    const task = newTask(findTask(project, invocation.args[0]));
    const paint = painter(1);
    const { events, requests, head, faults } = verify(project.journal, task.id);
    if (faults.length > 0) {
      const more = faults.length > 20 ? [`and ${faults.length - 20} more`] : [];
      write(
        1,
        `${paint("red", [`The record of task ${task.id} cannot be trusted.`, ...faults.slice(0, 20), ...more].join("\n"))}\n`,
      );
      return EXIT.notDone;
    }
    const lineOf = eventLines(paint);
    for (const event of project.journal.read<TaskEvent>(task.id)) write(1, fold(task, event) && lineOf(event));
    const verified = `Verified: ${count(events, "event")}, and ${count(requests, "request")} rebuilt as sent. The chain ends in ${head}.`;
    write(1, `\n${showReport(project, task, paint)}\n\n${paint("green", verified)}\n`);
    return undefined;
  },
});

import { verify } from "../../engine/record/replay.ts";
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

const FAULTS_LISTED = 20;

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
      const more = faults.length > FAULTS_LISTED ? [`and ${faults.length - FAULTS_LISTED} more`] : [];
      const lines = [`The record of task ${task.id} cannot be trusted.`, ...faults.slice(0, FAULTS_LISTED), ...more];
      write(1, `${paint("red", lines.join("\n"))}\n`);
      return EXIT.notDone;
    }
    const lineOf = eventLines(paint);
    for (const event of project.journal.read<TaskEvent>(task.id)) {
      fold(task, event);
      write(1, lineOf(event));
    }
    const verified = `Verified: ${count(events, "event")}, and ${count(requests, "request")} rebuilt as sent. The chain ends in ${head}.`;
    write(1, `\n${showReport(project, task, paint)}\n\n${paint("green", verified)}\n`);
  },
});

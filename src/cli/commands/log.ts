/** The commands that show a task's record, event by event. */
import { UserError } from "../../base/user-error.ts";
import { bodyOf, bytesOf, textOf } from "../../context/blocks.ts";
import type { Project } from "../../engine/project.ts";
import { caveatsOf } from "../../engine/record/caveats.ts";
import { blocksOf, describeFaults, faultsIn, verify } from "../../engine/record/replay.ts";
import { findTask, liveStatus } from "../../engine/tasks.ts";
import { count, describeEvent, describeRequest, isFailure, localTime, stepOf } from "../../task/describe.ts";
import type { RequestSent, TaskEntry, TaskEvent } from "../../task/events.ts";
import { fold } from "../../task/fold.ts";
import { Task } from "../../task/state.ts";
import { defineCommand, EXIT } from "../command.ts";
import { projectToShow } from "../open.ts";
import { type Paint, painter, printJson, warn, write } from "../terminal/output.ts";
import { showReport } from "../terminal/report.ts";

const FAULTS_LISTED = 20;

export const logCommand = defineCommand({
  usage: "log [TASK]",
  args: { most: 1, isTask: true },
  flags: {
    context: { value: "N", isNumber: true, description: "Show the task's Nth request, layer by layer" },
    json: { description: "Print the events, or the request's body, as JSON" },
  },
  help: `Examples:
  loa log
  loa log 7 --context 2
  loa log --json | jq -r .type`,
  run(invocation) {
    const { args, flags } = invocation;
    using project = projectToShow(invocation);
    const task = findTask(project, args[0]);
    if (flags.context) return showRequest(project, task, flags.context, flags.json);
    const lineOf = eventLines(painter(1));
    for (const event of project.journal.read<TaskEvent>(task)) flags.json ? printJson(event) : write(1, lineOf(event));
    describeFaults(faultsIn(project.journal, task)).forEach(warn);
  },
});

function showRequest({ journal }: Project, task: string, number: number, json = false): undefined {
  const requests = journal.ofType<RequestSent>("request", task);
  const request = requests[number - 1];
  if (!request)
    throw new UserError(`Task ${task} made ${count(requests.length, "request")}, so there is no number ${number}.`);
  const blocks = blocksOf(journal, task, request.seq);
  if (json) return printJson(bodyOf(blocks, request.params));

  const paint = painter(1);
  const reply = journal
    .ofType<TaskEvent & { type: "reply" }>("reply", task)
    .find((reply) => reply.request === request.seq);
  const total = reply?.reply.usage.prompt ?? request.bytes / 4;
  const size = (bytes: number) => `about ${count(Math.round((total * bytes) / request.bytes), "token")}`;
  const title = `Request ${number} of ${requests.length} to ${request.params.model} (${request.role}): ${size(request.bytes)} of ${request.window}`;
  write(1, `${paint("bold", title)}\n`);
  for (const [layer, own] of Map.groupBy(blocks, ({ layer }) => layer)) {
    write(1, `\n${paint("bold", `══ ${layer}: ${size(bytesOf(own))}`)}\n`);
    for (const block of own) {
      const reason = block.reason ? ` (${block.reason})` : "";
      write(1, `${paint("blue", `── ${block.title}${reason}`)}\n${paint("plain", textOf(block))}\n`);
    }
  }
}

export const replayCommand = defineCommand({
  usage: "replay [TASK]",
  args: { most: 1, isTask: true },
  help: `It asks no model and changes nothing. The exit status is 1 if a record was changed or is missing.

Examples:
  loa replay
  loa replay 7 | less`,
  run(invocation) {
    using project = projectToShow(invocation);
    const task = new Task(findTask(project, invocation.args[0]));
    const paint = painter(1);
    const { events, requests, head, faults, isWhole } = verify(project.journal, task.id);
    if (!isWhole) {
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
    const caveats = caveatsOf(project, task, liveStatus(project, task)).map((text) => paint("plain", text));
    const [altered] = describeFaults(faults);
    const ending = altered ? paint("red", altered) : paint("green", verified);
    write(1, `\n${[showReport(project, task, paint), ...caveats, ending].join("\n\n")}\n`);
    return altered ? EXIT.notDone : EXIT.done;
  },
});

/** Returns a function that gives each event its line. Requests are numbered as `loa log --context` takes them. */
function eventLines(paint: Paint): (event: TaskEntry) => string {
  let requests = 0;
  return (event) => {
    const step = stepOf(event);
    const text = event.type === "request" ? describeRequest(event, ++requests) : describeEvent(event);
    const place = `${String(event.seq).padStart(5)}  ${localTime(event.time).slice(11)}  ${step === undefined ? "" : `${step}  `}`;
    return `${paint("dim", place)}${paint(isFailure(event) ? "red" : "plain", text)}\n`;
  };
}

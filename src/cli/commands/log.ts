import { UserError } from "../../base/user-error.ts";
import { bodyOf, bytesOf, textOf } from "../../context/blocks.ts";
import type { Project } from "../../engine/project.ts";
import { blocksOf } from "../../engine/record/replay.ts";
import { findTask } from "../../engine/tasks.ts";
import { count } from "../../task/describe.ts";
import type { RequestSent, TaskEvent } from "../../task/events.ts";
import { defineCommand, wholeNumber } from "../command.ts";
import { projectToShow } from "../open.ts";
import { eventLines } from "../terminal/event-line.ts";
import { painter, printJson, write } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "log [TASK]",
  maxArgs: 1,
  flags: {
    context: { value: "N", description: "Show the task's Nth request, layer by layer" },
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
    const number = wholeNumber("context", flags.context);
    if (number) return showRequest(project, task, number, flags.json);
    const lineOf = eventLines(painter(1));
    for (const event of project.journal.read<TaskEvent>(task)) flags.json ? printJson(event) : write(1, lineOf(event));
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

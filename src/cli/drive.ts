/** Runs a task from the command line, for a person or for a program, and turns its ending into an exit status. */
import type { Project } from "../engine/project.ts";
import type { FrontEnd } from "../engine/run-context.ts";
import { runTask } from "../engine/run-task.ts";
import type { TaskLog } from "../engine/task-log.ts";
import type { Endpoint } from "../model/endpoint.ts";
import { resultOf, statusOf } from "../task/report.ts";
import type { Task } from "../task/state.ts";
import { EXIT, STOP_SIGNALS } from "./command.ts";
import { offerRules } from "./rule-offers.ts";
import { painter, printJson, write } from "./terminal/output.ts";

export const DRIVE_FLAGS = {
  yes: { short: "y", description: "Approve plans and commands, and never wait" },
  json: { description: "Print one event a line, and the result last" },
} as const;

export interface DriveOptions {
  yes?: boolean;
  json?: boolean;
}

export async function drive(project: Project, log: TaskLog, endpoint: Endpoint, { yes = false, json }: DriveOptions) {
  const stop = new AbortController();
  // A second Ctrl-C leaves at once. The journal is as safe then as after a crash.
  const onSignal = () => (stop.signal.aborted ? process.exit(EXIT.notDone) : stop.abort());
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  try {
    using frontEnd = json
      ? jsonFrontEnd(project, log, yes)
      : (await import("./terminal/front-end.ts")).terminalFrontEnd(project, log, yes);
    await runTask(project, log, endpoint, { ...frontEnd, signal: stop.signal, gradesAnswers: true });
  } catch (error) {
    if (json) printJson(resultOf(log.task));
    throw error;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
  }
  const exit = await report(project, log.task, json);
  if (!json) await offerRules(project, log.task, !yes);
  return exit;
}

export async function report(project: Project, task: Task, json = false): Promise<number> {
  if (json) printJson(resultOf(task));
  else write(1, `\n${(await import("./terminal/report.ts")).showReport(project, task, painter(1))}\n`);
  const status = statusOf(task);
  return status === "done" ? EXIT.done : status === "waiting" || status === "paused" ? EXIT.waiting : EXIT.notDone;
}

function jsonFrontEnd({ journal }: Project, log: TaskLog, yes: boolean): FrontEnd & Disposable {
  const task = log.task.id;
  const printEvent = (event: object) => printJson({ ...event, task });
  if (log.task.status === "queued") for (const event of journal.read<object>(task)) printEvent(event);
  log.listeners.add(printEvent);
  return {
    person: yes ? "yes" : "absent",
    onProgress: ({ kind, ...rest }, step) => kind === "retry" && printEvent({ type: "retry", step, ...rest }),
    onQueued: (holder) => printEvent({ type: "queued", holder }),
    [Symbol.dispose]: () => log.listeners.clear(),
  };
}

/** Runs the user's `notify` command when a task ends or waits. */
import { isatty } from "node:tty";
import { messageOf } from "../base/user-error.ts";
import { childEnvironment } from "../config/secrets.ts";
import { describeQuestion, headline } from "../task/describe.ts";
import type { TaskEntry } from "../task/events.ts";
import { summaryOf } from "../task/report.ts";
import { unanswered } from "../task/state.ts";
import type { Run } from "./run.ts";

const LIMIT_SECONDS = 10;
const MESSAGE_CHARS = 500;

/** Follows a run. The work never waits for the command; disposing does, so that the process outlives it. */
export function notifyOf(run: Run, command: string): AsyncDisposable {
  const { log, task, frontEnd } = run;
  const sent: Promise<void>[] = [];
  const told = new Set<string>();
  const send = (status: string, message: string) =>
    sent.push(
      notify(run, command, status, message).catch((error) =>
        log.record({ type: "warned", text: `The notify command failed: ${messageOf(error)}.` }),
      ),
    );

  function onEvent(event: TaskEntry): void {
    const waits =
      event.type === "asked" ? frontEnd.person === "present" : "status" in event && event.status === "waiting";
    if (waits) {
      const asked = unanswered(task).find(({ id }) => !told.has(id));
      if (!asked) return;
      told.add(asked.id);
      send("waiting", describeQuestion(asked.question));
    } else if (event.type === "run_ended") send(event.status, event.reason ?? summaryOf(task));
  }
  log.listeners.add(onEvent);
  return {
    async [Symbol.asyncDispose]() {
      log.listeners.delete(onEvent);
      await Promise.allSettled(sent);
    },
  };
}

/** The details come from the model and the repository, so they travel as variables, which no shell parses. */
async function notify({ project, task, mask }: Run, command: string, status: string, message: string): Promise<void> {
  const line = (text: string) => headline(mask(text).replace(/\p{Cc}+/gu, " "), MESSAGE_CHARS);
  const details = {
    LOA_TASK: task.id,
    LOA_STATUS: status,
    LOA_MESSAGE: line(message),
    LOA_REQUEST: line(task.request),
    LOA_PROJECT: project.root,
  };
  const shell = Bun.spawn([Bun.which("bash") ?? "/bin/sh", "-c", "--", command], {
    cwd: project.root,
    env: { ...childEnvironment(), ...details },
    detached: true,
    // A terminal can ring its bell. A pipe would be held open by whatever the command leaves running.
    stdio: ["ignore", "ignore", isatty(2) ? "inherit" : "ignore"],
  });
  const timer = setTimeout(() => process.kill(-shell.pid, "SIGKILL"), LIMIT_SECONDS * 1000);
  const exit = await shell.exited.finally(() => clearTimeout(timer));
  if (shell.signalCode === "SIGKILL") throw new Error(`it was ended after ${LIMIT_SECONDS} s`);
  if (exit !== 0) throw new Error(`its exit status was ${exit}`);
}

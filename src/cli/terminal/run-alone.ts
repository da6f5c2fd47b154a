/** The terminal of `loa run` and `loa resume`, which lasts for one run. */
import { steer } from "../../engine/actions.ts";
import type { Project } from "../../engine/project.ts";
import type { Task } from "../../task/state.ts";
import { runInTerminal, type TerminalRun } from "./front-end.ts";
import { renderMarkdown } from "./markdown.ts";
import { harmless, isTerminal, painter, widthOf, write } from "./output.ts";
import { showReport } from "./report.ts";
import { unshownSummary } from "./speech.ts";
import { describeModel } from "./status.ts";
import { Terminal } from "./terminal.ts";

/** Returns what the model said that is on the screen. */
export async function runAlone(run: Omit<TerminalRun, "person">, yes: boolean): Promise<string[]> {
  const { log } = run;
  using terminal = new Terminal({
    keepsInput: false,
    status: () => ({ facts: describeModel(log.task) }),
    onStopKey: (key) => key !== "escape" && process.kill(process.pid, "SIGINT"),
  });
  const { screen, input, paint, takesInput } = terminal;
  input.onLine = (line, answering) => terminal.attempt(() => (answering ? answering.answer(line) : steer(log, line)));
  if (takesInput) screen.line(paint("dim", `Task ${log.task.id}. Type a line to steer it; Ctrl-C stops it.`));
  const person = yes ? "yes" : takesInput ? "present" : "absent";
  const shown = await runInTerminal(terminal, { ...run, person });
  screen.gap();
  return shown;
}

/** A pipe or a file gets the answer as the model wrote it. */
export function printReport(project: Project, task: Task, shown: string[]): void {
  const markdown = unshownSummary(task, shown);
  const summary = isTerminal(1) ? renderMarkdown(markdown, widthOf(1), 1).join("\n") : harmless(markdown);
  write(1, `${showReport(project, task, painter(1), summary)}\n`);
}

/** How a turn of the conversation ends on the screen, and how earlier ones are shown again. */
import type { Project } from "../../engine/project.ts";
import { hasWork } from "../../task/changes.ts";
import { isAnswer, statusOf } from "../../task/report.ts";
import type { Task } from "../../task/state.ts";
import { renderMarkdown } from "../terminal/markdown.ts";
import { showSteps } from "../terminal/plans.ts";
import { showChanges, showEnding, whyItEnded } from "../terminal/report.ts";
import { unshownSummary } from "../terminal/speech.ts";
import type { Terminal } from "../terminal/terminal.ts";

/** `shown` is what the model said that is on the screen already. */
export function showTurnEnd({ screen, paint }: Terminal, project: Project, task: Task, shown: string[]): void {
  const status = statusOf(task);
  const hasFiles = hasWork(task.changeSets) || task.artifacts.values().some(({ step }) => step);
  const isUnfinished = status !== "done" && status !== "undone";
  screen.gap();
  if (status === "done") screen.lines(renderMarkdown(unshownSummary(task, shown), screen.width));
  screen.gap();
  if (isAnswer(task)) return;
  const lines = [
    ...showEnding(project, task, paint),
    ...whyItEnded(project, task, paint),
    ...(isUnfinished && task.planned ? showSteps(task, paint) : []),
    ...(hasFiles ? showChanges(project, task, paint) : []),
    isUnfinished &&
      paint("dim", `Say what to do next, or /resume to ${status === "not_done" ? "try again" : "go on"}.`),
  ];
  for (const line of lines) if (line) screen.line(line);
}

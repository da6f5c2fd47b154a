/** How a turn of the conversation ends on the screen, and how earlier ones are shown again. */
import type { Project } from "../../engine/project.ts";
import { hasWork } from "../../task/changes.ts";
import type { TaskEvent } from "../../task/events.ts";
import { isAnswer, statusOf } from "../../task/report.ts";
import { callsOf, type Task } from "../../task/state.ts";
import { renderMarkdown } from "../terminal/markdown.ts";
import { showSteps } from "../terminal/plans.ts";
import { showQuestion } from "../terminal/questions.ts";
import { showChanges, showEnding, whyItEnded } from "../terminal/report.ts";
import { unshownSummary } from "../terminal/speech.ts";
import type { Terminal } from "../terminal/terminal.ts";

/** `shown` is what the model said that is on the screen already. */
export function showTurnEnd({ screen, paint }: Terminal, project: Project, task: Task, shown: string[]): void {
  const hasFiles = hasWork(task.changeSets) || task.artifacts.values().some(({ step }) => step);
  screen.gap();
  if (statusOf(task) === "done") screen.lines(renderMarkdown(unshownSummary(task, shown), screen.width));
  screen.gap();
  if (isAnswer(task)) {
    // The model may claim an edit that was refused.
    if (!hasFiles && callsOf(task).some(({ result }) => !result?.ok)) screen.line(paint("dim", "No file changed."));
    return;
  }
  const lines = [
    ...showEnding(project, task, paint),
    ...whyItEnded(project, task, paint),
    ...(isUnfinished(task) && task.planned ? showSteps(task, paint) : []),
    ...(hasFiles ? showChanges(project, task, paint) : []),
  ];
  for (const line of lines) if (line) screen.line(line);
}

/** An earlier turn: all that the person said in it, and how it ended. */
export function showTurn(terminal: Terminal, project: Project, task: Task): void {
  terminal.echo(task.request);
  for (const event of project.journal.read<TaskEvent>(task.id)) {
    if (event.type === "steered") terminal.echo(event.text);
    const asked = event.type === "answered" ? task.asked.get(event.id) : undefined;
    if (asked?.question.kind !== "question" || !asked.answer?.text) continue;
    terminal.screen.line(showQuestion(task, asked, terminal.paint));
    terminal.echo(asked.answer.text);
  }
  showTurnEnd(terminal, project, task, []);
}

export const isUnfinished = (task: Task): boolean => !["done", "undone"].includes(statusOf(task));

/** After the session's latest turn. */
export function showNextMove({ screen, paint }: Terminal, task: Task): void {
  const resume = statusOf(task) === "not_done" ? "try again" : "go on";
  if (isUnfinished(task)) screen.line(paint("dim", `Say what to do next, or /resume to ${resume}.`));
}

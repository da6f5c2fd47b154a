/** The terminal as a front end of the engine: it follows a run, and asks its questions. */
import { answer, halt } from "../../engine/actions.ts";
import { savePlan } from "../../engine/plan-actions.ts";
import type { Project } from "../../engine/project.ts";
import type { FrontEnd } from "../../engine/run-context.ts";
import { runTask } from "../../engine/run-task.ts";
import type { TaskLog } from "../../engine/task-log.ts";
import type { Endpoint } from "../../model/endpoint.ts";
import type { Question, TaskEntry } from "../../task/events.ts";
import type { Asked } from "../../task/state.ts";
import type { PlanDraft } from "../plan-input.ts";
import { Follower } from "./follow.ts";
import type { Prompt } from "./input.ts";
import { choicesFor, readAnswer, showQuestion } from "./questions.ts";
import type { Terminal } from "./terminal.ts";

export interface TerminalRun extends Pick<FrontEnd, "person" | "signal"> {
  gradesAnswers?: boolean;
  project: Project;
  log: TaskLog;
  endpoint: Endpoint;
}

/** Runs a task while the terminal follows it. Returns what the model said that is on the screen. */
export async function runInTerminal(terminal: Terminal, run: TerminalRun): Promise<string[]> {
  const { project, log, endpoint, ...terms } = run;
  const { screen, paint, input } = terminal;
  /** Parallel steps may ask at once. The first is on the screen. */
  let waiting: Asked[] = [];
  let shown: Question | undefined;

  // A question is asked again when a person amends its plan from elsewhere, and is then shown again.
  const showFirst = () => {
    const [first] = waiting;
    if (first?.question === shown) return;
    shown = first?.question;
    input.prompt = first && promptFor(terminal, run, first);
    screen.refresh();
    if (!first) return;
    // Up then brings the mistyped check into the input, to be mended.
    if (first.question.kind === "command" && first.question.isUnstarted) input.addToHistory(first.question.command);
    const text = showQuestion(log.task, first, paint);
    screen.gap();
    // What is to be approved is shown to the letter, with no space turned into a line break.
    if (shown?.kind === "command" || shown?.kind === "call") screen.lines(text.split("\n"));
    else screen.line(text);
  };

  using follower = new Follower(terminal, project, log.task, terms.person === "present");
  using _shown = terminal.show(follower);
  const onEvent = (event: TaskEntry) => {
    follower.onEvent(event);
    if (event.type === "asked") showFirst();
  };
  log.listeners.add(onEvent);
  await runTask(project, log, endpoint, {
    ...terms,
    onProgress: (progress, step) => follower.onProgress(progress, step),
    onQueued: (holder) => screen.line(paint("dim", `Waiting for ${holder} to end.`)),
    onQuestion(asked, settled) {
      waiting.push(asked);
      showFirst();
      settled.addEventListener("abort", () => {
        waiting = waiting.filter((other) => other !== asked);
        showFirst();
      });
    },
  }).finally(() => log.listeners.delete(onEvent));
  return follower.shown;
}

function promptFor(terminal: Terminal, { project, log }: TerminalRun, { id, question }: Asked): Prompt {
  let draft: PlanDraft | undefined;
  return {
    ...choicesFor(question),
    async answer(line) {
      const given = readAnswer(question, line);
      if (given && given !== "edit") {
        // With no reason, the model could only guess another plan. In a chat, the next message says what to do.
        const endsTurn = log.task.attended && question.kind === "plan" && !given.allow && !given.text;
        return endsTurn ? halt(project, log, "stop") : answer(project, log, id, given);
      }
      if (given !== "edit" || question.kind !== "plan") return;
      draft ??= new (await import("../plan-input.ts")).PlanDraft(question.plan, "Press e to mend it.");
      await terminal.lend(() => draft?.edit((mine) => savePlan(project, log, { base: question.plan, mine })));
    },
  };
}

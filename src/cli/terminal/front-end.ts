/** The terminal as a front end of the engine: it follows a run, asks its questions, and passes on what a person types. */
import { UserError } from "../../base/user-error.ts";
import { answer, steer } from "../../engine/actions.ts";
import type { Project } from "../../engine/project.ts";
import type { FrontEnd } from "../../engine/run-context.ts";
import type { TaskLog } from "../../engine/task-log.ts";
import type { Asked } from "../../task/state.ts";
import type { PlanDraft } from "../plan-input.ts";
import { Follower } from "./follow.ts";
import { painter } from "./output.ts";
import { choicesFor, readAnswer, showQuestion } from "./questions.ts";
import { TerminalScreen } from "./screen.ts";

export function terminalFrontEnd(project: Project, log: TaskLog, yes: boolean): FrontEnd & Disposable {
  const paint = painter(2);
  const screen = new TerminalScreen();
  const follower = new Follower(screen, log.task);
  log.listeners.add((event) => follower.onEvent(event));
  /** Parallel steps may ask at once. The first is on the screen. */
  let waiting: Asked[] = [];
  let shown: Asked | undefined;
  const drafts = new Map<Asked["question"], PlanDraft>();

  /** A line that the person began before a question came does not answer it, so the question is shown after that line. */
  const setWaiting = (all: Asked[]) => {
    waiting = all;
    const next = screen.isTyping && all[0] !== shown ? undefined : all[0];
    if (next && next !== shown) screen.line(`\n${showQuestion(next.question, paint)}`);
    shown = next;
    follower.prompt = next && choicesFor(next.question);
    follower.refresh();
  };

  async function onLine(line: string): Promise<void> {
    if (!shown) {
      if (line) steer(log, line);
      return setWaiting(waiting);
    }
    const { id, question } = shown;
    const given = readAnswer(question, line);
    if (given && given !== "edit") answer(project, log, id, given);
    if (given !== "edit" || question.kind !== "plan") return;
    const editor = await import("../plan-input.ts");
    const draft = drafts.getOrInsertComputed(question, () => new editor.PlanDraft(question.plan));
    screen.lend(() => draft.edit((plan) => answer(project, log, id, { allow: true, plan })));
  }
  screen.onLine = (line) =>
    onLine(line).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      screen.line(paint("red", error.message));
    });
  if (screen.takesInput) screen.line(paint("dim", `Task ${log.task.id}. Type a line to steer it; Ctrl-C stops it.`));

  return {
    person: yes ? "yes" : screen.takesInput ? "present" : "absent",
    onProgress: (progress, step) => follower.onProgress(progress, step),
    onQueued: (holder) => screen.line(paint("dim", `Waiting for ${holder} to end.`)),
    onQuestion(asked, settled) {
      setWaiting([...waiting, asked]);
      settled.addEventListener("abort", () => setWaiting(waiting.filter((other) => other !== asked)));
    },
    [Symbol.dispose]() {
      log.listeners.clear();
      follower[Symbol.dispose]();
      screen[Symbol.dispose]();
    },
  };
}

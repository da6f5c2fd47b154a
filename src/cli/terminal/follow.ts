/** Follows a run on the screen: lines for what happened, and the live rows for what is happening. */

import { joined } from "../../../views/words/figures.ts";
import type { Project } from "../../engine/project.ts";
import type { Progress } from "../../model/types.ts";
import { Activity } from "../../task/activity.ts";
import { passed } from "../../task/commands.ts";
import { count, describeEvent, describeRetry, duration, headline, isFailure, stepOf } from "../../task/describe.ts";
import type { TaskEntry } from "../../task/events.ts";
import type { Plan } from "../../task/plan.ts";
import { childrenOf, endedInRetry, openAttempt, type StepState, type Task } from "../../task/state.ts";
import { presentationOf } from "../../tools/presentation.ts";
import { CallView } from "./calls.ts";
import { firstLines, wrap } from "./layout.ts";
import { indent, isTerminal, type Style } from "./output.ts";
import { planChanges, stepTitle } from "./plans.ts";
import { isAmong, Speech, summaryIn } from "./speech.ts";
import type { Terminal, Work } from "./terminal.ts";

type EventOf<Type> = TaskEntry & { type: Type };

const THOUGHT_ROWS = 2;
const PLAN_ROWS = 20;
const SHOWN: TaskEntry["type"][] = [
  "warned",
  "step_failed",
  "step_expanded",
  "compacted",
  "model_learned",
  "reverting",
];

export class Follower implements Work, Disposable {
  /** What the model said that is on the screen, so that nothing shows it again. */
  readonly shown: string[] = [];
  /** If either output is not the screen, the answer is left to the report, which is what gets piped or saved. */
  readonly #showsAnswers = isTerminal(1) && isTerminal(2);
  readonly #activities = new Map<string | undefined, { activity: Activity; isJudging: boolean }>();
  readonly #calls: CallView;
  #command?: { text: string; since: number };
  /** The checks that have failed since the model was last asked. */
  readonly #failedChecks = new Set<string>();
  /** The one reply that streams. Parallel steps would mix their words. */
  #streamed?: { step: string; speech: Speech; hasOtherCalls?: boolean };
  /** The plan as the person last saw it. */
  #plan: Plan;

  constructor(
    private readonly terminal: Terminal,
    project: Project,
    private readonly task: Task,
    /** Whether a person is shown each question. */
    private readonly isAttended: boolean,
  ) {
    this.#calls = new CallView(project, task, terminal.paint);
    this.#plan = task.planned ? task.plan : { ...task.plan, steps: [] };
  }

  preview(width: number): string[] {
    const activity = this.#activities.get(this.#streamed?.step)?.activity;
    if (!activity?.isThinking) return this.#streamed?.speech.preview(width) ?? [];
    return wrap(this.terminal.paint("dim", activity.tail.replace(/\s+/g, " ")), width).slice(-THOUGHT_ROWS);
  }

  doing(): string[] {
    const [first] = this.#activities.values();
    const others = this.#activities.size > 1 && `${this.#activities.size} requests`;
    const time = this.#command && duration(Date.now() - this.#command.since);
    const running = (most: number) => this.#command && `running ${headline(this.#command.text, most)}, ${time}`;
    const role = first?.isJudging ? "reviewer " : "";
    return [
      joined(first && role + first.activity, others, running(60)),
      joined(first && role + first.activity.brief, running(16)),
      first ? first.activity.brief : time && `running, ${time}`,
    ].map((text) => text || "working");
  }

  onProgress(progress: Progress, step: string | undefined): void {
    this.#activities.get(step)?.activity.update(progress);
    const streamed = this.#streamed?.step === step ? this.#streamed : undefined;
    if (progress.kind === "retry") {
      if (streamed) streamed.speech = this.#newSpeech();
      this.terminal.screen.line(this.terminal.paint("red", indent(describeRetry(progress))));
    }
    if (progress.kind === "text") streamed?.speech.addText(progress.text);
    if (progress.kind !== "call" || !streamed) return;
    // After other calls, the summary tells of what they will have done, so it is shown after them.
    streamed.hasOtherCalls ||= progress.name !== "finish";
    if (!streamed.hasOtherCalls) streamed.speech.setSummary(summaryIn(progress.json ?? ""));
  }

  /** The request of a step that was removed, reworded or skipped gets no reply. */
  #forgetAborted(): void {
    for (const step of this.#activities.keys()) {
      if (step === undefined || openAttempt(this.task.steps.get(step))) continue;
      this.#activities.delete(step);
      if (this.#streamed?.step === step) this.#endSpeech();
    }
  }

  onEvent(event: TaskEntry): void {
    this.#forgetAborted();
    switch (event.type) {
      case "request":
        this.#onRequest(event);
        break;
      case "reply":
        this.#onReply(event);
        break;
      case "attempt_started":
        this.#onAttempt(event);
        break;
      case "editing":
        if (event.restores) this.#say(event, "plain", describeEvent(event));
        break;
      case "call_finished":
        this.#onCall(event);
        break;
      case "command_started":
        this.#command = { text: event.command, since: event.time };
        break;
      case "command_ended":
        this.#command = undefined;
        if (event.result.purpose !== "call" && event.result.ended !== "stopped") this.#onCheck(event);
        break;
      case "steered":
        this.terminal.echo(event.text);
        if (this.#activities.size > 0 || this.#command)
          this.#say(event, "dim", "The model reads that in its next turn.");
        break;
      case "answered":
        this.#onAnswer(event);
        break;
      case "asked":
        if (event.question.kind === "plan" && this.isAttended) this.#plan = event.question.plan;
        break;
      case "plan_changed":
        this.#onPlan(event);
        break;
      case "step_ended":
        this.#onStepEnd(event);
        break;
      default:
        if (SHOWN.includes(event.type)) this.#say(event, isFailure(event) ? "red" : "dim", describeEvent(event));
    }
  }

  #onRequest({ step, role, bytes }: EventOf<"request">): void {
    const isJudging = role === "evaluating";
    this.#failedChecks.clear();
    this.#activities.set(step, { activity: new Activity(bytes), isJudging });
    if (this.#activities.size > 1 || isJudging || !this.#showsAnswers) return;
    if (step !== undefined && !this.#parentOf(step)) this.#streamed = { step, speech: this.#newSpeech() };
  }

  #onReply(event: EventOf<"reply">): void {
    const { step, role, objection } = event;
    const { text, calls } = event.reply;
    this.#activities.delete(step);
    if (this.#streamed && this.#streamed.step === step) this.#endSpeech();
    if (objection) this.#say(event, "dim", "○ The code in that reply was not applied. Loa asks if it should be.");
    if (this.#showsAnswers || role === "evaluating" || this.#parentOf(step)) return;
    const isAnswer = calls.every(({ name }) => name === "finish");
    if (!isAnswer && text.trim()) this.terminal.screen.line(this.terminal.paint("plain", indent(text.trim())));
  }

  #onAttempt(event: EventOf<"attempt_started">): void {
    const { screen, paint } = this.terminal;
    const step = this.task.steps.get(event.step);
    if (this.task.planned && step && !step.parent && !endedInRetry(step.attempts.at(-2))) {
      screen.gap();
      screen.line(paint("bold", stepTitle(step)));
    }
    if (event.narrow) this.#say(event, "dim", describeEvent(event));
  }

  #onCall(event: EventOf<"call_finished">): void {
    const { screen } = this.terminal;
    const { result } = event;
    const turn = this.task.steps.get(event.step)?.attempts.at(-1)?.turns.at(-1);
    const call = turn?.calls.findLast(({ id, result }) => id === event.call && result);
    if (!turn || !call) return;
    if (this.#parentOf(event.step)) {
      if (!result.ok) this.#say(event, "red", result.brief);
    } else if (result.finish) {
      if (!turn.objection && turn.calls.every(({ result }) => result?.ok)) this.#showSummary(result.finish.summary);
    } else if (!result.ok || !["message", "think"].includes(presentationOf(call.name).kind)) {
      // A question and a plan are on the screen already.
      screen.lines(this.#calls.call(call, result, screen.width));
    }
  }

  /** A check that fails after the work shows why, once. */
  #onCheck(event: EventOf<"command_ended">): void {
    const { screen } = this.terminal;
    const { result } = event;
    const hasFailed = result.purpose === "check" && !passed(result) && !result.scratch;
    const isRerun = hasFailed && this.#failedChecks.has(result.command);
    const tests = result.total !== undefined && count(result.total, "test");
    this.#say(event, "dim", `• ${joined(describeEvent(event), tests, isRerun && "run again, to rule out chance")}`);
    if (!hasFailed || isRerun || this.#parentOf(result.step)) return;
    this.#failedChecks.add(result.command);
    screen.lines(this.#calls.output(result, screen.width));
  }

  #showSummary(summary: string): void {
    if (!this.#showsAnswers || isAmong(this.shown.slice(-1), summary)) return;
    const speech = new Speech(this.terminal.screen);
    speech.addText(summary);
    speech.end();
    this.shown.push(summary);
  }

  #onAnswer(event: EventOf<"answered">): void {
    const { allow, text, by } = event.answer;
    if (by === "person" && text) this.terminal.echo(text);
    else if (by === "person" || !allow) this.#say(event, "dim", describeEvent(event));
  }

  #onPlan({ plan, by }: EventOf<"plan_changed">): void {
    const { screen, paint } = this.terminal;
    const changes = firstLines(planChanges(this.#plan, plan), PLAN_ROWS, (more) => `and ${more} more`);
    this.#plan = plan;
    if (changes.length === 0) return;
    screen.line(paint("plain", `  • ${by === "person" ? "You changed the plan" : "The plan changed"}:`));
    screen.line(paint("dim", indent(changes.join("\n"), "    ")));
  }

  #onStepEnd(event: EventOf<"step_ended">): void {
    if (!this.task.planned) return;
    const isSaid = event.status === "done" && this.#showsAnswers && isAmong(this.shown.slice(-1), event.result.summary);
    if (event.status === "failed") this.#say(event, "red", `✗ ${describeEvent(event)}`);
    else if (event.status === "skipped") this.#say(event, "dim", `– ${describeEvent(event)}`);
    // The summary of a `for_each` ends with the files that were skipped, so it is not cut.
    else if (this.task.steps.get(event.step)?.children)
      this.#say(event, "green", `✓ Step done: ${event.result.summary}`);
    else this.#say(event, "green", `✓ ${isSaid ? "Step done" : describeEvent(event)}`);
  }

  /** The `for_each` step that this step is a child of, if any. */
  #parentOf(step = ""): StepState | undefined {
    return this.task.steps.get(this.task.steps.get(step)?.parent ?? "");
  }

  /** The step for one file of a `for_each` gets a line only when it ends, or when something goes wrong. */
  #say(event: TaskEntry, style: Style, text: string): void {
    const step = stepOf(event);
    const parent = this.#parentOf(step);
    if (parent && event.type !== "step_ended" && style !== "red") return;
    const files = parent && childrenOf(this.task, parent);
    const place = files ? `[${files.findIndex(({ spec }) => spec.id === step) + 1} of ${files.length}] ${step}: ` : "";
    this.terminal.screen.line(this.terminal.paint(style, indent(place + text)));
  }

  #newSpeech(): Speech {
    return new Speech(this.terminal.screen, this.shown.at(-1));
  }

  #endSpeech(): void {
    this.#streamed?.speech.end();
    if (this.#streamed?.speech.said) this.shown.push(this.#streamed.speech.said);
    this.#streamed = undefined;
  }

  [Symbol.dispose](): void {
    this.#endSpeech();
  }
}

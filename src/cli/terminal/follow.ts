/** Follows a run on the screen: a line for what happened, and a live one for what is happening. */

import { joined, percent } from "../../../views/words/figures.ts";
import type { Progress } from "../../model/types.ts";
import { Activity } from "../../task/activity.ts";
import { count, describeEvent, describeRetry, duration, headline, isFailure, stepOf } from "../../task/describe.ts";
import type { TaskEntry } from "../../task/events.ts";
import { childrenOf, endedInRetry, isOpen, type StepState, type Task } from "../../task/state.ts";
import { indent, painter, type Style } from "./output.ts";
import type { TerminalScreen } from "./screen.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const SHOWN: TaskEntry["type"][] = [
  "warned",
  "steered",
  "step_failed",
  "step_expanded",
  "compacted",
  "model_learned",
  "reverting",
  "plan_changed",
];

export class Follower implements Disposable {
  /** Takes the live line's place while a question waits. */
  prompt?: string;
  readonly #paint = painter(2);
  readonly #activities = new Map<string | undefined, Activity>();
  readonly #timer: Timer | undefined;
  #command?: { text: string; since: number };
  /** Streamed text that does not yet fill a line, and the step that is being streamed. */
  #partial = "";
  #streamedStep: string | undefined;

  constructor(
    private readonly screen: TerminalScreen,
    private readonly task: Task,
  ) {
    this.#timer = screen.isLive ? setInterval(() => this.refresh(), FRAME_MS) : undefined;
  }

  onProgress(progress: Progress, step: string | undefined): void {
    this.#activities.get(step)?.update(progress);
    if (progress.kind === "retry") {
      this.#partial = "";
      this.screen.line(this.#paint("red", indent(describeRetry(progress))));
    }
    if (progress.kind !== "text" || step !== this.#streamedStep || step === undefined) return;
    const text = this.#paint("plain", this.#partial + progress.text);
    const lines = Bun.wrapAnsi(text, Math.max(20, this.screen.width - 30), { trim: false, hard: true }).split("\n");
    this.#partial = lines.pop() ?? "";
    for (const line of lines) this.screen.line(`  ${line}`);
  }

  onEvent(event: TaskEntry): void {
    const step = stepOf(event);
    const parent = this.#parentOf(step);
    const say = (style: Style, text: string) => this.#say(event, style, text);
    switch (event.type) {
      case "request":
        this.#activities.set(step, new Activity(event.bytes));
        if (this.#activities.size === 1) this.#streamedStep = event.role === "evaluating" || parent ? undefined : step;
        break;
      case "reply":
        this.#activities.delete(step);
        if (step === this.#streamedStep) this.#flush();
        say("dim", `${event.role === "evaluating" ? "evaluator: " : ""}${describeUsage(event)}`);
        break;
      case "attempt_started": {
        const own = this.task.steps.get(event.step);
        if (this.task.planned && own && !parent && !endedInRetry(own.attempts.at(-2)))
          this.screen.line(this.#paint("bold", `${step}: ${headline(own.spec.goal)}`));
        if (event.narrow) say("dim", describeEvent(event));
        break;
      }
      case "editing":
        if (event.restores) say("plain", describeEvent(event));
        break;
      case "call_finished":
        if (!event.result.finish) say(event.result.ok ? "plain" : "red", event.result.brief);
        break;
      case "command_started":
        this.#command = { text: headline(event.command, 50), since: event.time };
        break;
      case "command_ended":
        this.#command = undefined;
        if (event.result.purpose !== "call" && event.result.ended !== "stopped") say("dim", describeEvent(event));
        break;
      case "step_ended":
        if (this.task.planned) say(event.status === "done" ? "plain" : "red", describeEvent(event));
        break;
      default:
        if (SHOWN.includes(event.type)) say(isFailure(event) ? "red" : "dim", describeEvent(event));
    }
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
    const place = files ? `[${files.filter((file) => !isOpen(file)).length} of ${files.length}] ${step}: ` : "";
    const line = this.#paint(style, place + text);
    this.screen.line(indent(this.screen.isLive ? Bun.wrapAnsi(line, this.screen.width - 2) : line));
  }

  refresh(): void {
    const prompt = this.prompt ?? (this.screen.isTyping ? "Tell Loa: " : undefined);
    this.screen.status(prompt ? this.#paint("blue", prompt) : this.#doing());
  }

  #doing(): string {
    const command = this.#command && `running ${this.#command.text}, ${duration(Date.now() - this.#command.since)}`;
    const [activity] = this.#activities.values();
    const others = this.#activities.size > 1 && `${this.#activities.size} requests`;
    const spinner = SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length];
    const state = this.#paint("dim", `${spinner} ${joined(activity?.toString(), others, command) || "working"} `);
    return this.#partial ? `  ${this.#partial} ${state}` : state;
  }

  #flush(): void {
    if (this.#partial.trim()) this.screen.line(`  ${this.#partial}`);
    this.#partial = "";
    this.#streamedStep = undefined;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    this.#flush();
  }
}

function describeUsage({ reply: { usage, ms, firstTokenMs } }: TaskEntry & { type: "reply" }): string {
  const { prompt, cached, completion } = usage;
  if (prompt === null || completion === null) return duration(ms);
  const share = cached === null ? "" : ` (${percent(cached, prompt)} cached)`;
  const speed = ms - firstTokenMs > 200 ? ` at ${Math.round((completion * 1000) / (ms - firstTokenMs))} tokens/s` : "";
  return `${count(prompt, "token")} in${share}, ${completion} out${speed}, ${duration(ms)}`;
}

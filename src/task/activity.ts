import type { Progress } from "../model/types.ts";
import { count, describeRetry, duration } from "./describe.ts";

const CHARS_A_TOKEN = 4;
const TAIL_CHARS = 300;
const VERBS = { sent: "reading", prefill: "reading", reasoning: "thinking", text: "writing", call: "writing" };

const share = (part: number, total: number) => `${Math.round((100 * part) / (total || 1))}%`;

/** What the model is doing with one request, in words that a waiting person can use. */
export class Activity {
  /** The end of what the model has written, or why the request is being sent again. */
  tail = "";
  /** All that it has written for the person so far, without its reasoning. */
  answer = "";
  #since = Date.now();
  #progress: Progress = { kind: "sent" };
  #written = 0;
  readonly #callChars = new Map<string, number>();

  constructor(private readonly requestBytes: number) {}

  update(progress: Progress): void {
    if (progress.kind === "retry" || progress.kind === "sent") {
      this.#written = 0;
      this.answer = "";
      this.#callChars.clear();
    }
    if (this.#written === 0 && progress.kind !== "prefill") this.#since = Date.now();
    if (progress.kind === "retry") this.tail = describeRetry(progress);
    if ("text" in progress) {
      this.#written += progress.text.length;
      this.tail = (this.tail + progress.text).slice(-TAIL_CHARS).toWellFormed();
    }
    if (progress.kind === "text") this.answer += progress.text;
    if (progress.kind === "call") {
      const before = this.#callChars.get(progress.name) ?? 0;
      this.#written += progress.chars >= before ? progress.chars - before : progress.chars;
      this.#callChars.set(progress.name, progress.chars);
    }
    this.#progress = progress;
  }

  /** Whether `tail` is the model's reasoning. */
  get isThinking(): boolean {
    return this.#progress.kind === "reasoning";
  }

  /** For a line with little room: what it does, and for how long. */
  get brief(): string {
    const progress = this.#progress;
    if (progress.kind === "queued" || progress.kind === "retry") return this.toString();
    const part = progress.kind === "prefill" ? ` ${share(progress.done, progress.total)}` : "";
    return `${VERBS[progress.kind]}${part}, ${duration(Date.now() - this.#since)}`;
  }

  toString(): string {
    const progress = this.#progress;
    const ms = Date.now() - this.#since;
    if (progress.kind === "queued") return "waiting for the server's slot";
    if (progress.kind === "retry") return `trying again in ${duration(Math.max(0, progress.waitMs - ms))}`;
    if (progress.kind === "sent")
      return `reading about ${count(Math.round(this.requestBytes / CHARS_A_TOKEN), "token")}, ${duration(ms)}`;
    if (progress.kind === "prefill") {
      const { done, total, cached } = progress;
      return `reading ${count(total, "token")}: ${share(done, total)} (${share(cached, total)} cached), ${duration(ms)}`;
    }
    const tokens = Math.ceil(this.#written / CHARS_A_TOKEN);
    const doing = progress.kind === "call" ? `writing ${progress.name}` : VERBS[progress.kind];
    const speed = ms > 500 ? `, ${Math.round((tokens * 1000) / ms)} tokens/s` : "";
    return `${doing}: about ${count(tokens, "token")}${speed}, ${duration(ms)}`;
  }
}

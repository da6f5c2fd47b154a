import { matchesKey } from "@earendil-works/pi-tui";
import { messageOf } from "../../base/user-error.ts";
import { editMessage } from "../editor.ts";
import { Input } from "./input.ts";
import { Keyboard } from "./keyboard.ts";
import { cutTo, firstLines, wrap } from "./layout.ts";
import { divertOutput, isTerminal, painter } from "./output.ts";
import { Screen } from "./screen.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const ECHOED_LINES = 20;
const STOP_KEYS = ["escape", "ctrl+c", "ctrl+d"] as const;
export type StopKey = (typeof STOP_KEYS)[number];

/** What is going on. */
export interface Work {
  /** Text that is still being written. */
  preview?(width: number): string[];
  /** Ways to say what is being done, the longest first. */
  doing(): string[];
}

export interface TerminalOptions {
  /** Whether the box to write in is there even while it is empty. */
  keepsInput: boolean;
  /** The left of the status line while nothing is going on, and its right. */
  status(): { idle?: string; facts: string };
  onStopKey(key: StopKey): void;
}

/** All that is on the screen below the finished lines: text that streams, the status line, a prompt and the input. */
export class Terminal implements Disposable {
  readonly screen = new Screen((width) => this.#rows(width));
  readonly input = new Input(this.screen);
  readonly paint = painter(2);
  readonly takesInput = this.screen.isLive && isTerminal(0);
  readonly #keyboard = new Keyboard(
    (key) => this.#onKey(key),
    (text) => this.input.paste(text),
  );
  #held?: DisposableStack;
  /** The last of these is on the screen. */
  #works: Work[] = [];

  constructor(private readonly options: TerminalOptions) {
    this.#take();
  }

  /** Shows `work` until the result is disposed. */
  show(work: Work): Disposable {
    this.#works.push(work);
    const timer = setInterval(() => this.screen.refresh(), FRAME_MS);
    this.screen.refresh();
    return {
      [Symbol.dispose]: () => {
        clearInterval(timer);
        this.#works = this.#works.filter((other) => other !== work);
        this.screen.refresh();
      },
    };
  }

  /** Shows what the person said, apart from all else. */
  echo(text: string): void {
    const lines = firstLines(text.split("\n"), ECHOED_LINES, (more) => `… and ${more} more lines`);
    this.screen.gap();
    this.screen.line(`${this.paint("cyan", "›")} ${this.paint("bold", lines.join("\n  "))}`);
    this.screen.gap();
  }

  /** Does what a person asked for. If that fails, they read why, and the terminal goes on. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.screen.line(this.paint("red", messageOf(error)));
    }
    this.screen.refresh();
  }

  /** Lends the terminal to another program, such as an editor. Ctrl-C is then meant for that program. */
  async lend<T>(work: () => T | Promise<T>): Promise<T> {
    const ownHandlers = process.listeners("SIGINT");
    process.on("SIGINT", () => {});
    for (const handler of ownHandlers) process.off("SIGINT", handler);
    this[Symbol.dispose]();
    try {
      return await work();
    } finally {
      // A signal that came during work that blocks is handled only now.
      await Bun.sleep(1);
      process.removeAllListeners("SIGINT");
      for (const handler of ownHandlers) process.on("SIGINT", handler);
      this.#take();
    }
  }

  #take(): void {
    const held = new DisposableStack();
    const refresh = () => this.screen.refresh();
    const release = () => this[Symbol.dispose]();
    this.#held = held;
    this.screen.resume();
    if (!this.screen.isLive) return;
    held.use(divertOutput((text) => this.screen.line(text)));
    process.on("exit", release).stderr.on("resize", refresh);
    held.defer(() => void process.off("exit", release).stderr.off("resize", refresh));
    if (!this.takesInput) return;
    this.#keyboard.start();
    held.defer(() => this.#keyboard.stop());
  }

  #onKey(key: string): void {
    const { input } = this;
    const stopKey = STOP_KEYS.find((name) => matchesKey(key, name));
    if (stopKey === "ctrl+c" && !input.isEmpty) input.text = "";
    else if (stopKey && (stopKey === "escape" ? !input.hasMenu : input.isEmpty)) this.options.onStopKey(stopKey);
    else if (matchesKey(key, "ctrl+g")) void this.attempt(() => this.#editInput());
    else if (matchesKey(key, "ctrl+z")) void this.#suspend();
    else if (matchesKey(key, "ctrl+l")) this.screen.clear();
    else input.key(key);
    this.screen.refresh();
  }

  async #editInput(): Promise<void> {
    this.input.text = await this.lend(() => editMessage(this.input.text));
  }

  async #suspend(): Promise<void> {
    await this.lend(() => process.kill(0, "SIGTSTP"));
    // A process that is stopped is not told of a resize.
    process.kill(process.pid, "SIGWINCH");
  }

  /** The input comes last: if rows below the cursor wrap at a resize, some terminals lose its place. */
  #rows(width: number): string[] {
    const { input, screen } = this;
    const preview =
      this.#works
        .at(-1)
        ?.preview?.(width)
        .slice(-Math.ceil(screen.height / 2)) ?? [];
    const hasBox = this.options.keepsInput || input.prompt || !input.isEmpty;
    const prompt = input.answering?.prompt ?? (input.isAwaited && "Send or clear your line, and then answer.");
    return [
      ...preview,
      ...(preview.length > 0 || !screen.endsInGap ? [""] : []),
      this.#statusLine(width),
      ...(prompt ? wrap(this.paint("yellow", prompt), width) : []),
      ...(hasBox ? input.rows(width) : []),
    ];
  }

  #statusLine(width: number): string {
    const { idle = "", facts } = this.options.status();
    const spinner = SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length];
    const doing = this.#works
      .at(-1)
      ?.doing()
      .map((text) => `${spinner} ${text}`);
    const ways = this.input.isAwaited ? ["waiting for you"] : (doing ?? [idle]);
    // A long name of a model loses its start, which says the least.
    const over = Bun.stringWidth(facts) - Math.floor(width * 0.6);
    const right = this.paint("dim", over > 0 ? `…${Bun.sliceAnsi(facts, over + 1)}` : facts);
    const room = width - Bun.stringWidth(right) - 3;
    const way = ways.find((text) => Bun.stringWidth(text) <= room) ?? ways.at(-1) ?? "";
    const left = cutTo(this.paint(doing ? "plain" : "dim", way.replace(/\s+/g, " ")), room);
    const rule = "─".repeat(Math.max(0, room + 1 - Bun.stringWidth(left)));
    return `${left} ${this.paint(this.input.isAwaited ? "yellow" : "dim", rule)} ${right}`;
  }

  [Symbol.dispose](): void {
    this.screen.pause();
    this.#held?.dispose();
    this.#held = undefined;
  }
}

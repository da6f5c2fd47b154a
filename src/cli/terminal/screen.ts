import { createInterface, type Interface } from "node:readline";
import { isTerminal, write } from "./output.ts";

const PASTE_MS = 30;

/**
 * Lines that scroll, above one live line that says what is happening and takes what a person types.
 * Without a terminal, only the lines are written.
 */
export class TerminalScreen implements Disposable {
  readonly isLive = isTerminal(2);
  readonly takesInput = this.isLive && isTerminal(0);
  onLine: (line: string) => void = () => {};
  #input?: Interface;
  #status = "";

  constructor() {
    this.#listen();
  }

  #listen(): void {
    if (!this.takesInput) return;
    this.#input = createInterface({ input: process.stdin, output: process.stderr, prompt: "", historySize: 0 });
    // Lines that come at once were pasted, and are one message.
    const pasted: string[] = [];
    this.#input.on("line", (line) => {
      if (pasted.push(line) === 1) setTimeout(() => this.onLine(pasted.splice(0).join("\n").trim()), PASTE_MS);
    });
    this.#input.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
    // Ctrl-D ends the input, after which nothing could be answered.
    this.#input.on("close", () => this.#input && process.kill(process.pid, "SIGINT"));
  }

  get width(): number {
    return (this.isLive && process.stderr.columns) || 100;
  }

  /** Whether the person has begun to type. */
  get isTyping(): boolean {
    return Boolean(this.#input?.line);
  }

  line(text: string): void {
    this.#erase();
    write(2, `${text}\n`);
    this.#draw();
  }

  status(text: string): void {
    const status = Bun.sliceAnsi(text, 0, this.width - 2);
    if (status === this.#status) return;
    this.#status = status;
    this.#draw();
  }

  /** Lends the terminal to another program, such as an editor. */
  lend<T>(work: () => T): T {
    this[Symbol.dispose]();
    try {
      return work();
    } finally {
      this.#listen();
    }
  }

  #erase(): void {
    if (!this.isLive) return;
    const rows = this.#input?.getCursorPos().rows ?? 0;
    write(2, `${rows > 0 ? `\x1b[${rows}A` : ""}\r\x1b[J`);
  }

  #draw(): void {
    if (this.isLive && !this.#input) write(2, `\r\x1b[K${this.#status}`);
    this.#input?.setPrompt(this.#status);
    this.#input?.prompt(true);
  }

  [Symbol.dispose](): void {
    this.#erase();
    const input = this.#input;
    this.#input = undefined;
    input?.close();
  }
}

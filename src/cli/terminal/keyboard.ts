import { StdinBuffer } from "@earendil-works/pi-tui";
import { orNothing } from "../../base/user-error.ts";
import { write } from "./output.ts";

/** Asks the terminal to mark a paste, and to tell Shift-Enter from Enter in either of the two ways that terminals have. */
const MODES_ON = "\x1b[?2004h\x1b[>1u\x1b[>4;1m";
const MODES_OFF = "\x1b[>4m\x1b[<u\x1b[?2004l";
/** Esc is also how an arrow key begins, whose rest may come late over SSH. */
const ESCAPE_MS = 50;
/** Several lines at once, from a terminal that does not mark a paste. A line break at the end is the Enter key. */
const UNMARKED_PASTE = /^([\P{Cc}\t]+[\r\n][\P{Cc}\t\r\n]*\P{Cc})([\r\n]?)$/u;

/** Reads the terminal's keys one by one, and each paste as a whole. */
export class Keyboard {
  readonly #buffer = new StdinBuffer({ escapeTimeout: ESCAPE_MS });
  #isInPaste = false;

  constructor(
    private readonly onKey: (key: string) => void,
    private readonly onPaste: (text: string) => void,
  ) {
    this.#buffer.on("data", onKey);
    this.#buffer.on("paste", (text) => {
      this.#isInPaste = false;
      onPaste(text);
    });
  }

  readonly #read = (data: string): void => {
    this.#isInPaste ||= data.includes("\x1b[200~");
    const [, pasted, enter] = (!this.#isInPaste && data.match(UNMARKED_PASTE)) || [];
    if (pasted) this.onPaste(pasted);
    else this.#buffer.process(data);
    if (enter) this.onKey("\r");
  };

  start(): void {
    process.stdin.setRawMode(true).setEncoding("utf8").on("data", this.#read).resume();
    write(2, MODES_ON);
  }

  stop(): void {
    write(2, MODES_OFF);
    process.stdin.off("data", this.#read).pause();
    // A terminal that has hung up has no mode to restore.
    orNothing(() => process.stdin.setRawMode(false));
  }
}

import { CURSOR_MARKER } from "@earendil-works/pi-tui";
import { wrap } from "./layout.ts";
import { isTerminal, widthOf, write } from "./output.ts";

/** A terminal that knows these shows the whole frame at once. */
const [BEGIN_FRAME, END_FRAME] = ["\x1b[?2026h\x1b[?25l", "\x1b[?2026l"];
const SHOW_CURSOR = "\x1b[?25h";
/** It starts in the second column, since tmux copies the screen into its history when it is erased from its very corner. */
const ERASE_BELOW = "\r \x1b[J\r\x1b[2K";
/** The marks with which the library's editor says where the cursor is. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are escape sequences
const CURSOR_MARKS = /\x1b_[^\x07]*\x07/g;

const moveBy = (rows: number) => (rows === 0 ? "" : `\x1b[${Math.abs(rows)}${rows < 0 ? "A" : "B"}`);

/**
 * Lines that are written once and then belong to the terminal's scrollback, above a few live rows that are drawn again.
 * Without a terminal, only the lines are written. The library's own screen is not used, since it erases the scrollback
 * at each resize.
 */
export class Screen {
  readonly isLive = isTerminal(2);
  /** Nothing is written while another program has the terminal. */
  #isPaused = false;
  #isDue = false;
  #unwritten: string[] = [];
  #endsInGap = true;
  #drawn = { rows: [] as string[], width: 0, cursorRow: 0, cursorColumn: 0 };

  constructor(private readonly liveRows: (width: number) => string[]) {}

  get width(): number {
    return widthOf(2);
  }

  get height(): number {
    return process.stderr.rows || 24;
  }

  /** Adds text, wrapped to the width. It must be harmless already. */
  line(text: string): void {
    this.lines(this.isLive ? wrap(text, this.width) : text.split("\n"));
  }

  /** Adds lines as they are. */
  lines(lines: string[]): void {
    if (lines.length === 0) return;
    this.#endsInGap = lines.at(-1) === "";
    if (this.isLive) this.#unwritten.push(lines.join("\r\n"));
    else write(2, `${lines.join("\n")}\n`);
    this.refresh();
  }

  /** Adds an empty line, unless the last one is. */
  gap(): void {
    if (!this.#endsInGap) this.lines([""]);
  }

  get endsInGap(): boolean {
    return this.#endsInGap;
  }

  /** Draws soon, so that many changes make one frame. */
  refresh(): void {
    if (!this.isLive || this.#isDue) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      if (!this.#isPaused) this.#draw(this.liveRows(this.width).slice(1 - Math.max(2, this.height)));
    });
  }

  /** Writes what is due, and takes the live rows away. */
  pause(): void {
    if (this.isLive && !this.#isPaused) this.#draw([]);
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    this.refresh();
  }

  /** Scrolls all that is on the screen into the scrollback. */
  clear(): void {
    this.pause();
    write(2, `${"\n".repeat(this.height - 1)}\x1b[H`);
    this.resume();
  }

  /** Draws from the first row that differs, so that a slow link carries little. */
  #draw(marked: string[]): void {
    const { width } = this;
    const old = this.#drawn;
    const rows = marked.map((row) => Bun.sliceAnsi(row.replace(CURSOR_MARKS, "").trimEnd(), 0, width));
    const markedRow = marked.findIndex((row) => row.includes(CURSOR_MARKER));
    const lastRow = Math.max(0, rows.length - 1);
    const cursorRow = markedRow < 0 ? lastRow : markedRow;
    const cursorColumn = Bun.stringWidth(marked[markedRow]?.split(CURSOR_MARKER)[0] ?? "");

    const lines = this.#unwritten.splice(0);
    const drawn = { rows, width, cursorRow, cursorColumn };
    if (lines.length === 0 && Bun.deepEquals(drawn, old)) return;
    const mayKeep = lines.length === 0 && width === old.width ? Math.min(lastRow, old.rows.length - 1) : 0;
    let kept = 0;
    while (kept < mayKeep && rows[kept] === old.rows[kept]) kept += 1;
    const frame = [
      BEGIN_FRAME + moveBy(kept - this.#rowsAboveCursor()) + ERASE_BELOW,
      ...lines.map((line) => `${line}\r\n`),
      rows.slice(kept).join("\r\n"),
      `${moveBy(cursorRow - lastRow)}\x1b[${cursorColumn + 1}G`,
      markedRow >= 0 || rows.length === 0 ? SHOW_CURSOR : "",
      END_FRAME,
    ];
    write(2, frame.join(""));
    this.#drawn = drawn;
  }

  /** A terminal that has become narrower has wrapped the rows that were drawn. */
  #rowsAboveCursor(): number {
    const { rows, cursorRow, cursorColumn } = this.#drawn;
    const heights = rows.slice(0, cursorRow).map((row) => Math.ceil(Bun.stringWidth(row) / this.width) || 1);
    return heights.reduce((sum, height) => sum + height, Math.floor(cursorColumn / this.width));
  }
}

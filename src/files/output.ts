const KEPT_BYTES = 1024 * 1024;
const CUT_SEARCH_BYTES = 4096;
const CONTROL = String.raw`\x00-\x08\x0b-\x1f\x7f-\x9f`;
const CONTROLS = new RegExp(`[${CONTROL}]+`, "g");
const LINE_WITH_CONTROLS = new RegExp(`(^|\\n)([^\\n${CONTROL}]*[${CONTROL}][^\\n]*)`, "g");

/** What a command printed: all of it up to 2 MiB, and beyond that the first and the last MiB. */
export class Output {
  #buffer = Buffer.alloc(0);
  #length = 0;
  #dropped = 0;

  add(chunk: Uint8Array): void {
    for (let at = 0; at < chunk.length; ) {
      if (this.#length === this.#buffer.length) this.#makeRoom();
      const piece = chunk.subarray(at, at + this.#buffer.length - this.#length);
      this.#buffer.set(piece, this.#length);
      this.#length += piece.length;
      at += piece.length;
    }
  }

  #makeRoom(): void {
    if (this.#length < 4 * KEPT_BYTES) {
      this.#buffer = Buffer.concat([this.#buffer], Math.max(4 * this.#length, 4096));
      return;
    }
    this.#buffer.copyWithin(KEPT_BYTES, this.#length - KEPT_BYTES);
    this.#dropped += this.#length - 2 * KEPT_BYTES;
    this.#length = 2 * KEPT_BYTES;
  }

  /** As clean text, with a line that says how much is left out. */
  read(): string {
    const bytes = this.#buffer.subarray(0, this.#length);
    const total = this.#length + this.#dropped;
    if (total <= 2 * KEPT_BYTES) return clean(bytes);
    const head = bytes.subarray(0, cutNear(bytes, KEPT_BYTES - CUT_SEARCH_BYTES));
    const tail = bytes.subarray(cutNear(bytes, bytes.length - KEPT_BYTES));
    const omittedBytes = total - head.length - tail.length;
    return `${clean(head).trimEnd()}\n[${omittedBytes} bytes left out]\n${clean(tail)}`;
  }
}

/** A place to cut soon after `start`: between lines or words, since half a secret would escape its mask. */
function cutNear(bytes: Buffer, start: number): number {
  const near = bytes.subarray(start, start + CUT_SEARCH_BYTES);
  const gap = near.includes("\n") ? near.indexOf("\n") : near.indexOf(" ");
  if (gap >= 0) return start + gap + 1;
  const characterStart = near.findIndex((byte) => (byte & 0xc0) !== 0x80);
  return start + Math.max(characterStart, 0);
}

// Line by line, so that an escape sequence which never ends swallows no more than its own line.
const clean = (bytes: Buffer): string =>
  bytes.toString("utf8").replace(LINE_WITH_CONTROLS, (_, start, line) => start + lastRedraw(line));

const lastRedraw = (line: string): string =>
  (Bun.stripANSI(line).split("\r").findLast(Boolean) ?? "").replace(CONTROLS, "");

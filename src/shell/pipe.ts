import { dlopen } from "bun:ffi";
import { closeSync, constants, openSync, readSync } from "node:fs";
import { codeOf } from "../files/paths.ts";

const O_CLOEXEC = 0x80000;
const CAPACITY = 64 * 1024;
const MAX_PAUSE_MS = 50;
/** How long to keep reading without a pause after a flood was last seen. */
const FLOOD_MS = 2;

let pipe2: ((fds: Int32Array, flags: number) => number) | undefined;
const chunk = Buffer.alloc(CAPACITY);

/**
 * A real pipe for a command's output. Bun gives a child a socket, on which `echo failed > /dev/stderr` fails.
 * It is polled, since a stream would keep Loa alive for a background job, and pile up garbage during a flood.
 */
export class Pipe {
  /** For the command. Close it once the command has it. */
  readonly writer: number;
  #reader?: number;
  #floodUntil = 0;

  /** `receive` must copy the bytes that it keeps. */
  constructor(private readonly receive: (bytes: Uint8Array) => void) {
    pipe2 ??= dlopen("libc.so.6", { pipe2: { args: ["ptr", "i32"], returns: "i32" } }).symbols.pipe2;
    const fds = new Int32Array(2);
    if (pipe2(fds, O_CLOEXEC) !== 0) throw new Error("too many files are open");
    const [blockingReader = -1, writer = -1] = fds;
    this.writer = writer;
    this.#reader = openSync(`/proc/self/fd/${blockingReader}`, constants.O_RDONLY | constants.O_NONBLOCK);
    closeSync(blockingReader);
    this.#poll(1);
  }

  /** Takes in what the pipe holds now, and returns how many bytes that was. */
  drain(): number {
    let total = 0;
    try {
      // A command may have enlarged the pipe, or may fill it as fast as it is read.
      while (this.#reader !== undefined && total < 16 * CAPACITY) {
        const length = readSync(this.#reader, chunk, 0, CAPACITY, null);
        this.receive(chunk.subarray(0, length));
        total += length;
        if (length > 0) continue;
        closeSync(this.#reader);
        this.#reader = undefined;
      }
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") throw error;
    }
    return total;
  }

  #poll(pauseMs: number): void {
    const bytes = this.drain();
    if (this.#reader === undefined) return;
    if (bytes >= CAPACITY / 2) this.#floodUntil = performance.now() + FLOOD_MS;
    const pause = bytes > 0 ? 1 : pauseMs;
    if (performance.now() < this.#floodUntil) setImmediate(() => this.#poll(1));
    else setTimeout(() => this.#poll(Math.min(2 * pause, MAX_PAUSE_MS)), pause).unref();
  }
}

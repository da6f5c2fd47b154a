import { dlopen } from "bun:ffi";

const O_CLOEXEC = 0x80000;

let pipe2: ((fds: Int32Array, flags: number) => number) | undefined;

/** A real pipe. Bun gives a child a socket, on which `echo failed > /dev/stderr` fails. */
export function openPipe(): { reader: number; writer: number } {
  pipe2 ??= dlopen("libc.so.6", { pipe2: { args: ["ptr", "i32"], returns: "i32" } }).symbols.pipe2;
  const fds = new Int32Array(2);
  if (pipe2(fds, O_CLOEXEC) !== 0) throw new Error("too many files are open");
  const [reader = -1, writer = -1] = fds;
  return { reader, writer };
}

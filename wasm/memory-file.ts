/**
 * Native code cannot open a file inside the executable, and the temp folder may be read-only or noexec.
 * A memfd gives such a file a real path, and leaves nothing behind.
 */
import { dlopen } from "bun:ffi";
import { closeSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const CLOSE_ON_EXEC = 1;
/** Called by number, since glibc has a function for it only from 2.27 on. */
const MEMFD_CREATE = process.arch === "arm64" ? 279 : 319;

/** A copy of `file` in memory, until it is disposed of. Keep that of a library: the loader knows libraries by their path. */
export function memoryFile(file: string): { path: string } & Disposable {
  const libc = dlopen("libc.so.6", { syscall: { args: ["i64", "ptr", "u64"], returns: "i32" } });
  const fd = libc.symbols.syscall(MEMFD_CREATE, Buffer.from(`${basename(file)}\0`), CLOSE_ON_EXEC);
  writeFileSync(fd, readFileSync(file));
  return { path: `/proc/self/fd/${fd}`, [Symbol.dispose]: () => closeSync(fd) };
}

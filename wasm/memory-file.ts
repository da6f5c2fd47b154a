/**
 * Native code cannot open a file inside the executable, and the temp folder may be read-only or noexec.
 * A memfd gives such a file a real path, and leaves nothing behind.
 */
import { dlopen } from "bun:ffi";
import { closeSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const CLOSE_ON_EXEC = 1;
const DESCRIPTORS = "/proc/self/fd";

/** A copy of `file` in memory, until it is disposed of. */
export function memoryFile(file: string): { path: string } & Disposable {
  const libc = dlopen("libc.so.6", { memfd_create: { args: ["ptr", "u32"], returns: "i32" } });
  const fd = libc.symbols.memfd_create(Buffer.from(`${basename(file)}\0`), CLOSE_ON_EXEC);
  writeFileSync(fd, readFileSync(file));
  return { path: `${DESCRIPTORS}/${fd}`, [Symbol.dispose]: () => closeSync(fd) };
}

/** A library stays loaded for good, so every thread, now or later, must use the one copy. */
export function libraryPath(file: string): string {
  const isCopy = (path: string) => {
    try {
      return readlinkSync(path) === `/memfd:${basename(file)} (deleted)`;
    } catch {
      return false; // Closed since it was listed.
    }
  };
  return (
    readdirSync(DESCRIPTORS)
      .map((fd) => `${DESCRIPTORS}/${fd}`)
      .find(isCopy) ?? memoryFile(file).path
  );
}

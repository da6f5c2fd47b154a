/** Writing to the terminal. Text from a model or a repository passes through `harmless`, so it cannot drive it. */

import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { someOf } from "../../task/describe.ts";

const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Shows control characters as escapes, so that what a person reads is what is there. */
export const harmless = (text: string): string =>
  text.replaceAll("\r\n", "\n").replace(CONTROLS, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);

/** Writes all of `text` before it returns. A reader that has gone, such as `head`, is no fault. */
export function write(fd: 1 | 2, text: string | Uint8Array): void {
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(fd, rest));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EPIPE" || code === "EIO") return;
      if (code !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
}

export const print = (text: string): undefined => void write(1, `${harmless(text)}\n`);
export const printJson = (value: unknown): undefined => void write(1, `${JSON.stringify(value)}\n`);
export const warn = (text: string): void => write(2, `loa: ${harmless(text)}\n`);

/** Warns about some paths, if there are any. */
export function warnOf(what: string, paths: Iterable<string>): void {
  const all = [...new Set(paths)];
  if (all.length > 0) warn(`${what}: ${someOf(all, 10)}`);
}

export const isTerminal = (fd: 0 | 1 | 2): boolean => isatty(fd) && process.env.TERM !== "dumb";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, blue: 34 };
export type Style = keyof typeof CODES | "plain";
export type Paint = (style: Style, text: string) => string;

/** Makes text harmless and, on a terminal without NO_COLOR, gives it a style. */
export function painter(fd: 1 | 2): Paint {
  const coloured = isTerminal(fd) && !process.env.NO_COLOR;
  return (style, text) =>
    coloured && style !== "plain" ? `\x1b[${CODES[style]}m${harmless(text)}\x1b[0m` : harmless(text);
}

export const indent = (text: string, by = "  "): string => text.replace(/^/gm, by);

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

let diverted: ((text: string) => void) | undefined;

/** Hands what `print` and `warn` say to a screen, whose live rows it would otherwise be written over. */
export function divertOutput(to: (text: string) => void): Disposable {
  diverted = to;
  return { [Symbol.dispose]: () => (diverted = undefined) };
}

const say = (fd: 1 | 2, text: string) => (diverted ? diverted(harmless(text)) : write(fd, `${harmless(text)}\n`));

export const print = (text: string): undefined => void say(1, text);
export const printJson = (value: unknown): undefined => void write(1, `${JSON.stringify(value)}\n`);
export const warn = (text: string): void => say(2, `loa: ${text}`);

/** Warns about some paths, if there are any. */
export function warnOf(what: string, paths: Iterable<string>): void {
  const all = [...new Set(paths)];
  if (all.length > 0) warn(`${what}: ${someOf(all, 10)}`);
}

export const isTerminal = (fd: 0 | 1 | 2): boolean => isatty(fd) && process.env.TERM !== "dumb";

/** A file or a pipe gets long lines, which can be searched. */
export const widthOf = (fd: 1 | 2): number =>
  isTerminal(fd) ? (fd === 1 ? process.stdout : process.stderr).columns || 100 : 1000;

export const hasColour = (fd: 1 | 2): boolean => isTerminal(fd) && !process.env.NO_COLOR;

/** The codes that begin and end each style. They use the terminal's own palette, so they suit any theme. */
const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  struck: [9, 29],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
};
export type Style = keyof typeof CODES | "plain";
export type Paint = (style: Style, text: string) => string;

/** Styles text that is harmless already, and may hold other styles. Each line is styled by itself, after its margin. */
export function styler(fd: 1 | 2): Paint {
  const coloured = hasColour(fd);
  return (style, text) => {
    if (!coloured || style === "plain") return text;
    const [begin, end] = CODES[style];
    return text.replace(/\S.*/g, `\x1b[${begin}m$&\x1b[${end}m`);
  };
}

/** Makes text harmless and, on a terminal without NO_COLOR, gives it a style. */
export function painter(fd: 1 | 2): Paint {
  const styled = styler(fd);
  return (style, text) => styled(style, harmless(text));
}

export const indent = (text: string, by = "  "): string => text.replace(/^/gm, by);

import { wideEncodingOf } from "../base/encoding.ts";
import { cutLine, endOfLine } from "../config/secrets.ts";

const decoder = new TextDecoder();

/** The text of a file, for showing: the BOM is dropped and bytes that are not UTF-8 become U+FFFD. Never write it back. */
export function decode(bytes: Uint8Array): string {
  const wide = wideEncodingOf(bytes);
  if (wide !== "UTF-16LE" && wide !== "UTF-16BE") return decoder.decode(bytes);
  const whole = bytes.subarray(0, bytes.length - (bytes.length % 2));
  return new TextDecoder(wide === "UTF-16LE" ? "utf-16le" : "utf-16be").decode(whole);
}

/** Whether the bytes cannot be edited as UTF-8. Git's rule is a NUL near the start, which UTF-16 need not have. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0) || wideEncodingOf(bytes) !== undefined;
}

/** Lines without their endings. A lone `\r` ends no line, so the numbers agree with tree-sitter's. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export const joinLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");

/** At most `max` characters: the start and the end of a longer line, with the amount left out between them. */
export function capLine(line: string, max: number): string {
  if (line.length <= max) return line;
  const half = Math.floor((max - `[… ${line.length} characters …]`.length) / 2);
  if (half < 1) return line.slice(0, Math.max(0, max)).toWellFormed();
  const [start, end] = [cutLine(line, half), endOfLine(line, half)];
  return `${start}[… ${line.length - start.length - end.length} characters …]${end}`;
}

export function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** The offset of each line, and after a final line ending the length of the text. */
export function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

/** The names and words of a text, in any script. */
export const wordsIn = (text: string): Set<string> => new Set(text.match(/[\p{L}\p{N}_$]+/gu));

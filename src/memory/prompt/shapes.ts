/** Parts of a file that are known by their look, in any language. */
const COMMENT = /^\s*(\/\/|\/\*|\*|#(?!\s*(include|if|define|pragma|\[))|--|<\?php\s*$)/;
const LICENCE = /copyright|licensed under|spdx-license|permission is hereby granted|all rights reserved/i;
/** A shorter notice costs less than the doubt about what the missing lines hold. */
const LICENCE_CHARS = 300;
/** A longer comment holds more than a licence. */
const LICENCE_LINES = 45;

/** The first line after the licence that opens a file, or 1 if there is none. */
export function afterLicence(lines: string[]): number {
  let end = 0;
  for (let isOpen = false; end < LICENCE_LINES && (isOpen || COMMENT.test(lines[end] ?? "")); ) {
    const line = lines[end++] ?? "";
    if (line.includes("*/")) break;
    isOpen ||= /^\s*\/\*/.test(line);
  }
  const header = lines.slice(0, end).join("\n");
  if (end === LICENCE_LINES || header.length < LICENCE_CHARS || !LICENCE.test(header)) return 1;
  while (lines[end]?.trim() === "") end++;
  return end + 1;
}

const TABLE_ROWS = 12;
const LITERAL = String.raw`(-?\d[\w.]*|"[^"]*"|'[^']*')`;
const ROW = new RegExp(String.raw`^\s*([[({]?\s*${LITERAL}\s*[,:]|[\w. ]{1,80}(=>|[=:])\s*${LITERAL}|#define )`);

/** Rows of constants hold many words, and so match many requests by chance. */
export function isTable(lines: string[]): boolean {
  const code = lines.filter((line) => /\w/.test(line) && !COMMENT.test(line));
  return code.length >= TABLE_ROWS && code.filter((line) => ROW.test(line)).length >= 0.8 * code.length;
}

export const IMPORT =
  /^(import|from|use|using|require(_relative|_once)?|#\s*include)\b|^(const|let|var|\}) .*\brequire\(|^\} from /;

/** The run of imports among these lines, to the end of the last one. */
export function importsAmong(lines: string[], start: number, end: number): { start: number; end: number } {
  let last = start + lines.slice(start - 1, end).findLastIndex((line) => IMPORT.test(line));
  if (/[({]\s*$/.test(lines[last - 1] ?? "")) while (last < end && !/^[)}]/.test(lines[last - 1] ?? "")) last++;
  return { start, end: last };
}

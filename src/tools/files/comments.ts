/** The comment above a symbol is no part of it, but must not be doubled by a new one or outlive what it describes. */
import { languageOf } from "../../syntax/languages.ts";

const COMMENT = /^\s*(\/\/|\/\*|\*( |\/|$)|#( |$)|--( |-|$))/;

/**
 * The first line of the comment that goes with the symbol at line `start`, when `sent` takes its place: one that `sent`
 * retypes, or the symbol's documentation if `sent` has its own or is empty. It is `start` if there is none.
 */
export function startWithComment(path: string, file: string[], start: number, name: string, sent: string[]): number {
  const first = sent.find((line) => line.trim())?.trim();
  if (!languageOf(path) || (first && !COMMENT.test(first))) return start;
  const above = file.slice(0, start - 1);
  const comment = above.slice(above.findLastIndex((line) => !COMMENT.test(line)) + 1).map((line) => line.trim());
  // Go marks documentation by nothing but the name as its first word.
  const opensDoc = (line: string) => /^(\/\*\*|\/\/\/ (?!<reference))/.test(line) || line.startsWith(`// ${name} `);
  const opening = first && !opensDoc(first) ? (line: string) => line === first : opensDoc;
  // Of several block comments, only the last is the symbol's.
  const at = Math.max(
    comment.findIndex(opening),
    comment.findLastIndex((line) => line.startsWith("/*") && opening(line)),
  );
  return at < 0 ? start : start - comment.length + at;
}

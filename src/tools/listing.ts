import type { Definition } from "../syntax/outline.ts";

const MAX_LINE_CHARS = 1000;
const MOST_VALUES = 5;

/** The start of a line. It does not end inside a word, since half of a secret would not be masked. */
export function cutLine(line: string, maxChars: number): string {
  const start = line.slice(0, maxChars).toWellFormed();
  return line.length > maxChars ? start.replace(/(?<=[^\w+/-])[\w+/-]{1,200}$/, "") : start;
}

/**
 * Lines `start` to `end` as `12|text`, as many as fit. `end` in the answer is the last one shown, and `whole` is
 * false if one was too long to show in full.
 */
export function numberLines(lines: string[], start: number, end: number, maxChars: number) {
  const longest = start === end ? maxChars : Math.min(MAX_LINE_CHARS, maxChars);
  const shown: string[] = [];
  let [size, whole] = [0, true];
  for (let number = start; number <= Math.min(end, lines.length); number++) {
    const line = lines[number - 1] ?? "";
    const kept = cutLine(line, longest);
    const cut = line.length > longest ? `… [${line.length - kept.length} more characters; use cut or grep -o]` : "";
    const text = `${number}|${kept}${cut}`;
    size += text.length + 1;
    if (size > maxChars && shown.length > 0) break;
    shown.push(text);
    whole &&= !cut;
  }
  return { text: shown.join("\n"), end: start + shown.length - 1, whole };
}

/** A file's definitions with their lines, in as much detail as fits. */
export function outlineText(all: Definition[], maxChars: number): string {
  // Tables of constants would crowd out what does something.
  const isValue = ({ kind, start, end }: Definition) => /^(variable|field|constant)$/.test(kind) && end - start < 10;
  const definitions =
    all.filter(isValue).length > MOST_VALUES && !all.every(isValue) ? all.filter((one) => !isValue(one)) : all;
  const row = ({ start, end, depth }: Definition, label: string) =>
    `${" ".repeat(depth)}${start === end ? start : `${start}-${end}`} ${label}`;
  const forms = [
    () => definitions.map((one) => row(one, one.signature)),
    () => definitions.map((one) => row(one, one.name)),
    () => definitions.filter(({ depth }) => depth === 0).map((one) => row(one, one.name)),
  ];
  let text = "";
  for (const form of forms) {
    text = form().join("\n");
    if (text.length <= maxChars) return text;
  }
  return `${text.slice(0, text.lastIndexOf("\n", maxChars))}\n… and more; use search.`;
}

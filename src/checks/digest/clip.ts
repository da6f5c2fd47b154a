import { capLine } from "../../files/text.ts";

/** The lines if they fit in `maxChars`; else their head and tail, and how many were left out between. */
export function headAndTail(lines: string[], maxChars: number): string {
  const whole = lines.join("\n");
  if (whole.length <= maxChars) return whole;
  const width = Math.max(Math.floor(maxChars / 4), Math.floor(maxChars / lines.length) - 1);
  const capped = lines.map((line) => capLine(line, width));
  if (capped.join("\n").length <= maxChars) return capped.join("\n");

  const room = maxChars - leftOut(lines.length).length;
  if (room < 0) return capLine(whole, maxChars);
  // Failures show at the end, so the tail gets the larger share.
  const head = leading(capped, room * 0.4);
  const tail = leading(capped.toReversed(), room - charsIn(head)).reverse();
  return [...head, leftOut(lines.length - head.length - tail.length), ...tail].join("\n");
}

export function leftOut(count: number): string {
  return `[… ${count} line${count === 1 ? "" : "s"} left out …]`;
}

/** As many of the first lines as fit. */
export function leading(lines: string[], maxChars: number): string[] {
  let size = 0;
  const over = lines.findIndex((line) => {
    size += line.length + 1;
    return size > maxChars;
  });
  return over < 0 ? lines : lines.slice(0, over);
}

export function charsIn(lines: string[]): number {
  return lines.reduce((size, line) => size + line.length + 1, 0);
}

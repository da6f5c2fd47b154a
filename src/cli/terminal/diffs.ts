/** Changes to files, as numbered and coloured lines. */
import { type FileDiff, hunksOf } from "../../files/diff.ts";
import { breakAt } from "./layout.ts";
import type { Paint } from "./output.ts";

const STYLES = { "+": "green", "-": "red", " ": "dim" } as const;

/** The rows are made as they are read, so that the start of a huge change costs little. */
export function* diffRows({ before, after }: FileDiff, context: number, width: number, paint: Paint) {
  const hunks = hunksOf(before ?? "", after ?? "", context);
  const last = hunks.at(-1);
  const digits = String(last && Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines)).length;
  const gutter = (text: string | number) => paint("dim", `    ${String(text).padStart(digits)}`);
  for (const hunk of hunks) {
    if (hunk !== hunks[0]) yield gutter("⋮");
    let [old, now] = [hunk.oldStart, hunk.newStart];
    for (const line of hunk.lines) {
      const sign = line[0] as keyof typeof STYLES;
      const number = sign === "-" ? old : now;
      if (sign !== "+") old += 1;
      if (sign !== "-") now += 1;
      for (const [index, row] of breakAt(paint("plain", line.slice(1)), width - digits - 7).entries())
        yield `${gutter(index === 0 ? number : "")} ${paint(STYLES[sign], `${sign} ${row}`)}`.trimEnd();
    }
  }
}

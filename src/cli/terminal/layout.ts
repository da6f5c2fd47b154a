/** Fitting styled text to a terminal's width. */

const NARROWEST = 20;
/** A line's margin, and a mark such as `$` or `✓` that follows it. */
const LEAD = /^( *)((?:[^\p{L}\p{N}\s]|\d+\.) )?/u;

export const withoutTabs = (text: string): string => text.replaceAll("\t", "    ");

/** Wraps between words, each line under its own start. A longer word stays whole, so that a path can be copied. */
export const wrap = (text: string, width: number): string[] =>
  withoutTabs(text)
    .split("\n")
    .flatMap((line) => {
      if (Bun.stringWidth(line) <= width) return line;
      const [lead = "", margin = ""] = Bun.stripANSI(line).match(LEAD) ?? [];
      const rows = Bun.wrapAnsi(line.trimStart(), Math.max(NARROWEST, width - lead.length)).split("\n");
      return rows.map((row, index) => (index === 0 ? margin : " ".repeat(lead.length)) + row);
    });

/** Breaks a line of code at the edge, and keeps every space. */
export const breakAt = (line: string, width: number): string[] =>
  Bun.wrapAnsi(withoutTabs(line), Math.max(NARROWEST, width), { hard: true, wordWrap: false, trim: false }).split("\n");

export const cutTo = (text: string, width: number): string =>
  Bun.sliceAnsi(text, 0, Math.max(1, width), { ellipsis: "…" });

/** The first lines, and then one that says how many more there are. */
export const firstLines = (lines: string[], most: number, more: (count: number) => string): string[] =>
  lines.length > most + 1 ? [...lines.slice(0, most), more(lines.length - most)] : lines;

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

/** The lines, shifted so that the first that is not blank has this indentation. One that lies further left stays. */
export function movedTo(indent: string, lines: string[]): string[] {
  const margin = indentOf(lines.find((line) => line.trim()) ?? "");
  return lines.map((line) => (line.trim() && line.startsWith(margin) ? indent + line.slice(margin.length) : line));
}

export const withoutMargin = (lines: string[], margin: string): string[] =>
  lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line));

function widthOf(indent: string, tab: number): number {
  return indent.replaceAll("\t", " ".repeat(tab)).length;
}

/**
 * Learns from lines that the model quoted (`sent`) and the same lines in the file (`actual`) how to indent `added` lines
 * the file's way. Undefined unless the two differ by one shift, or by tabs against spaces, or both.
 */
export function reindenter(
  sent: string[],
  actual: string[],
  added: string[],
  fileUsesTabs: boolean,
): ((line: string) => string) | undefined {
  const pairs = sent.flatMap((line, i) =>
    line.trim() ? [{ from: indentOf(line), to: indentOf(actual[i] ?? "") }] : [],
  );
  if (pairs.every(({ from, to }) => from === to)) return (line) => line;

  const addedIndents = added.filter((line) => line.trim()).map(indentOf);
  const indents = [...pairs.flatMap(({ from, to }) => [from, to]), ...addedIndents];
  const readings = [4, 2, 8, 3].flatMap((tab) => {
    const [shift = 0, ...others] = new Set(pairs.map(({ from, to }) => widthOf(to, tab) - widthOf(from, tab)));
    const possible = others.length === 0 && addedIndents.every((indent) => widthOf(indent, tab) + shift >= 0);
    // One space over a level is the margin of a block comment.
    return possible ? [{ tab, shift, even: indents.every((indent) => widthOf(indent, tab) % tab <= 1) }] : [];
  });
  const reading =
    readings.find(({ tab, shift, even }) => even && shift === 0 && tab >= 4) ??
    readings.find(({ even }) => even) ??
    readings[0];
  if (!reading) return undefined;

  const { tab, shift } = reading;
  const known = new Map(pairs.map(({ from, to }) => [from, to]));
  const useTabs = pairs.some(({ to }) => to) ? pairs.some(({ to }) => to.includes("\t")) : fileUsesTabs;
  return (line) => {
    if (!line.trim()) return "";
    const indent = indentOf(line);
    const width = widthOf(indent, tab) + shift;
    const built = useTabs ? "\t".repeat(Math.floor(width / tab)) + " ".repeat(width % tab) : " ".repeat(width);
    return (known.get(indent) ?? built) + line.slice(indent.length);
  };
}

/** Cuts the lines of a command's output into parts. */

interface Section {
  /** What the groups of the opening pattern captured. */
  title: string[];
  body: string[];
  /** The index of the opening line. */
  at: number;
}

/** Each line that matches `opening`, with the lines after it up to the next such line or one that matches `closing`. */
export function sections(lines: string[], opening: RegExp, closing: RegExp): Section[] {
  const found: Section[] = [];
  let open: Section | undefined;
  for (const [at, line] of lines.entries()) {
    const match = opening.exec(line);
    if (match) {
      open = { title: match.slice(1).map((group) => group ?? ""), body: [], at };
      found.push(open);
    } else if (closing.test(line)) open = undefined;
    else open?.body.push(line);
  }
  return found;
}

/** The lines after the first that matches; none if none does. */
export function linesAfter(lines: string[], marker: RegExp): string[] {
  const at = lines.findIndex((line) => marker.test(line));
  return at < 0 ? [] : lines.slice(at + 1);
}

/** For each line, what `heading` captured last at or above it. */
export function headings(lines: string[], heading: RegExp): string[] {
  let current = "";
  return lines.map((line) => {
    current = heading.exec(line)?.[1] ?? current;
    return current;
  });
}

export function fullName(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(" > ");
}

/** Cuts a Markdown report at its headings. */

export interface Section {
  /** Those that it stands under, the outermost first. The report's title counts only for the text right below it. */
  headings: string[];
  text: string;
}

/** A block of code is matched too, so that a comment in it is not taken for a heading. */
const FENCE = /^ *(?<fence>`{3,}|~{3,})[\s\S]*?^ *\k<fence>/;
const MARKED = /^(?<marks>#{1,6})[ \t]+(?<marked>.+)/;
const UNDERLINED = /(?<=(?<![\s\S])|\n\r?\n)(?<underlined>\S.*)\r?\n(?<line>={3,}|-{3,})$/;
const HEADING = new RegExp([FENCE, MARKED, UNDERLINED].map(({ source }) => source).join("|"), "gm");
const HEADING_CHARS = 80;

export function sectionsOf(report: string, mask: (text: string) => string): Section[] {
  const found = [...report.matchAll(HEADING)].flatMap(({ 0: whole, index, groups = {} }) => {
    const { fence, marks, marked, underlined = "", line } = groups;
    if (fence) return [];
    const level = marks?.length ?? (line?.startsWith("=") ? 1 : 2);
    // A secret that is cut short would no longer be known for one.
    const name = mask(marked ?? underlined)
      .trim()
      .slice(0, HEADING_CHARS)
      .toWellFormed();
    return { level, name, start: index, end: index + whole.length };
  });
  const title = found.slice(1).every(({ level }) => level > 1) && found[0]?.level === 1 ? found[0] : undefined;
  const sections: Section[] = [{ headings: [], text: report.slice(0, found[0]?.start) }];
  let open: typeof found = [];
  for (const [at, heading] of found.entries()) {
    open = [...open.filter((outer) => outer !== title && outer.level < heading.level), heading];
    sections.push({ headings: open.map(({ name }) => name), text: report.slice(heading.end, found[at + 1]?.start) });
  }
  return sections.filter(({ text }) => text.trim());
}

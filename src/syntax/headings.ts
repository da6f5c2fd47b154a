/** The sections of a page in Markdown or reStructuredText, in the shape of a source file's outline. */
import { cutLine } from "../config/secrets.ts";
import type { Definition } from "./outline.ts";

const UNDERLINE = /^([=\-~^#*+])\1{2,}\s*$/;

/** None for a file of another kind. */
export function headingsOf(path: string, lines: string[]): Definition[] {
  if (!/\.(md|mdx|markdown|rst)$/i.test(path)) return [];
  const sections: Definition[] = [];
  const open: { section: Definition; mark: string }[] = [];
  let isCode = false;
  for (const [index, line] of lines.entries()) {
    if (line.startsWith("```")) isCode = !isCode;
    const [, hashes, title = line] = /^(#{1,6}) +(.*)/.exec(line) ?? [];
    const mark = hashes ?? (/^[\p{L}\p{N}`]/u.test(line) ? UNDERLINE.exec(lines[index + 1] ?? "")?.[1] : undefined);
    if (isCode || !mark) continue;
    // A heading ends the last section with its mark, and those inside that one.
    const depth = open.findIndex((outer) => outer.mark === mark || (hashes && outer.mark.length > hashes.length));
    for (const { section } of depth < 0 ? [] : open.splice(depth)) section.end = index;
    const name = cutLine(title.trim(), 80);
    const place = { start: index + 1, end: lines.length, depth: open.length };
    const section = { name, qualified: name, signature: name, kind: "section", doc: "", ...place };
    open.push({ section, mark });
    sections.push(section);
  }
  return sections;
}

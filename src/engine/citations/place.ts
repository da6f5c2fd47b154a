/** Whether a file has the lines that are cited, and the name at those lines. */
import { basename } from "node:path";
import { wordsIn } from "../../files/text.ts";
import { type Definition, isType } from "../../syntax/outline.ts";
import { isDocument } from "../../task/citations.ts";
import { count } from "../../task/describe.ts";
import type { Mention } from "./mentions.ts";

/** A name counts as being at a line that is at most this far away, as one is below its decorator. */
const LINES_OFF = 2;

export const spanOf = ({ start, end }: Mention["ranges"][number]) =>
  end && end > start ? `${start}-${end}` : `${start}`;

/** `total` for `Cart.total`. */
export const ownName = (name: string) => name.split(/\.|::|#/).at(-1) ?? name;

export interface Version {
  path: string;
  lines: string[];
  definitions: Definition[];
}

/** Editors show one more line after the last line break. */
export const lacksLines = ({ lines }: Version, { start, end = start }: Mention["ranges"][number]): boolean =>
  start < 1 || start > Math.max(1, lines.length) || end > lines.length + 1;

/** A name may stand for the file itself, and a document may be cited for anything. */
const needsNoName = (path: string, name: string) =>
  name.endsWith(basename(path)) || wordsIn(path).has(ownName(name)) || isDocument(path);

const linesHolding = (lines: string[], word: string) =>
  lines.flatMap((line, index) => (line.includes(word) && wordsIn(line).has(word) ? [index + 1] : []));

export const lacksName = ({ path, lines }: Version, name: string): boolean =>
  !needsNoName(path, name) && linesHolding(lines, ownName(name)).length === 0;

export function faultOfPlace(version: Version, { path: cited, ranges, name }: Mention): string | undefined {
  const { path, lines, definitions } = version;
  if (ranges.some((range) => lacksLines(version, range))) return `${path} has ${count(lines.length, "line")}.`;
  const word = name && ownName(name.text);
  if (!word || needsNoName(path, name.text)) return undefined;
  const holding = linesHolding(lines, word);
  const own = definitions.filter((definition) => definition.name === word);
  if (holding.length === 0) return name.isBound ? `\`${word}\` is not in that file.` : undefined;
  // With words between, the name may be what the sentence is about, and not what the lines hold.
  if (ranges.length === 0 || (!name.isBound && own.length === 0)) return undefined;

  const isThere = ranges.some(({ start, end = start }) => {
    const around = definitions.findLast((one) => !isType(one) && one.start <= start && start <= one.end);
    const [first, last] = [
      Math.min(start - LINES_OFF, around?.start ?? start),
      Math.max(end + LINES_OFF, around?.end ?? end),
    ];
    return (
      holding.some((line) => first <= line && line <= last) || own.some((one) => one.start <= end && start <= one.end)
    );
  });
  if (isThere) return undefined;
  const file = cited === path ? "" : `${path}:`;
  const places = (own.length > 0 ? own.map(spanOf) : holding).slice(0, 3).join(", ");
  return `\`${word}\` is not there, ${own.length > 0 ? "but" : "nor defined in that file. It is only mentioned"} at ${file}${places}.`;
}

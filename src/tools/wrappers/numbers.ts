/** The numbers of a listing, as in `12|text`, copied into new text. */
import { splitLines } from "../../workspace/text.ts";
import { hasKnownSyntax, inDoubt, isQuoted, isWholeFile, leadOf, parsesWith, type Spot, textOf } from "./spot.ts";

const NUMBER = /^ *(\d+)\|/;
/** As `cat -n`, `grep -n` and other agents number lines. */
const OTHER_NUMBER = /^ *(\d+)(?:\t|→|:)/;
const TABLE = /\.(psv|csv|tsv|dsv|dat|tbl|unl)$/i;

export const isListing = (text: string): boolean =>
  text.trim() !== "" && splitLines(text).every((line) => line === "" || NUMBER.test(line));

export const stripNumbers = (text: string, prefix = NUMBER): string => text.replace(new RegExp(prefix, "gm"), "");

/** Whether lines that begin with a number and a bar are at home at this spot. */
export function holdsRows(spot: Spot): boolean {
  if (TABLE.test(spot.path)) return true;
  if (hasKnownSyntax(spot)) return splitLines(spot.replaced).some((line) => NUMBER.test(line));
  const neighbours = [splitLines(spot.above).at(-1), splitLines(spot.replaced + spot.below)[0]];
  const isRow = (line = "") => /^[^|]*[^|\s]\|/.test(line);
  return neighbours.some(isRow) || splitLines(textOf(spot)).some((line) => NUMBER.test(line));
}

export async function withoutNumbers(sent: string, spot: Spot): Promise<string> {
  const lines = splitLines(sent).filter((line) => line.trim());
  const prefix = [NUMBER, OTHER_NUMBER].find((shape) => lines.some((line) => shape.test(line)));
  if (!prefix) return sent;
  const rows = lines.flatMap((line) => {
    const [whole, number] = prefix.exec(line) ?? [];
    return whole ? { line, number: Number(number), text: line.slice(whole.length) } : [];
  });
  const [file, lead] = [splitLines(textOf(spot)), leadOf(spot)];
  const known = new Set(file);
  const isCode = hasKnownSyntax(spot);
  const isAll = rows.length === lines.length;
  const first = rows[0]?.line === lines[0] ? rows[0] : undefined;
  const stripped = () => {
    if (lines.some((line) => /^…( \d+|$)/.test(line))) throw inDoubt("a listing with lines left out");
    const text = stripNumbers(sent, prefix);
    return first && text.startsWith(lead) ? text.slice(lead.length) : text;
  };

  const worded = rows.filter(({ line, text }) => /[\p{L}\p{N}]/u.test(text) && !known.has(line));
  const copiesItsLine = worded.some(({ number, text }) => file[number - 1] === text);
  if (prefix === OTHER_NUMBER) return isCode && isAll && copiesItsLine ? stripped() : sent;
  if (holdsRows(spot)) return isAll && copiesItsLine ? stripped() : sent;
  if (copiesItsLine || (first && worded.some(({ text }) => known.has(text)))) return stripped();

  // A pattern such as `1|2 =>` is indented, or stands within a line.
  const flush = rows.find((row) => /^\d/.test(row.line) && (row !== first || row.text.startsWith(lead) || isAll));
  const isWithinLine = lines.length === 1 && !first?.text.startsWith(lead) && lead.trim() !== "";
  if (!flush || isWithinLine || (await isQuoted(spot, sent, sent.indexOf(flush.line)))) return sent;
  const rises = isAll && rows.every(({ number }, index) => number > (rows[index - 1]?.number ?? 0));
  const isInPlace = first?.number === spot.above.split("\n").length;
  if (isCode ? isInPlace || (rises && rows.length > 1) : isInPlace && rises && !isWholeFile(spot)) return stripped();
  const columns = new Set(rows.map(({ line }) => line.split("|").length));
  const isTable = columns.size === 1 && !columns.has(2);
  if (isCode ? !(await parsesWith(spot, sent)) : rises && !isTable) throw inDoubt("line numbers, as in 12|");
  return sent;
}

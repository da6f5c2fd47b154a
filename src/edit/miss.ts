import { capLine, splitLines } from "../files/text.ts";
import { indentOf } from "./indent.ts";
import { straightQuotes } from "./match.ts";

const SHOWN_LINES = 12;
/** A line found more often than this, such as `}`, says nothing about the place. */
const COMMON = 20;

/** Says that `old` is not in `text`, and quotes the lines that the model most likely meant. */
export function explainMiss(text: string, old: string): { error: string; lines?: number[] } {
  const lines = splitLines(text);
  const sent = splitLines(old);
  const keys = lines.map(keyOf);
  const wanted = sent.map(keyOf);
  const top = alignByLines(keys, wanted) ?? alignByWords(keys, wanted);
  if (top === undefined)
    return { error: "the old text is not in it, nor anything like it. Read the file and copy the text from it." };

  const wrong = wanted.findIndex((key, i) => key !== keys[top + i]);
  const misindented = sent.findIndex((line, i) => line.trim() && indentOf(line) !== indentOf(lines[top + i] ?? ""));
  const focus = Math.max(0, wrong >= 0 ? wrong : misindented);
  const first = Math.max(0, top + (sent.length > SHOWN_LINES ? Math.max(0, focus - 2) : 0));
  const shown = lines.slice(first, Math.min(first + SHOWN_LINES, Math.max(first, top + sent.length) + 1));
  const cause =
    wrong < 0 && misindented >= 0
      ? `the old text is indented differently: line ${top + focus + 1} has ${describe(lines[top + focus])}, you sent ${describe(sent[focus])}`
      : "the old text is not in it";
  const listing = shown.map((line, i) => `${first + i + 1}|${capLine(line, 240)}`).join("\n");
  return { error: `${cause}. Copy it from the nearest lines:\n${listing}`, lines: shown.map((_, i) => first + i + 1) };
}

function keyOf(line: string): string {
  return straightQuotes(line.trim());
}

function describe(line = ""): string {
  const indent = indentOf(line);
  const tabs = indent.replaceAll(" ", "").length;
  const count = (n: number, noun: string) => (n ? [`${n} ${noun}${n > 1 ? "s" : ""}`] : []);
  return [...count(tabs, "tab"), ...count(indent.length - tabs, "space")].join(" and ") || "no indentation";
}

/** Each line that is in the file votes for the row where the quotation would then start; rare and long lines count most. */
function alignByLines(keys: string[], wanted: string[]): number | undefined {
  const rowsOf = Map.groupBy(keys.keys(), (row) => keys[row]);
  const votes = new Map<number, number>();
  for (const [i, key] of wanted.entries()) {
    const rows = rowsOf.get(key) ?? [];
    if (rows.length > COMMON || !/[\p{L}\p{N}]/u.test(key)) continue;
    for (const row of rows) votes.set(row - i, (votes.get(row - i) ?? 0) + key.length / rows.length);
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Places the quotation's longest line on the line that shares most of its words. */
function alignByWords(keys: string[], wanted: string[]): number | undefined {
  const wordsOf = (line: string) => new Set(line.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const longest = wanted.reduce((a, b) => (b.length > a.length ? b : a), "");
  const target = wordsOf(longest);
  let best: number | undefined;
  let bestShare = 0.25;
  for (const [row, key] of keys.entries()) {
    const words = wordsOf(key);
    const shared = words.intersection(target).size;
    const share = shared / (words.size + target.size - shared);
    if (share > bestShare) [best, bestShare] = [row, share];
  }
  return best === undefined ? undefined : best - wanted.indexOf(longest);
}

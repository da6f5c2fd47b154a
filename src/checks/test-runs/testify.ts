/** Go's testify reports each failed assertion as a table, which says the place and the values twice. */
import { sections } from "./sections.ts";

const ROW = /^ +\t[\w :]+(\t|$)/;
/** Longer values are easier to compare in their diff. */
const SHORT_VALUES = 160;

/** A test's lines, with each table reduced to its place, its message and one form of its values. */
export function withoutTables(body: string[]): string[] {
  const entries: string[][] = [];
  for (const line of body) {
    if ((line && !ROW.test(line)) || entries.length === 0) entries.push([]);
    entries.at(-1)?.push(line);
  }
  return entries.flatMap((entry) => (entry[1]?.includes("Error Trace:") ? readTable(entry) : entry));
}

function readTable(rows: string[]): string[] {
  const cells = sections(rows, /^ +\t(\w[\w ]*): *\t(.*)/, /^\S/);
  const cell = (label: string) =>
    cells
      .filter(({ title }) => title[0] === label)
      .flatMap(({ title, body }) => [title[1] ?? "", ...body.map((line) => line.replace(ROW, ""))]);
  const [place, ...callers] = cell("Error Trace").map((frame) => frame.trim());
  const error = cell("Error");
  const diffAt = error.indexOf("Diff:");
  const words = (diffAt < 0 ? error : error.slice(0, diffAt)).map((line) => line.trim().replace(/^actual +/, "actual"));
  const isLong = diffAt >= 0 && words.join(" ").length > SHORT_VALUES;
  const message = [...cell("Messages").map((line) => `(${line})`), ...(isLong ? words.slice(0, 1) : words)];
  return [
    `${place}: ${message.filter(Boolean).join(" ")}`,
    ...(isLong ? error.slice(diffAt + 1) : []),
    ...callers.map((frame) => `at ${frame}`),
  ].map((line) => `    ${line}`);
}

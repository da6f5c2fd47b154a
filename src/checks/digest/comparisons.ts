/** Shortens what a failed comparison prints to where the expected and the actual value differ. */
import { placeOf } from "../test-runs/frames.ts";
import { leftOut, sizeOf } from "./clip.ts";

const LEGEND = /^\s*[-+]{1,3} (expected|actual|received)( +[-+] \w+)?$/i;
const WHOLE_VALUE = /^\s*(expected|actual):/;
const TELLING_CONTEXT = /^ (?! *(Object|Array) [{[]$).*\p{L}/u;
const LABEL = /^\s*([-+]|[\w ]{1,20}:)/;
/** How much of each side of a diff is shown. Its first line always is. */
const SIDE_CHARS = 120;
/** A line up to this long, such as `total: 3`, is cheap, and says little without its neighbours. */
const SHORT_LINE = 24;
const LONG_VALUE = 200;
const BEFORE_DIFFERENCE = 60;

export function shortComparisons(body: string[]): string[] {
  const parts: string[][] = [];
  let done = 0;
  for (const [start, line] of body.entries()) {
    if (start < done || !LEGEND.test(line)) continue;
    const margin = line.search(/\S/);
    let end = start;
    while (isInDiff(body[end], margin)) end++;
    const diff = body.slice(start, end).map((line) => line.slice(margin));
    parts.push(
      body.slice(done, start),
      shortDiff(diff).map((line) => " ".repeat(margin) + line),
    );
    done = end;
  }
  const rest = done > 0 ? withoutValues(body.slice(done)) : body;
  return fromTheirDifference([...parts.flat(), ...rest]);
}

function isInDiff(line: string | undefined, margin: number): boolean {
  if (line === undefined || line.search(/\S/) < margin) return false;
  const sign = line.charAt(margin);
  return "-+@".includes(sign) || (sign === " " && !placeOf(line));
}

/** The first changed lines of each side. A short one comes with the line above, which most often says where it is. */
function shortDiff(diff: string[]): string[] {
  const kept = diff.filter((line) => LEGEND.test(line)).map((line) => line.replace(/ +[-+] \d+$/, ""));
  const sides = new Map<string, string[]>();
  let dropped = 0;
  for (const [index, line] of diff.entries()) {
    if (!/^[-+]/.test(line) || LEGEND.test(line)) continue;
    const side = sides.getOrInsert(line.charAt(0), []);
    if (side.length > 0 && addsLittle(line, side)) {
      dropped++;
      continue;
    }
    const above = diff[index - 1] ?? "";
    if (isShort(line) && TELLING_CONTEXT.test(above)) kept.push(above);
    kept.push(line);
    side.push(line);
  }
  return dropped > 0 ? [...kept, leftOut(dropped)] : kept;
}

const isShort = (line: string) => line.slice(1).trim().length <= SHORT_LINE;

/** Whether its side is full, or already has this long line with other numbers. */
function addsLittle(line: string, side: string[]): boolean {
  const shape = (text: string) => text.replace(/\d+/g, "");
  if (sizeOf(side) + line.length > SIDE_CHARS) return true;
  return !isShort(line) && side.some((shown) => shape(shown) === shape(line));
}

/** Node prints both values whole, after the diff that has shown them. */
function withoutValues(lines: string[]): string[] {
  let valueMargin: number | undefined;
  return lines.filter((line) => {
    const margin = line.search(/\S/);
    const goesOn = valueMargin !== undefined && (margin > valueMargin || /^\s*[}\]],?$/.test(line));
    if (!goesOn) valueMargin = WHOLE_VALUE.test(line) ? margin : undefined;
    return valueMargin === undefined;
  });
}

/** Two long values, one above the other, are shown from a little before the place where they part. */
function fromTheirDifference(lines: string[]): string[] {
  const shown = [...lines];
  for (let index = 1; index < shown.length; index++) {
    const pair = shown.slice(index - 1, index + 1);
    const labels = pair.map((line) => LABEL.exec(line)?.[0]);
    if (labels.includes(undefined) || labels[0] === labels[1]) continue;
    if (pair.some((line) => line.length <= LONG_VALUE)) continue;
    const [first = "", second = ""] = pair.map((line) => line.replace(LABEL, ""));
    let shared = 0;
    while (shared < first.length && first[shared] === second[shared]) shared++;
    const from = Math.max(0, shared - BEFORE_DIFFERENCE);
    shown[index - 1] = labels[0] + excerpt(first, from);
    shown[index] = labels[1] + excerpt(second, from);
  }
  return shown;
}

function excerpt(value: string, from: number): string {
  const to = from + 2 * BEFORE_DIFFERENCE;
  return `${from > 0 ? " …" : ""}${value.slice(from, to)}${to < value.length ? "…" : ""}`.toWellFormed();
}

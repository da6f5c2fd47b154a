/** Shortens the output of failing tests to what a model needs to mend them. */
import { placeOf, withoutNoise } from "../test-runs/frames.ts";
import type { TestFailure } from "../test-runs/test-run.ts";
import { charsIn, leftOut } from "./clip.ts";

const NAMES_SHOWN = 5;
const VARIANTS_SHOWN = 2;
const MESSAGES_SHOWN = 2;
const MESSAGE = /^[^\s:]+:(\d+): .*[^:]$/;
const VALUE = /0x[\da-f]+|\d+|"[^"]*"|'[^']*'/g;
const VALUE_OR_PLACE = new RegExp(`(\\.[a-z]+:\\d+)|${VALUE.source}`, "g");

/** The lines to show for each kind of failure. Failures are of a kind when they differ only in values. */
export function distinctFailures(failures: TestFailure[]): string[][] {
  // Some runners give many failures one body.
  const tidied = new Map<string[], string[]>();
  const tidy = failures.map((failure) => ({
    ...failure,
    body: tidied.getOrInsertComputed(failure.body, () => essentials(failure)),
  }));
  const kinds = new Map([...tidied.values()].map((body) => [body, kindOf(body)]));
  return [...Map.groupBy(tidy, ({ body }) => kinds.get(body)).values()].map(shown);
}

function essentials({ body, ran }: TestFailure): string[] {
  const lines = unindented(shortComparisons(withoutNoise(body)));
  // Each of a compiler's errors must be mended, however alike they are.
  return ran ? withFewAlike(lines) : lines;
}

/** A test that goes on after a failed assertion may say the same of many values. The rest are given by line. */
function withFewAlike(body: string[]): string[] {
  const shapes = body.map((line) => MESSAGE.test(line) && line.replace(VALUE, ""));
  const alike = Map.groupBy(body.keys(), (index) => shapes[index]);
  return body.flatMap((line, index) => {
    const group = (shapes[index] && alike.get(shapes[index])) || [];
    const firstUnshown = group[MESSAGES_SHOWN];
    if (firstUnshown === undefined || index < firstUnshown) return line;
    if (index > firstUnshown) return [];
    const numbers = new Set(group.slice(MESSAGES_SHOWN).map((other) => body[other]?.match(MESSAGE)?.[1]));
    return `${group.length - MESSAGES_SHOWN} more like it, at line ${firstFew([...numbers])}`;
  });
}

const firstFew = (items: unknown[]) =>
  items.slice(0, NAMES_SHOWN).join(", ") + (items.length > NAMES_SHOWN ? ", …" : "");

function shown(like: TestFailure[]): string[] {
  const [first, ...others] = [...Map.groupBy(like, ({ name }) => name).values()].flatMap((same) => same.slice(0, 1));
  if (!first) return [];
  const lines = [`FAIL ${first.name}`, ...first.body];
  if (others.length === 0) return lines;

  const names = others.map(({ name }) => withoutSharedStart(name, first.name));
  lines.push(`${others.length} more like it: ${firstFew(names)}`);
  const seen = new Set(first.body);
  for (const other of others.slice(0, VARIANTS_SHOWN)) {
    const differing = other.body.filter((line) => !seen.has(line));
    if (differing.length > 0)
      lines.push(`${withoutSharedStart(other.name, first.name)} has:`, ...differing.slice(0, 4));
    for (const line of differing) seen.add(line);
  }
  return lines;
}

/** The name without the file and suites that it shares with the one shown above it. */
function withoutSharedStart(name: string, above: string): string {
  const start = /^.*(::| > |\.(?=[tT]est))/.exec(above)?.[0] ?? "";
  return name.startsWith(start) ? name.slice(start.length) : name;
}

function kindOf(body: string[]): string {
  // What is raised in the code under test is one fault, whichever test reached it.
  const raisedInSource = body.some((line) => placeOf(line) === "source");
  return body
    .filter((line) => !(raisedInSource && placeOf(line) === "test"))
    .map((line) => line.replace(VALUE_OR_PLACE, "$1"))
    .join("\n");
}

/** Frames go to the margin; the other lines keep their indentation relative to one another, as in a diff. */
function unindented(body: string[]): string[] {
  const standsAlone = (line: string) => placeOf(line) || /^\d+\|/.test(line);
  const margin = body.reduce(
    (least, line) => (standsAlone(line) ? least : Math.min(least, line.search(/\S/))),
    Infinity,
  );
  return body.map((line) => (standsAlone(line) ? line.trim() : line.slice(margin)));
}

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

/** Shortens what a failed comparison prints to where the expected and the actual value differ. */
function shortComparisons(body: string[]): string[] {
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
  if (charsIn(side) + line.length > SIDE_CHARS) return true;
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

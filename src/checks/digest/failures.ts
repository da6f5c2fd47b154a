import { placeOf, withoutNoise } from "../test-runs/frames.ts";
import type { Failure } from "../test-runs/sections.ts";
import { shortComparisons } from "./comparisons.ts";

const NAMES_SHOWN = 5;
const VARIANTS_SHOWN = 2;
const MESSAGES_SHOWN = 2;
const MESSAGE = /^[^\s:]+:(\d+): .*[^:]$/;
const VALUE = /0x[\da-f]+|\d+|"[^"]*"|'[^']*'/g;
const VALUE_OR_PLACE = new RegExp(`(\\.[a-z]+:\\d+)|${VALUE.source}`, "g");

/** The lines to show for each kind of failure. Failures are of a kind when they differ only in values. */
export function distinctFailures(failures: Failure[]): string[][] {
  // Some runners give many failures one body.
  const tidied = new Map<string[], string[]>();
  const tidy = failures.map((failure) => ({
    ...failure,
    body: tidied.getOrInsertComputed(failure.body, () => essentials(failure)),
  }));
  const kinds = new Map([...tidied.values()].map((body) => [body, kindOf(body)]));
  return [...Map.groupBy(tidy, ({ body }) => kinds.get(body)).values()].map(shown);
}

function essentials({ body, ran }: Failure): string[] {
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

function shown(like: Failure[]): string[] {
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

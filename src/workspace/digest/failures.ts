import { placeOf, withoutNoise } from "../test-runs/frames.ts";
import type { Failure } from "../test-runs/sections.ts";

const NAMES_SHOWN = 5;
const VARIANTS_SHOWN = 2;
const VALUE_OR_PLACE = /(\.[a-z]+:\d+)|0x[\da-f]+|\d+|"[^"]*"|'[^']*'/g;

/** The lines to show for each kind of failure. Failures are of a kind when they differ only in values. */
export function distinctFailures(failures: Failure[]): string[][] {
  // Some runners give many failures one body.
  const tidied = new Map<string[], string[]>();
  const tidy = failures.map((failure) => {
    const body = tidied.get(failure.body) ?? unindented(withoutNoise(failure.body));
    tidied.set(failure.body, body);
    return { ...failure, body };
  });
  const kinds = new Map([...tidied.values()].map((body) => [body, kindOf(body)]));
  return [...Map.groupBy(tidy, ({ body }) => kinds.get(body)).values()].map(shown);
}

function shown(like: Failure[]): string[] {
  const [first, ...others] = [...Map.groupBy(like, ({ name }) => name).values()].flatMap((same) => same.slice(0, 1));
  if (!first) return [];
  const lines = [`FAIL ${first.name}`, ...first.body];
  if (others.length === 0) return lines;

  const names = others.slice(0, NAMES_SHOWN).map(({ name }) => withoutSharedStart(name, first.name));
  lines.push(`${others.length} more like it: ${names.join(", ")}${others.length > NAMES_SHOWN ? ", …" : ""}`);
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
  const start = /^.*(::| > )/.exec(above)?.[0] ?? "";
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

import { sections } from "../test-runs/sections.ts";

/** `place: error…` as most compilers write it, Go's and Maven's errors, and rustc's, whose place follows. */
const ERROR =
  /^(?:(\S+?[:(]\d[\d:,]*\)?)(?::| -) ((?:fatal )?error\b.*|undefined reference.*)|(\S+\.go:\d+:\d+): (.*)|\[ERROR\] (\S+:\[[\d,]+\]) (.*)|()(error(?:\[\w+\])?: .*))/;
const NO_DETAIL = /^(?!\s|\d+ +\||\S+: note: )/;
const PLACES_SHOWN = 12;

/** Each distinct error of a build once, with the places that have it. Warnings and progress are dropped. */
export function buildErrors(lines: string[]): string[][] {
  // Maven says all its errors again at the end.
  const repeatedAt = lines.indexOf("[INFO] BUILD FAILURE");
  const once = repeatedAt < 0 ? lines : lines.slice(0, repeatedAt);
  const errors = sections(once, ERROR, NO_DETAIL).flatMap(({ title, body }) => {
    const arrow = /^ *--> (.*)/.exec(body[0] ?? "")?.[1];
    const [place, message] = [arrow, ...title].filter(Boolean);
    const detail = body.slice(arrow ? 1 : 0).filter((line) => !/^[\s|^~]*$/.test(line));
    return place && message ? [{ place, message, detail }] : [];
  });
  return [...Map.groupBy(errors, ({ message, detail }) => message + symbolOf(detail)).values()].map((like) => {
    const [first, ...others] = new Set(like.map((error) => error.place));
    const more = others.length > PLACES_SHOWN ? ", …" : "";
    const also = others.length ? [`  ${others.length} more at ${others.slice(0, PLACES_SHOWN).join(", ")}${more}`] : [];
    return [`${first}: ${like[0]?.message}`, ...(like[0]?.detail ?? []), ...also];
  });
}

/** The last lines, which say how the build ended. Warnings and Maven's advice on its own options do not. */
export function buildEnding(lines: string[]): string[] {
  const telling = /^(?!warning|\[ERROR\] (?!Failed to execute)|\[INFO\] (?!BUILD))\S/;
  return lines.filter((line) => telling.test(line)).slice(-3);
}

/** Javac's message leaves the name that it cannot find to a line below. */
function symbolOf(detail: string[]): string {
  return detail.find((line) => line.trimStart().startsWith("symbol:")) ?? "";
}

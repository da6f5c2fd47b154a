import { capLine, splitLines } from "../../files/text.ts";
import { isLibraryFrame } from "../test-runs/frames.ts";
import { LINE_WIDTH, plainText, printedRuns } from "../test-runs/read.ts";
import { sections } from "../test-runs/sections.ts";
import { charsIn, headAndTail, leading, leftOut } from "./clip.ts";
import { distinctFailures } from "./test-output.ts";

/** Output of up to this many characters is shown whole: asking for what was left out would cost the model more. */
const SHORT = 1200;
/** A failure gets at least this many characters. Those that then find no room are only named. */
const LEAST_PER_FAILURE = 500;

interface DigestOptions {
  passed: boolean;
  maxChars: number;
  root: string;
  /** Of a check, only the failures matter. A model that runs the tests itself may want what they print. */
  isCheck?: boolean;
}

/** What a model needs of a command's output, in at most `maxChars`. */
export function digestOutput(output: string, options: DigestOptions): string {
  const { passed, maxChars, root } = options;
  const text = plainText(output);
  const isShort = text.length <= Math.min(SHORT, maxChars);
  if (isShort && !options.isCheck) return text;

  const prefix = `${root.replace(/\/$/, "")}/`;
  const lines = splitLines(prefix === "/" ? text : text.replaceAll(`file://${prefix}`, "").replaceAll(prefix, ""));
  const runs = printedRuns(lines);
  const failures = runs.flatMap((run) => run.failures);
  const summary = runs.flatMap((run) => run.summary).map((line) => line.replace(/^=+ | =+$/g, "").trim());
  // A pipe or `|| true` hides the exit status, so failures count even in a run that passed.
  if (failures.length > 0) {
    const notPassing = summary.filter((line) => !/^(ok\s|test result: ok)/.test(line));
    return report(distinctFailures(failures), notPassing, maxChars);
  }
  if (passed && summary.length > 0 && !isShort)
    return headAndTail([leftOut(lines.length - summary.length), ...summary], maxChars);
  if (text.length <= maxChars) return text;
  if (passed) return headAndTail(splitLines(text), maxChars);

  const errors = buildErrors(lines.map((line) => capLine(line, LINE_WIDTH)));
  const ownLines = lines.filter((line) => !isLibraryFrame(capLine(line, LINE_WIDTH)));
  if (errors.length > 0) return report(errors, buildEnding(ownLines), maxChars);
  return headAndTail(ownLines, maxChars);
}

/** As many failures as fit, the first lines of the rest, and the summary. */
function report(failures: string[][], summary: string[], maxChars: number): string {
  const ending = headAndTail(summary, Math.floor(maxChars / 4));
  const room = maxChars - ending.length;
  const whole = failures.map((lines) => lines.join("\n"));
  if (charsIn(whole) <= room) return [...whole, ending].join("\n");

  const forNames = failures.length > 1 ? Math.floor(room / 5) : 0;
  const share = Math.min(room - forNames - 1, Math.max(LEAST_PER_FAILURE, fairShare(whole, room - forNames)));
  const clipped = failures.map((lines) => headAndTail(lines, share));
  const shown = leading(clipped, room - forNames);
  const rest = failures.slice(shown.length).map((lines) => lines[0] ?? "");
  const named = rest.length > 0 ? [headAndTail([`${rest.length} more:`, ...rest], room - charsIn(shown) - 1)] : [];
  return capLine([...shown, ...named, ending].join("\n"), maxChars);
}

/** The size to cut the long texts to so that all fit, the short ones staying whole. */
function fairShare(texts: string[], room: number): number {
  const sizes = texts.map((text) => text.length + 1).sort((a, b) => a - b);
  let left = room;
  for (const [i, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - i));
    if (size > share) return share - 1;
    left -= size;
  }
  return room;
}

/** `place: error…` as most compilers write it, Go's and Maven's errors, and rustc's, whose place follows. */
const ERROR =
  /^(?:(\S+?[:(]\d[\d:,]*\)?)(?::| -) ((?:fatal )?error\b.*|undefined reference.*)|(\S+\.go:\d+:\d+): (.*)|\[ERROR\] (\S+:\[[\d,]+\]) (.*)|()(error(?:\[\w+\])?: .*))/;
const NO_DETAIL = /^(?!\s|\d+ +\||\S+: note: )/;
const PLACES_SHOWN = 12;

/** Each distinct error of a build once, with the places that have it. Warnings and progress are dropped. */
function buildErrors(lines: string[]): string[][] {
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
function buildEnding(lines: string[]): string[] {
  const telling = /^(?!warning|\[ERROR\] (?!Failed to execute)|\[INFO\] (?!BUILD))\S/;
  return lines.filter((line) => telling.test(line)).slice(-3);
}

/** Javac's message leaves the name that it cannot find to a line below. */
function symbolOf(detail: string[]): string {
  return detail.find((line) => line.trimStart().startsWith("symbol:")) ?? "";
}

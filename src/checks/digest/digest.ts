import { capLine, splitLines } from "../../files/text.ts";
import { isLibraryFrame } from "../test-runs/frames.ts";
import { LINE_WIDTH, parseTestRun, plainText } from "../test-runs/output.ts";
import { buildEnding, buildErrors } from "./build.ts";
import { headAndTail, leading, leftOut, sizeOf } from "./clip.ts";
import { distinctFailures } from "./failures.ts";

/** Up to here a test run is cheaper to read whole than a missing fact is to ask for. */
const SHORT = 1200;
/** Less than this says too little about a failure, so the later ones are only named. */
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
  const run = parseTestRun(lines);
  const summary = run?.summary.map((line) => line.replace(/^=+ | =+$/g, "").trim()) ?? [];
  // A pipe or `|| true` hides the exit status, so failures count even in a run that passed.
  if (run?.failures.length) {
    const notPassing = summary.filter((line) => !/^(ok\s|test result: ok)/.test(line));
    return report(distinctFailures(run.failures), notPassing, maxChars);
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
  if (sizeOf(whole) <= room) return [...whole, ending].join("\n");

  const forNames = failures.length > 1 ? Math.floor(room / 5) : 0;
  const share = Math.min(room - forNames - 1, Math.max(LEAST_PER_FAILURE, fairShare(whole, room - forNames)));
  const clipped = failures.map((lines) => headAndTail(lines, share));
  const shown = leading(clipped, room - forNames);
  const rest = failures.slice(shown.length).map((lines) => lines[0] ?? "");
  const named = rest.length > 0 ? [headAndTail([`${rest.length} more:`, ...rest], room - sizeOf(shown) - 1)] : [];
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

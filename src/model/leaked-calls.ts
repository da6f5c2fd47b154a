/** Finds the calls that a model wrote as text, and tells them from calls that it only quotes. */
import { CALL_MARKERS, matchAt, readCall, WRAPPING, type WrittenCall } from "./call-formats.ts";
import type { ToolSpec } from "./types.ts";

const FENCE = /```(?:json|xml|tool_call|tool_code)?[ \t]*(?=\n|$)/y;
const INTRODUCES_EXAMPLE =
  /\b(for (example|instance)|an example|example( call)?:|e\.g\.|such as|looks? like( this)?:|(format|syntax)( is)?:|(you|one) (can|could|would) (write|call|send|use))/i;

/** Calls with nothing but wrapping between them. */
interface CallRun {
  opensWith: "marker" | "fence" | "nothing";
  start: number;
  end: number;
  calls: WrittenCall[];
}

/**
 * Returns the calls in `text`, and the text that is left without them.
 * With `lastOnly`, calls count only if nothing follows them: in reasoning, the others are drafts.
 */
export function findLeakedCalls(
  text: string,
  tools: ToolSpec[],
  lastOnly = false,
): { calls: WrittenCall[]; text: string } {
  const found = tools.length > 0 ? Array.from(runsIn(text, tools)) : [];
  const runs = found.filter((run) => isMeant(run, text, tools) && (!lastOnly || run.end === text.length));
  if (runs.length === 0) return { calls: [], text };
  const between = [...runs, undefined].map((run, index) => text.slice(runs[index - 1]?.end, run?.start).trim());
  return { calls: runs.flatMap((run) => run.calls), text: between.filter(Boolean).join("\n") };
}

/** Where the text holds whole calls, be they meant or quoted. */
export const callSpans = (text: string, tools: ToolSpec[]): { start: number; end: number }[] =>
  Array.from(runsIn(text, tools)).filter(({ calls }) => calls.every((call) => call.arguments !== undefined));

/** The whole calls that stand on lines of their own amid prose. The text alone does not say whether they are meant. */
export const callsAmidProse = (text: string, tools: ToolSpec[]): (WrittenCall & { arguments: string })[] =>
  Array.from(runsIn(text, tools))
    .filter((run) => opensLine(run, text))
    .flatMap(({ calls }) => calls.flatMap((call) => (call.arguments ? { ...call, arguments: call.arguments } : [])));

function* runsIn(text: string, tools: ToolSpec[]): Generator<CallRun> {
  const markers = CALL_MARKERS.map((marker) => RegExp.escape(marker)).join("|");
  // In order: a marker, a code fence, a quotation to step over, and a line that may open with a bare call.
  const candidates = new RegExp(
    `(?:^[ \\t]*)?(${markers})|^ *(\`{3,}|~{3,})|(\`[^\`\\n]+\`|^>.*)|^[ \\t]*[[{<\\w]`,
    "gm",
  );
  for (let found = candidates.exec(text); found; found = candidates.exec(text)) {
    const [, marker, fence, quotation] = found;
    if (quotation) continue;
    const run = readRun(marker ? "marker" : fence ? "fence" : "nothing", text, found.index, tools);
    if (run.calls.length > 0) yield run;
    let resume = run.end;
    if (fence) {
      // The rest of a fenced block is quoted.
      const closing = text.indexOf(`\n${fence}`, Math.max(candidates.lastIndex, run.calls.at(-1)?.end ?? 0));
      resume = closing < 0 ? text.length : closing + 1 + fence.length;
    }
    candidates.lastIndex = Math.max(candidates.lastIndex, resume);
  }
}

function readRun(opensWith: CallRun["opensWith"], text: string, start: number, tools: ToolSpec[]): CallRun {
  const skipWrapping = (from: number): number => {
    let end = matchAt(WRAPPING, text, from)?.end ?? from;
    // One fence may close and the next open. Outside a fenced run, only a fence just inside a marker is wrapping.
    for (let fences = 0; fences < 2; fences++) {
      const isWrapping = opensWith === "fence" || /^```(json\s*\{|\s*<\/)/.test(text.slice(end, end + 16));
      const fence = isWrapping && matchAt(FENCE, text, end);
      if (fence) end = matchAt(WRAPPING, text, fence.end)?.end ?? fence.end;
    }
    return end;
  };
  const run: CallRun = { opensWith, start, end: skipWrapping(start), calls: [] };
  for (let call = readCall(text, run.end, tools); call; call = readCall(text, run.end, tools)) {
    run.calls.push(call);
    run.end = skipWrapping(call.end);
  }
  return opensWith === "marker" && run.calls.length === 0 ? garbled(run, text, tools) : run;
}

/** A line that opens with a marker and goes on like a call is an attempt at one, and no final answer. */
function garbled(run: CallRun, text: string, tools: ToolSpec[]): CallRun {
  const opening = text.slice(run.end, run.end + 80);
  const name = tools.map((tool) => tool.function.name).find((name) => opening.includes(name));
  if (!opensLine(run, text) || !(name || /^([\w.:-]*[{[(<]|$)/.test(opening))) return run;
  return { ...run, end: text.length, calls: [{ name: name ?? "", arguments: undefined, end: text.length }] };
}

const opensLine = ({ start }: CallRun, text: string) => start === 0 || text[start - 1] === "\n";

function isMeant(run: CallRun, text: string, tools: ToolSpec[]): boolean {
  if (isIntroducedAsExample(run, text)) return false;
  const endsReply = run.end === text.length;
  if (run.opensWith === "marker") {
    // A call in the middle of a sentence is being talked about.
    return endsReply || opensLine(run, text) || text.slice(run.calls.at(-1)?.end, run.end).endsWith("\n");
  }
  const offered = run.calls.every(({ name }) => tools.some((tool) => tool.function.name === name));
  return offered && (endsReply || (run.start === 0 && run.opensWith === "nothing"));
}

function isIntroducedAsExample(run: CallRun, text: string): boolean {
  const before = text.slice(Math.max(0, run.start - 300), run.start).trimEnd();
  const sentences = before.split(/\n|(?<!e\.g)[.!?]\s/);
  return (before.endsWith(":") || !opensLine(run, text)) && INTRODUCES_EXAMPLE.test(sentences.at(-1) ?? "");
}

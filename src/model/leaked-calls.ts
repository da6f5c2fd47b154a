/** Finds the calls that a model wrote as text, and tells them from calls that it only quotes. */
import { matchAt, readCall, type WrittenCall } from "./call-formats.ts";
import type { ToolSpec } from "./types.ts";

/** Text that opens a call and has no other use. */
export const MARKERS = [
  "<tool_call>",
  "<function=",
  "<function_calls>",
  "<minimax:tool_call>",
  "<invoke name=",
  "<｜DSML｜",
  "<｜tool▁call",
  "<|tool_call",
  "<|python_tag|>",
  "<|start|>assistant",
  "<|channel|>commentary",
  "[TOOL_CALLS]",
  "[TOOL_REQUEST]",
];

/** What stands around and between calls. */
const WRAPPING =
  /(?:\s|<\/?(?:minimax:|｜DSML｜)?(?:tool_calls?|function_calls|tools)>|<\|(?:tool_call(?:s_section)?_(?:begin|start|end)|python_tag|call|eom_id)\|>|<\|start\|>assistant|<\|tool_call>|<tool_call\|>|<｜tool▁calls?▁(?:begin|end)｜>|\[(?:TOOL_CALLS|(?:END_)?TOOL_REQUEST)\]|[[\],;](?=\s*(?:[<{`\]]|\w+\(|$))|\](?=\n))*/y;
const FENCE = /```(?:json|xml|tool_call|tool_code)?[ \t]*(?=\n|$)/y;
const INTRODUCES_EXAMPLE =
  /\b(for (example|instance)|an example|example( call)?:|e\.g\.|such as|looks? like( this)?:|(format|syntax)( is)?:|(you|one) (can|could|would) (write|call|send|use))/i;

interface Run {
  calls: WrittenCall[];
  end: number;
}

/** Returns the calls in `text`, and the text that is left without them. */
export function findLeakedCalls(text: string, tools: ToolSpec[]): { calls: WrittenCall[]; text: string } {
  const calls: WrittenCall[] = [];
  if (tools.length === 0) return { calls, text };
  const markers = MARKERS.map((marker) => RegExp.escape(marker)).join("|");
  // In order: a marker, a code fence, a quotation to step over, and a line that may open with a bare call.
  const candidates = new RegExp(`(${markers})|^ *(\`{3,}|~{3,})|(\`[^\`\\n]+\`|^>.*)|^[ \\t]*[[{\\w]`, "gm");
  let kept = "";
  let keptUpTo = 0;

  for (let found = candidates.exec(text); found; found = candidates.exec(text)) {
    const [, marker, fence, quotation] = found;
    if (quotation) continue;
    const start = found.index;
    const run = readRun(text, start, tools, Boolean(fence));
    const marked = Boolean(marker) || MARKERS.some((opening) => text.startsWith(opening, start));
    if (marked && run.calls.length === 0) addUnreadable(run, text, start, tools);

    if (
      run.calls.length > 0 &&
      !isIntroducedAsExample(text, start) &&
      isMeant(text, start, run, marked, fence, tools)
    ) {
      calls.push(...run.calls);
      kept += text.slice(keptUpTo, start);
      keptUpTo = candidates.lastIndex = run.end;
    } else if (fence) {
      const closing = text.indexOf(`\n${fence}`, candidates.lastIndex);
      candidates.lastIndex = closing < 0 ? text.length : closing + 1 + fence.length;
    } else if (marked) {
      candidates.lastIndex = Math.max(candidates.lastIndex, run.end);
    }
  }
  return { calls, text: calls.length > 0 ? [kept.trim(), text.slice(keptUpTo).trim()].join("\n").trim() : text };
}

/** Reads calls for as long as only wrapping stands between them. */
function readRun(text: string, start: number, tools: ToolSpec[], fenced: boolean): Run {
  const skip = (from: number): number => {
    const end = matchAt(WRAPPING, text, from)?.end ?? from;
    // A fence inside a marker is wrapping too; after an unfenced call, one opens code that belongs to the answer.
    const isWrapping = fenced || /^```(json\s*\{|\s*<\/)/.test(text.slice(end, end + 16));
    const fence = isWrapping ? matchAt(FENCE, text, end) : undefined;
    return fence ? skip(fence.end) : end;
  };
  const run: Run = { calls: [], end: skip(start) };
  for (let call = readCall(text, run.end, tools); call; call = readCall(text, run.end, tools)) {
    run.calls.push(call);
    run.end = skip(call.end);
  }
  return run;
}

/** A marker with a tool's name after it is an attempt at a call, however garbled, and no final answer. */
function addUnreadable(run: Run, text: string, start: number, tools: ToolSpec[]): void {
  if (start > 0 && text[start - 1] !== "\n") return;
  const opening = text.slice(start, run.end + 80);
  const name = tools.map((tool) => tool.function.name).find((name) => opening.includes(name));
  if (!name && !/^(\{|$)/.test(text.slice(run.end, run.end + 1))) return;
  run.calls.push({ name: name ?? "", arguments: undefined, end: text.length });
  run.end = text.length;
}

function isIntroducedAsExample(text: string, start: number): boolean {
  const before = text.slice(Math.max(0, start - 300), start);
  const leadsIn = /:\s*$/.test(before) || !before.endsWith("\n");
  const sentence =
    before
      .trimEnd()
      .split(/\n|(?<!e\.g)[.!?]\s/)
      .at(-1) ?? "";
  return leadsIn && INTRODUCES_EXAMPLE.test(sentence);
}

function isMeant(text: string, start: number, run: Run, marked: boolean, fence: string | undefined, tools: ToolSpec[]) {
  const endsReply = run.end === text.length;
  // A call in the middle of a sentence is being talked about.
  if (marked)
    return endsReply || start === 0 || text[start - 1] === "\n" || /\n\s*$/.test(text.slice(run.end - 8, run.end));
  const offered = run.calls.every(({ name }) => tools.some((tool) => tool.function.name === name));
  return offered && (endsReply || (start === 0 && !fence));
}

import { CUT_OFF, readArguments, UNREADABLE } from "./call-arguments.ts";
import { CallFragments } from "./call-fragments.ts";
import { Transient } from "./errors.ts";
import { asCount, asList, asText, at } from "./json.ts";
import { findLeakedCalls } from "./leaked-calls.ts";
import { LiveText } from "./live-text.ts";
import { GrowingText, withoutLoop } from "./repetition.ts";
import { splitThinking } from "./thinking.ts";
import type { Call, Progress, Reply, SentBody, ToolSpec, Usage } from "./types.ts";

/** Ollama drops the stream without a word after about thirty equal tokens. */
const EQUAL_TOKENS = 25;

interface Draft {
  id?: string;
  name: string;
  arguments: string | undefined;
}

/** Gathers a stream's chunks into one reply. */
export class ReplyBuilder {
  private readonly startedAt = performance.now();
  private readonly content = new GrowingText(true);
  private readonly reasoning = new GrowingText(true);
  private readonly fragments = new CallFragments();
  private readonly usage: Usage = { prompt: null, cached: null, completion: null };
  private readonly live: LiveText;
  private reasoningField: "reasoning" | "reasoning_content" = "reasoning_content";
  private finishReason = "";
  private firstTokenMs?: number;
  private lastToken = { text: "", times: 0 };
  private textLoops = false;

  constructor(
    private readonly body: SentBody,
    private readonly offered: ToolSpec[],
    private readonly report: (progress: Progress) => void,
  ) {
    this.live = new LiveText(offered, report);
  }

  /** True when the model repeats itself, and the stream should be closed. */
  get looping(): boolean {
    return this.textLoops || this.fragments.looping !== undefined;
  }

  get finished(): boolean {
    return this.finishReason !== "";
  }

  /** Takes a chunk, or the whole answer of a server that does not stream. Returns whether it held any token. */
  add(chunk: unknown): boolean {
    this.addCounts(chunk);
    const [choice] = asList(at(chunk, "choices"));
    this.finishReason ||= asText(at(choice, "finish_reason"));
    const delta = at(choice, "delta") ?? at(choice, "message");

    const field = asText(at(delta, "reasoning_content")) ? "reasoning_content" : "reasoning";
    const thought = asText(at(delta, field));
    if (thought) {
      this.reasoningField = field;
      this.textLoops = this.reasoning.add(thought) || this.textLoops;
      this.report({ kind: "reasoning", text: thought });
    }
    const text = asText(at(delta, "content"));
    if (text) {
      this.textLoops = this.content.add(text) || this.textLoops;
      this.live.add(text);
    }
    const fragments = asList(at(delta, "tool_calls"));
    for (const fragment of fragments) {
      const call = this.fragments.add(fragment);
      this.report({ kind: "call", name: call.name, chars: call.arguments.text.length });
    }

    const token = thought + text;
    if (!token && fragments.length === 0) return false;
    this.lastToken = { text: token, times: token && token === this.lastToken.text ? this.lastToken.times + 1 : 1 };
    this.firstTokenMs ??= this.elapsedMs();
    return true;
  }

  /** `closedProperly` says that the server marked the stream's end, which some do in place of a finish reason. */
  async build(closedProperly: boolean): Promise<Reply> {
    const end = this.ending(closedProperly);
    const trim = end === "repetition" ? withoutLoop : (text: string) => text;
    const split = splitThinking(trim(this.content.text));
    let text = split.text;
    let thinking = trim(this.reasoning.text) + split.thinking;
    let drafts: Draft[] = this.fragments.calls
      .map(({ id, name, arguments: { text } }) => ({ id, name, arguments: text }))
      .filter((draft) => draft.name || draft.arguments);

    const structured = drafts.length > 0;
    if (!structured) ({ calls: drafts, text } = findLeakedCalls(text, this.offered));
    // A call in the reasoning is only a thought if an answer follows, or if the reasoning was not finished.
    if (drafts.length === 0 && !text.trim() && end === "complete") {
      ({ calls: drafts, text: thinking } = findLeakedCalls(thinking, this.offered, true));
    }
    const last = drafts.at(-1);
    if (last && (end === "cut" || this.fragments.looping === "arguments")) last.arguments = undefined;

    this.live.finish(text);
    const altered = end === "repetition" || (!structured && drafts.length > 0);
    const ms = this.elapsedMs();
    return {
      text,
      ...(thinking && { reasoning: { field: this.reasoningField, text: thinking } }),
      calls: await this.checked(drafts, end, structured),
      end,
      usage: this.usage,
      ms,
      firstTokenMs: this.firstTokenMs ?? ms,
      ...(altered && { raw: this.content.text.trim() ? this.content.text : this.reasoning.text }),
    };
  }

  private ending(closedProperly: boolean): Reply["end"] {
    if (this.looping) return "repetition";
    if (/^(abort|error)/.test(this.finishReason)) throw new Transient("broken", "the server gave up on the reply");
    if (!this.finished && !closedProperly) {
      if (this.lastToken.times >= EQUAL_TOKENS) return "repetition";
      throw new Transient("broken", "the reply broke off");
    }
    // Some servers report a call that ran into the limit as finished, so the count is believed before the reason.
    const spent = (this.usage.completion ?? 0) >= this.body.max_tokens;
    return spent || /length|content_filter/.test(this.finishReason) ? "cut" : "complete";
  }

  private async checked(drafts: Draft[], end: Reply["end"], structured: boolean): Promise<Call[]> {
    const history = this.body.messages.flatMap((message) => (message.role === "tool" ? message.tool_call_id : []));
    const taken = new Set(history);
    const calls: Call[] = [];
    for (const draft of drafts) {
      // The strictest templates take only ids of nine letters and digits.
      const id = draft.id && /^[a-z\d]{9}$/i.test(draft.id) && !taken.has(draft.id) ? draft.id : newId();
      taken.add(id);
      const name = draft.name.replace(/^functions\./, "").match(/[\w-]{1,64}/)?.[0] ?? "unnamed";
      const tool = this.offered.find((spec) => spec.function.name === name);
      const refuse = (fault: string) => calls.push({ id, name, arguments: "{}", fault });
      if (draft.arguments === undefined) refuse(end === "complete" ? UNREADABLE : CUT_OFF);
      else if (!tool && !structured) refuse(`There is no tool "${name}". The tools are ${this.toolNames()}.`);
      else calls.push({ id, name, ...(await readArguments(draft.arguments, tool)) });
    }
    return calls;
  }

  private addCounts(chunk: unknown): void {
    const count = (...path: string[]) => asCount(at(chunk, ...path));
    const { usage } = this;
    usage.prompt = count("usage", "prompt_tokens") ?? usage.prompt;
    usage.completion = count("usage", "completion_tokens") ?? usage.completion;
    usage.cached =
      count("usage", "prompt_tokens_details", "cached_tokens") ?? count("timings", "cache_n") ?? usage.cached;

    const [done = 0, total, cached = 0] = ["processed", "total", "cache"].map((key) => count("prompt_progress", key));
    if (total) this.report({ kind: "prefill", done, total, cached });
  }

  private toolNames = () => this.offered.map((tool) => tool.function.name).join(", ");
  private elapsedMs = () => Math.round(performance.now() - this.startedAt);
}

const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(9)), (byte) => (byte % 36).toString(36)).join("");

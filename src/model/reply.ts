import { CUT_OFF, readArguments, UNREADABLE_CALL } from "./call-arguments.ts";
import type { WrittenCall } from "./call-formats.ts";
import { CallFragments } from "./call-fragments.ts";
import { Transient } from "./errors.ts";
import { asCount, asList, asText, at } from "./json.ts";
import { callSpans, findLeakedCalls } from "./leaked-calls.ts";
import { LiveText } from "./live-text.ts";
import { replyLimitOf } from "./params.ts";
import { GrowingText, withoutLoop } from "./repetition.ts";
import { splitThinking } from "./thinking.ts";
import type { Call, Progress, Reply, RequestObserver, SentBody, ToolSpec, Usage } from "./types.ts";
import { type WasteLimits, WasteWatch } from "./waste.ts";

export interface ChatOptions extends RequestObserver {
  signal: AbortSignal;
  /** The tools whose calls are looked for, in the text too. */
  offered: ToolSpec[];
  limits?: WasteLimits;
  /** The server holds a call back until it is complete, so one that arrives was not cut. */
  sendsWholeCalls?: boolean;
}

/** The strictest templates take only ids of nine letters and digits. Kimi's needs its own, which name the tool. */
const USABLE_ID = /^([a-z\d]{9}|functions\.[\w-]+:\d+)$/i;

/** Ollama drops the stream without a word after about thirty equal tokens. */
const EQUAL_TOKENS = 25;

/** A call before it is checked. One that was written as text has no id. */
type Draft = Omit<WrittenCall, "end"> & { id?: string };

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
  private tokenChunks = 0;
  private lastChunk: "none" | "empty" | "token" = "none";
  private readonly waste: WasteWatch;

  constructor(
    private readonly body: SentBody,
    private readonly options: ChatOptions,
  ) {
    this.waste = new WasteWatch(body, options.limits);
    this.live = new LiveText(options.offered, (progress) => this.report(progress));
  }

  /** True when the rest of the reply would be waste, and the stream should be closed. */
  get wasteful(): boolean {
    return this.looping || (this.waste.found !== undefined && !this.finished);
  }

  private get looping(): boolean {
    return this.textLoops || this.fragments.looping !== undefined;
  }

  get started(): boolean {
    return this.firstTokenMs !== undefined;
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
      this.waste.seeCall(this.content.text);
    }
    const fragments = asList(at(delta, "tool_calls"));
    for (const fragment of fragments) {
      const call = this.fragments.add(fragment);
      // A call that came whole costs nothing more, and may be of use.
      if (!call.arguments.text.endsWith("}")) this.waste.seeCall(call.arguments.text, call.name);
      this.report({ kind: "call", name: call.name, chars: call.arguments.text.length, json: call.arguments.text });
    }

    const token = thought + text;
    this.lastChunk = token || fragments.length > 0 ? "token" : "empty";
    // llama-server sends the line break that ends a template before it has read the prompt.
    const isLead = this.firstTokenMs === undefined && fragments.length === 0 && !token.trim();
    if (this.lastChunk === "empty" || isLead) return false;
    this.tokenChunks += 1;
    this.lastToken = { text: token, times: token && token === this.lastToken.text ? this.lastToken.times + 1 : 1 };
    this.firstTokenMs ??= this.elapsedMs();
    return true;
  }

  async build(end: Reply["end"]): Promise<Reply> {
    const { offered, sendsWholeCalls } = this.options;
    const trim = end === "repetition" ? withoutLoop : (text: string) => text;
    const content = trim(this.content.text);
    const split = splitThinking(content, callSpans(content, offered));
    let text = split.text;
    let thinking = trim(this.reasoning.text) + split.thinking;
    let drafts: Draft[] = this.fragments.calls
      .map(({ id, name, arguments: { text } }) => ({ id, name, arguments: text }))
      .filter((draft) => draft.name || draft.arguments);

    const structured = drafts.length > 0;
    if (!structured) ({ calls: drafts, text } = findLeakedCalls(text, offered));
    // A call in the reasoning is only a thought if an answer follows, or if the reasoning was not finished.
    if (drafts.length === 0 && !text.trim() && end === "complete") {
      ({ calls: drafts, text: thinking } = findLeakedCalls(thinking, offered, true));
    }
    if (end === "malformed") drafts = [];
    const last = drafts.at(-1);
    const mayBeCut = (end === "cut" || end === "unparsed") && !(structured && sendsWholeCalls);
    if (last && (mayBeCut || this.fragments.looping === "arguments")) last.arguments = undefined;
    const onlyThought = end === "cut" && thinking && !text.trim() && !last;
    // A stream that Loa closed brings no counts. Servers send about a token a chunk.
    if (this.wasteful) this.usage.completion ??= this.tokenChunks;

    this.live.finish(text);
    const altered = end === "repetition" || (!structured && drafts.length > 0);
    const ms = this.elapsedMs();
    return {
      text,
      ...(thinking && { reasoning: { field: this.reasoningField, text: thinking } }),
      calls: await this.checked(drafts, end),
      end: onlyThought ? "thinking" : end,
      usage: this.usage,
      ms,
      firstTokenMs: this.firstTokenMs ?? ms,
      ...(altered && { raw: this.content.text.trim() ? this.content.text : this.reasoning.text }),
    };
  }

  /** `closedProperly` says that the server marked the stream's end, which some do in place of a finish reason. */
  ending(closedProperly: boolean): Reply["end"] {
    if (this.looping) return "repetition";
    if (this.waste.found && !this.finished) return this.waste.found;
    if (/^(abort|error)/.test(this.finishReason)) throw new Transient("broken", "the server gave up on the reply");
    if (!this.finished && !closedProperly) {
      if (this.lastToken.times >= EQUAL_TOKENS) return "repetition";
      // When Ollama cannot parse a call, it sends one empty chunk and ends the stream.
      if (this.body.tools && this.lastChunk !== "token") return "unparsed";
      throw new Transient("broken", "the reply broke off");
    }
    // Some servers report a call that ran into the limit as finished, so the count is believed before the reason.
    const spent = (this.usage.completion ?? 0) >= replyLimitOf(this.body);
    return spent || /length|content_filter/.test(this.finishReason) ? "cut" : "complete";
  }

  private async checked(drafts: Draft[], end: Reply["end"]): Promise<Call[]> {
    const history = this.body.messages.flatMap((message) => (message.role === "tool" ? message.tool_call_id : []));
    const taken = new Set(history);
    const calls: Call[] = [];
    for (const draft of drafts) {
      const id = draft.id && USABLE_ID.test(draft.id) && !taken.has(draft.id) ? draft.id : newCallId();
      taken.add(id);
      const given = draft.name.replace(/^functions\./, "").match(/[\w-]{1,64}/)?.[0];
      const name = given ?? "unnamed";
      const tool = this.options.offered.find((spec) => spec.function.name === name);
      const fault = end === "complete" || end === "unparsed" ? UNREADABLE_CALL : CUT_OFF;
      if (!given || draft.arguments === undefined) calls.push({ id, name, arguments: "{}", fault });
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
    if (!total) return;
    usage.prompt ??= total;
    usage.cached ??= cached;
    this.report({ kind: "prefill", done, total, cached });
  }

  private report(progress: Progress): void {
    this.waste.see(progress);
    this.options.onProgress?.(progress);
  }

  private elapsedMs = () => Math.round(performance.now() - this.startedAt);
}

export const newCallId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(9)), (byte) => (byte % 36).toString(36)).join("");

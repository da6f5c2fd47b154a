/** Notices, while a reply streams, that it is leading to no action. */
import type { Progress, SentBody } from "./types.ts";

/** `complete`: the reply has given what was asked for, and goes on. */
type Waste = "thinking" | "talking" | "copying" | "malformed" | "complete";

export interface WasteLimits {
  /** The most reasoning, in characters. */
  thinkingChars?: number;
  /** The most text outside code blocks before the first call. */
  proseChars?: number;
  /** Stop a reply that opens as the first user message does, since it is a copy of that. */
  stopsCopy?: boolean;
  /** Nothing is wanted after the first code block. */
  endsWithBlock?: boolean;
  /** A call of this tool that opens so cannot run, however it goes on. */
  malformed?: { tool: string; opening: RegExp };
}

const COPIED_CHARS = 80;
const OPENING_CHARS = 600;

export class WasteWatch {
  found?: Waste;
  private thought = 0;
  private text = "";
  private hasCalled = false;
  private readonly copyOpening: string;

  constructor(
    { messages }: SentBody,
    private readonly limits: WasteLimits = {},
  ) {
    const prompt = messages.find(({ role }) => role === "user")?.content;
    this.copyOpening = limits.stopsCopy && typeof prompt === "string" ? prompt.slice(0, COPIED_CHARS) : "";
  }

  /** Takes a call's arguments so far with its name, or text that may hold both. */
  seeCall(text: string, name?: string): void {
    const { malformed } = this.limits;
    const opening = text.slice(0, OPENING_CHARS);
    if (malformed && (name ?? opening).includes(malformed.tool) && malformed.opening.test(opening))
      this.found = "malformed";
  }

  see(progress: Progress): void {
    const { thinkingChars = Infinity, proseChars = Infinity, endsWithBlock } = this.limits;
    this.hasCalled ||= progress.kind === "call";
    if (this.hasCalled || !("text" in progress)) return;
    if (progress.kind === "reasoning") {
      this.thought += progress.text.length;
      if (this.thought > thinkingChars) this.found = "thinking";
      return;
    }
    this.text += progress.text;
    if (this.copyOpening.length === COPIED_CHARS && this.text.startsWith(this.copyOpening)) this.found = "copying";
    else if (endsWithBlock && /^```.*\n[\s\S]*?^```\s+\S/m.test(this.text)) this.found = "complete";
    else if (this.text.length > proseChars && proseOf(this.text).length > proseChars) this.found = "talking";
  }
}

/** The text without what may be an edit: code blocks, and all from the first mark of an edit that has no fence. */
const proseOf = (text: string): string => text.replace(/```.*?(```|$)|(\n(<{5}|--- |@@ |<\w+>)|\{\s*").*/gs, "");

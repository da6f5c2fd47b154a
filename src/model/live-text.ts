import { CALL_MARKERS } from "./call-formats.ts";
import { ANSWER_OPENING, THINK_TAGS } from "./thinking.ts";
import type { Progress, ToolSpec } from "./types.ts";

const BARE_OPENINGS = ["\n{", "\n[{", "\n```json\n", "\n```xml\n<"];
/** Held text that names no tool within this many characters is no call, and is shown after all. */
const NAME_WITHIN = 160;

/** Shows the answer as it streams, less its thinking tags and anything that may turn out to be a call. */
export class LiveText {
  private readonly names: string[];
  private readonly openings: string[];
  /** It starts with a line break of its own, so that the first line is like any other. */
  private held = "\n";
  private shown = "";
  private started = false;
  private thinkingUntil?: string;
  private callName?: string;

  constructor(
    tools: ToolSpec[],
    private readonly report: (progress: Progress) => void,
  ) {
    this.names = tools.map((tool) => tool.function.name);
    const calls = [...CALL_MARKERS, ...BARE_OPENINGS, ...this.names.map((name) => `\n[${name}(`)];
    this.openings = tools.length > 0 ? calls : [];
  }

  add(piece: string): void {
    this.held += piece;
    if (!this.started) this.start();
    if (this.thinkingUntil) this.think(this.thinkingUntil);
    if (this.started && !this.thinkingUntil && !this.callName) this.answer();
    if (this.callName) this.report({ kind: "call", name: this.callName, chars: this.held.length });
  }

  /** Shows what was held back and proved to be part of the answer. */
  finish(text: string): void {
    const whole = text.trimStart();
    if (whole.startsWith(this.shown)) this.show(whole.slice(this.shown.length));
  }

  private start(): void {
    const text = this.held.trimStart();
    const tags = THINK_TAGS.find(({ open }) => text.startsWith(open));
    this.started = Boolean(tags) || !THINK_TAGS.some(({ open }) => open.startsWith(text));
    if (tags) [this.held, this.thinkingUntil] = [text.slice(tags.open.length), tags.close];
  }

  private think(close: string): void {
    const text = this.take(firstOpening(this.held, [close]));
    if (text) this.report({ kind: "reasoning", text });
    if (this.held.startsWith(close))
      [this.held, this.thinkingUntil] = [`\n${this.held.slice(close.length)}`, undefined];
  }

  private answer(): void {
    this.held = this.held.replace(ANSWER_OPENING, "");
    for (;;) {
      this.show(this.take(firstOpening(this.held, this.openings)));
      const opening = this.held.slice(0, NAME_WITHIN);
      this.callName = this.names.find((name) => opening.includes(name));
      if (this.callName || opening.length < NAME_WITHIN) return;
      this.show(this.take(1));
    }
  }

  private take(length: number): string {
    const taken = this.held.slice(0, length);
    this.held = this.held.slice(length);
    return taken;
  }

  private show(piece: string): void {
    const text = this.shown ? piece : piece.trimStart();
    this.shown += text;
    if (text) this.report({ kind: "text", text });
  }
}

/** Where the first of `openings` starts, counting one that the text's end may have cut short. */
function firstOpening(text: string, openings: string[]): number {
  for (const { index } of text.matchAll(/[\n<[◁]/g)) {
    if (openings.some((opening) => opening.startsWith(text.slice(index, index + opening.length)))) return index;
  }
  return text.length;
}

/** Narrated frames: facts about the project in words. They are the user's data, so they live in the journal. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/user-error.ts";
import type { Journal } from "../../journal/journal.ts";
import type { WordIndex } from "../index/word-index.ts";
import { type Anchor, anchorAt, relocate, requireAnchor } from "./anchor.ts";
import { supersedes } from "./supersede.ts";

export type Source = "person" | "model" | "narration";

interface Fact {
  id: string;
  text: string;
  source: Source;
  anchor?: Anchor;
}

/** Writing a fact under an id that exists revises it. */
type MemoryEvent = { type: "frame_written"; fact: Fact } | { type: "frame_forgotten"; id: string };

export interface NewFrame {
  text: string;
  source: Source;
  path?: string;
  symbol?: string;
  /** The anchor's hash when the text was written. A new frame without one takes the present hash. */
  hash?: string;
}

export interface Frame extends NewFrame {
  id: string;
  /** When it was last written, in milliseconds since 1970. */
  time: number;
  /** Its anchor has changed or gone since it was written or confirmed. */
  stale: boolean;
}

export const MAX_FRAME_CHARS = 1000;
const STREAM = "memory";

export class Frames {
  readonly #facts = new Map<string, Fact & { time: number }>();
  #seq = 0;

  constructor(
    readonly root: string,
    readonly journal: Journal,
    /** Runs `work` on an index that has just scanned the disk. */
    readonly withIndex: <T>(work: (index: WordIndex) => Promise<T>) => Promise<T>,
  ) {}

  /** Newest first. Other processes may have written since the last call. */
  facts(): (Fact & { time: number })[] {
    for (const event of this.journal.read<MemoryEvent>(STREAM, this.#seq)) {
      this.#seq = event.seq;
      this.#facts.delete(event.type === "frame_written" ? event.fact.id : event.id);
      if (event.type === "frame_written") this.#facts.set(event.fact.id, { ...event.fact, time: event.time });
    }
    return [...this.#facts.values()].reverse();
  }

  /** Frames checked against the disk, newest first: all of them, or those given. */
  async list(facts = this.facts()): Promise<Frame[]> {
    if (facts.every(({ anchor }) => !anchor)) return facts.map((fact) => ({ ...fact, stale: false }));
    return this.withIndex(async (index) => {
      const frames: Frame[] = [];
      for (const { anchor, ...fact } of facts) {
        const now =
          anchor &&
          ((await anchorAt(index, anchor.path, anchor.symbol)) ?? (await this.#follow(index, fact.id, anchor)));
        const { path, symbol } = now ?? anchor ?? {};
        frames.push({ ...fact, path, symbol, hash: anchor?.hash, stale: now?.hash !== anchor?.hash });
      }
      return frames;
    });
  }

  /** The hash that an anchor at `path` would have now. Undefined if there can be none. */
  hashAt(path: string): Promise<string | undefined> {
    return this.withIndex(async (index) => (await anchorAt(index, path))?.hash);
  }

  /** Moves the newest frames whose path has gone to where their anchor is now. `list` does so for all. */
  async followRenames(): Promise<void> {
    const lost = this.facts().filter(({ anchor }) => anchor && !existsSync(join(this.root, anchor.path)));
    await this.list(lost.slice(0, 20));
  }

  async #follow(index: WordIndex, id: string, lost: Anchor): Promise<Anchor | undefined> {
    const found = await relocate(index, lost);
    const fact = this.facts().find((each) => each.id === id);
    if (found && fact) this.#write({ ...fact, anchor: { ...found, hash: lost.hash } });
    return found;
  }

  /** Adds a frame, which replaces those on the same anchor that it makes obsolete. Pass `scanned` to save a scan. */
  async add(frame: NewFrame, scanned?: WordIndex): Promise<{ id: string; replaced: string[] }> {
    const { text, source, path, symbol, hash } = frame;
    const clean = checked(text);
    if (symbol && !path) throw new UserError(`The symbol ${symbol} needs the path of its file.`);
    const find = (index: WordIndex) => requireAnchor(index, path ?? "", symbol);
    const now = path ? await (scanned ? find(scanned) : this.withIndex(find)) : undefined;
    const anchor = now && { ...now, hash: hash ?? now.hash };
    return this.journal.transaction(() => {
      const obsolete = this.facts().filter((old) => {
        if (old.anchor?.path !== anchor?.path || old.anchor?.symbol !== anchor?.symbol) return false;
        // An anchor has one narration, which stands beside the facts about it.
        return source === "narration" || old.source === "narration"
          ? source === old.source
          : supersedes(clean, old.text);
      });
      const id = obsolete[0]?.id ?? `f${(this.journal.head(STREAM)?.seq ?? 0) + 1}`;
      for (const old of obsolete.slice(1)) this.forget(old.id);
      this.#write({ id, text: clean, source, anchor });
      return { id, replaced: obsolete.map((old) => old.text).filter((old) => old !== clean) };
    });
  }

  /** Whoever rewrites a frame has looked at it, so it is fresh again. */
  async edit(id: string, text: string, source: Source = "person"): Promise<void> {
    const clean = checked(text);
    const [frame] = await this.list([this.#get(id)]);
    const { path, symbol } = frame ?? {};
    const anchor = path ? await this.withIndex((index) => requireAnchor(index, path, symbol)) : undefined;
    this.#write({ id, text: clean, source, anchor });
  }

  /** Says that a stale frame is still true. */
  async confirm(id: string): Promise<void> {
    const { text, source } = this.#get(id);
    return this.edit(id, text, source);
  }

  forget(id: string): void {
    this.journal.append<MemoryEvent>(STREAM, { type: "frame_forgotten", id: this.#get(id).id });
  }

  #get(id: string): Fact & { time: number } {
    const fact = this.facts().find((each) => each.id === id);
    if (!fact) throw new UserError(`There is no frame ${id}. \`loa memory\` lists them.`);
    return fact;
  }

  #write({ id, text, source, anchor }: Fact): void {
    this.journal.append<MemoryEvent>(STREAM, { type: "frame_written", fact: { id, text, source, anchor } });
  }
}

/** One line, so that a fact cannot pose as another part of a prompt. */
function checked(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (line === "") throw new UserError("The fact is empty. Say it in a sentence or two.");
  if (line.length > MAX_FRAME_CHARS)
    throw new UserError(`The fact is over ${MAX_FRAME_CHARS} characters. Shorten it, or split it.`);
  return line;
}

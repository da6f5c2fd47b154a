/** Narrated frames: facts about the project in words. They are the user's data, so they live in the journal. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/user-error.ts";
import type { Journal } from "../../journal/journal.ts";
import type { WordIndex } from "../index/word-index.ts";
import { forgetStatementOf, restoreStatement } from "../past/stated-rule.ts";
import { type Anchor, anchorAt, anchorFor, hasChanged, relocate } from "./anchor.ts";
import {
  type DatedFact,
  type Fact,
  Facts,
  type KeptOffer,
  MEMORY_STREAM,
  type MemoryEvent,
  type Source,
} from "./facts.ts";

export interface NewFrame {
  text: string;
  source: Source;
  path?: string;
  symbol?: string;
  /** The anchor's hash when the text was written. A new frame without one takes the present hash. */
  hash?: string;
  /** The id of the frame whose place it takes. */
  replaces?: string;
}

export interface Frame extends Omit<NewFrame, "replaces"> {
  id: string;
  /** When it was last written, in milliseconds since 1970. */
  time: number;
  /** What it is about has changed or gone since it was written or confirmed. */
  stale: boolean;
  /** Its file, folder or definition no longer exists. */
  isGone?: boolean;
  /** Of a forgotten frame: the one that took its place. */
  replacedBy?: string;
}

export const MAX_FRAME_CHARS = 1000;

/** A fact as a frame, with no look at the disk. */
export const unchecked = ({ anchor, ...fact }: DatedFact): Frame => ({
  ...fact,
  path: anchor?.path,
  symbol: anchor?.symbol,
  stale: false,
});

export class Frames {
  readonly #facts = new Facts();

  constructor(
    readonly root: string,
    readonly journal: Journal,
    /** Runs `work` on an index that has just scanned the disk. */
    readonly withIndex: <T>(work: (index: WordIndex) => Promise<T>) => Promise<T>,
  ) {}

  /** The present state. Other processes may have written since the last call. */
  now(): Facts {
    for (const event of this.journal.read<MemoryEvent>(MEMORY_STREAM, this.#facts.seq)) this.#facts.fold(event);
    return this.#facts;
  }

  /** The state at an earlier time. */
  at(time: number): Facts {
    const facts = new Facts();
    for (const event of this.journal.read<MemoryEvent>(MEMORY_STREAM)) if (event.time <= time) facts.fold(event);
    return facts;
  }

  /** Newest first. */
  facts(): DatedFact[] {
    return [...this.now().kept.values()].reverse();
  }

  /** The latest to be forgotten or replaced first. */
  forgotten(): Frame[] {
    return [...this.now().forgotten.values()].reverse().map(unchecked);
  }

  /** Frames checked against the disk, newest first: all of them, or those given. */
  async list(facts = this.facts()): Promise<Frame[]> {
    if (facts.every(({ anchor }) => !anchor)) return facts.map(unchecked);
    return this.withIndex((index) => Array.fromAsync(facts, (fact) => this.#check(index, fact)));
  }

  async #check(index: WordIndex, fact: DatedFact): Promise<Frame> {
    const { id, anchor } = fact;
    if (!anchor) return unchecked(fact);
    const now = (await anchorAt(index, anchor.path, anchor.symbol)) ?? (await this.#follow(index, id, anchor));
    if (!now) return { ...unchecked(fact), hash: anchor.hash, stale: !anchor.wasGone, isGone: true };
    const stale = hasChanged(anchor, now);
    return { ...unchecked({ ...fact, anchor: now }), hash: (stale ? anchor : now).hash, stale };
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
    const fact = this.now().kept.get(id);
    if (found && fact) this.#write({ ...fact, anchor: { ...found, hash: lost.hash, parts: lost.parts } });
    return found;
  }

  /**
   * Adds a frame beside the others, and returns its id. Only the very same words on the same anchor are one frame, and
   * an anchor has one narration. Pass `scanned` to save a scan.
   */
  async add(frame: NewFrame, scanned?: WordIndex): Promise<string> {
    const { source, path = "", symbol, hash, replaces } = frame;
    const text = checked(frame.text);
    const find = (index: WordIndex) => anchorFor(index, path, symbol, source === "narration" ? "" : text);
    const now = path || symbol ? await (scanned ? find(scanned) : this.withIndex(find)) : undefined;
    // The parts of another version are not known.
    const anchor = now && hash && hash !== now.hash ? { ...now, hash, parts: undefined } : now;
    return this.journal.transaction(() => {
      if (replaces !== undefined) this.get(replaces);
      const same = this.facts().find((old) => {
        if (old.anchor?.path !== anchor?.path || old.anchor?.symbol !== anchor?.symbol) return false;
        return source === "narration" || old.source === "narration" ? source === old.source : text === old.text;
      });
      const id = same?.id ?? `f${(this.journal.head(MEMORY_STREAM)?.seq ?? 0) + 1}`;
      // Saying it again does not take a fact from the person, nor make less of a rule.
      const keepsSource = same && (same.source === "rule" || source === "model");
      this.#write({ id, text, source: keepsSource ? same.source : source, anchor });
      if (replaces !== undefined && replaces !== id) this.replace(replaces, id);
      return id;
    });
  }

  /** Whoever rewrites a frame has looked at it, so it is fresh again. One whose anchor is gone stays where it was. */
  async edit(id: string, given: string, source?: Source): Promise<void> {
    const text = checked(given);
    const [frame] = await this.list([this.get(id)]);
    const { path, symbol, isGone } = frame ?? {};
    const about = source === "narration" ? "" : text;
    const now = path && !isGone ? await this.withIndex((index) => anchorFor(index, path, symbol, about)) : undefined;
    this.journal.transaction(() => {
      const old = this.get(id);
      const anchor = now ?? (old.anchor && { ...old.anchor, wasGone: true });
      if (text !== old.text) this.#withdraw(old);
      this.#write({ id, text, source: source ?? (old.source === "rule" ? "rule" : "person"), anchor });
    });
  }

  /** Says that a stale frame is still true. */
  async confirm(id: string): Promise<void> {
    const { text, source } = this.get(id);
    return this.edit(id, text, source);
  }

  forget(id: string, replacedBy?: string): void {
    this.journal.transaction(() => {
      this.#withdraw(this.get(id));
      this.#append({ type: "frame_forgotten", id, replacedBy });
    });
  }

  /** When a kept rule goes or changes, so must the words that it was taken from, or the model would still obey them. */
  #withdraw({ id, text }: Pick<Fact, "id" | "text">): void {
    for (const { task } of this.now().keptOffers.filter(({ fact }) => fact === id)) {
      const passages = forgetStatementOf(text, task, this.root, this.journal);
      if (passages.length > 0) this.#append({ type: "statement_forgotten", id, statement: { task, passages } });
    }
  }

  /** Forgets the frame `old`, and has `newer` stand wherever it stood. */
  replace(old: string, newer: string): void {
    if (old === newer) throw new UserError("A fact cannot replace itself. Name two different ones.");
    this.journal.transaction(() => {
      const [{ source }, successor] = [this.get(old), this.get(newer)];
      if (source === "rule") this.#write({ ...successor, source });
      this.forget(old, newer);
    });
  }

  /** Brings back a frame that was forgotten or replaced, and the passages that went with it. */
  restore(id: string): void {
    this.journal.transaction(() => {
      const fact = this.now().forgotten.get(id);
      if (!fact) throw new UserError(`${id} is not forgotten. \`loa memory trash\` lists what is.`);
      const statements = this.now().statements.get(id) ?? [];
      this.#write(fact);
      for (const statement of statements) restoreStatement(fact.text, statement, this.root, this.journal);
      // One passage may state a second rule, which is still withdrawn.
      const { keptOffers, kept } = this.now();
      for (const { fact: other, task, text } of keptOffers) {
        const isWithdrawn = text !== undefined && kept.get(other)?.text !== text;
        if (isWithdrawn && statements.some((one) => one.task === task)) this.#withdraw({ id: other, text });
      }
    });
  }

  /** Records that a proposed rule needs no more offering. */
  closeOffer(offer: string, kept?: KeptOffer): void {
    this.#append({ type: "offer_answered", offer, kept });
  }

  get(id: string): DatedFact {
    const { kept, forgotten } = this.now();
    const fact = kept.get(id);
    if (fact) return fact;
    throw new UserError(
      forgotten.has(id)
        ? `${id} is forgotten. \`loa memory restore ${id}\` brings it back.`
        : `There is no fact or rule ${id}. \`loa memory\` lists them.`,
    );
  }

  #write({ id, text, source, anchor }: Fact): void {
    this.#append({ type: "frame_written", fact: { id, text, source, anchor } });
  }

  #append(event: MemoryEvent): void {
    this.journal.append(MEMORY_STREAM, event);
  }
}

/** One line, so that a text cannot pose as another part of a prompt. */
export const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, " ").trim();

export function checked(text: string): string {
  const line = oneLine(text);
  if (line === "") throw new UserError("The fact is empty. Say it in a sentence or two.");
  if (line.length > MAX_FRAME_CHARS)
    throw new UserError(`The fact is over ${MAX_FRAME_CHARS} characters. Shorten it, or split it.`);
  return line;
}

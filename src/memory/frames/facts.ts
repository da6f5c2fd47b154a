/** The journal's "memory" stream: its events, and the facts that they fold into. */
import type { JournalEntry } from "../../journal/journal.ts";
import type { Anchor } from "./anchor.ts";

export const MEMORY_STREAM = "memory";

/** A `rule` is a standing rule that a person has kept. Every request holds it. */
export const SOURCES = ["person", "model", "narration", "rule"] as const;
export type Source = (typeof SOURCES)[number];

export interface Fact {
  id: string;
  text: string;
  source: Source;
  anchor?: Anchor;
}

/** `time` is when it was last written or, for a forgotten fact, forgotten. */
export type DatedFact = Fact & { time: number; replacedBy?: string };

export type MemoryEvent =
  /** Writing a fact under an id that exists revises it, or brings it back. */
  | { type: "frame_written"; fact: Fact }
  | { type: "frame_forgotten"; id: string; replacedBy?: string }
  /** These passages went to the trash because they state the rule `id`. */
  | { type: "statement_forgotten"; id: string; statement: Statement }
  /** A person has kept or dismissed a proposed rule. */
  | { type: "offer_answered"; offer: string; kept?: KeptOffer };

/** The rule that a proposal became, and the task in which the person had said it. */
export interface KeptOffer {
  fact: string;
  task: string;
}

/** Passages of a task, by their hashes. */
export interface Statement {
  task: string;
  passages: string[];
}

/** Both maps of facts hold the oldest first. */
export class Facts {
  readonly kept = new Map<string, DatedFact>();
  readonly forgotten = new Map<string, DatedFact>();
  readonly answeredOffers = new Set<string>();
  /** Each with the words in which it was kept. */
  readonly keptOffers: (KeptOffer & { text?: string })[] = [];
  /** By a rule's id, what went to the trash for its sake since it was last written. */
  readonly statements = new Map<string, Statement[]>();
  seq = 0;

  fold(event: JournalEntry<MemoryEvent>): void {
    const { seq, time } = event;
    this.seq = seq;
    if (event.type === "offer_answered") this.answeredOffers.add(event.offer);
    if (event.type === "offer_answered" && event.kept)
      this.keptOffers.push({ ...event.kept, text: this.kept.get(event.kept.fact)?.text });
    if (event.type === "statement_forgotten") this.statements.getOrInsert(event.id, []).push(event.statement);
    if (event.type === "frame_written") {
      const { id } = event.fact;
      for (const facts of [this.kept, this.forgotten, this.statements]) facts.delete(id);
      this.kept.set(id, { ...event.fact, time });
    }
    if (event.type === "frame_forgotten") {
      const fact = this.kept.get(event.id);
      this.kept.delete(event.id);
      if (fact) this.forgotten.set(event.id, { ...fact, time, replacedBy: event.replacedBy });
    }
  }

  /** The fact with this id, or the one that has taken its place. */
  current(id: string): DatedFact | undefined {
    const next = this.forgotten.get(id)?.replacedBy;
    return this.kept.get(id) ?? (next === undefined ? undefined : this.current(next));
  }
}

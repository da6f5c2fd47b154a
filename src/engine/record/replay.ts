/** The audit: verifying a task's record, and rebuilding its requests exactly as they were sent. */
import { messageOf, UserError } from "../../base/user-error.ts";
import { type Block, bodyOf } from "../../context/blocks.ts";
import { chainHash, type Journal, type JournalEntry, sha256 } from "../../journal/journal.ts";
import type { RequestSent } from "../../task/events.ts";

const STEPS_KEPT = 64;

export interface Verification {
  events: number;
  requests: number;
  /** The hash of the last record, which vouches for all before it. */
  head: string;
  /** Each changed or missing record, by name. */
  faults: string[];
}

export function verify(journal: Journal, task: string): Verification {
  const work = verifying(journal, task);
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

/** Yields after each event and each request, so that a server can answer others meanwhile. */
export function* verifying(journal: Journal, task: string): Generator<void, Verification> {
  const faults: string[] = [];
  let last = { seq: 0, hash: "" };
  const missing = (to: number) =>
    to === last.seq + 1 ? `Event ${to} is missing.` : `Events ${last.seq + 1} to ${to} are missing.`;
  for (const row of journal.rows(task)) {
    if (row.seq > last.seq + 1) faults.push(missing(row.seq - 1));
    else if (chainHash(last.hash, row) !== row.hash) faults.push(`Event ${row.seq} was changed.`);
    last = row;
    yield;
  }
  const head = journal.head(task);
  if (head && head.seq > last.seq && journal.rows(task, last.seq).next().done) faults.push(missing(head.seq));
  else if (!head || (head.seq === last.seq && head.hash !== last.hash) || head.seq < last.seq)
    faults.push("The record's end was changed.");

  const requests = journal.ofType<RequestSent>("request", task);
  const lastOfStep = new Map<string | undefined, { seq: number; blocks: Block[] }>();
  for (const [index, request] of requests.entries()) {
    try {
      const base = lastOfStep.get(request.step);
      const blocks =
        base && base.seq === request.extends
          ? [...base.blocks, ...request.blocks.map((hash) => blockAt(journal, hash))]
          : blocksOf(journal, task, request.seq);
      if (lastOfStep.size > STEPS_KEPT) lastOfStep.clear();
      lastOfStep.set(request.step, { seq: request.seq, blocks });
      if (sha256(JSON.stringify(bodyOf(blocks, request.params))) !== request.body)
        throw new UserError("it is not what was sent.");
    } catch (error) {
      faults.push(`Request ${index + 1} (event ${request.seq}) cannot be rebuilt: ${messageOf(error)}`);
    }
    yield;
  }
  return { events: last.seq, requests: requests.length, head: last.hash, faults };
}

/** The blocks of the request that was recorded as event `seq`. */
export function blocksOf(journal: Journal, task: string, seq: number): Block[] {
  const hashes: string[] = [];
  for (let at: number | undefined = seq; at !== undefined; ) {
    const request: JournalEntry<RequestSent> = requestAt(journal, task, at);
    hashes.unshift(...request.blocks);
    at = request.extends !== undefined && request.extends < at ? request.extends : undefined;
  }
  return hashes.map((hash) => blockAt(journal, hash));
}

export function requestAt(journal: Journal, task: string, seq: number): JournalEntry<RequestSent> {
  const event = journal.at<RequestSent>(task, seq);
  if (event?.type === "request") return event;
  throw new UserError(`event ${seq} is missing, or no request.`);
}

function blockAt(journal: Journal, hash: string): Block {
  const text = journal.block(hash);
  if (text !== undefined && sha256(text) === hash) return JSON.parse(text);
  throw new UserError(`block ${hash.slice(0, 12)} ${text === undefined ? "is missing" : "was changed"}.`);
}

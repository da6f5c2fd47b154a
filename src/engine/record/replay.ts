/** The audit: verifying a task's record, and rebuilding its requests exactly as they were sent. */
import { atOnce } from "../../base/at-once.ts";
import { messageOf, UserError } from "../../base/user-error.ts";
import { type Block, bodyOf } from "../../context/blocks.ts";
import { isIntact, type Journal, type JournalEntry, sha256 } from "../../journal/journal.ts";
import type { RequestSent } from "../../task/events.ts";

const STEPS_KEPT = 64;
const FAULTS_NAMED = 5;

export interface Verification {
  events: number;
  requests: number;
  /** The hash of the last record, which vouches for all before it. */
  head: string;
  /** Each changed or missing record, by name: first the task's own, then those that all tasks share. */
  faults: string[];
  /** Whether the task's own record is whole. */
  isWhole: boolean;
}

export const verify = (journal: Journal, task: string): Verification => atOnce(verifying(journal, task));

/** The changed and missing events of one stream, by name. */
export const faultsIn = (journal: Journal, stream: string): string[] => atOnce(followChain(journal, stream)).faults;

const isOfTask = (stream: string) => /^\d+$/.test(stream);

function* followChain(journal: Journal, stream: string) {
  const faults: string[] = [];
  const where = isOfTask(stream) ? "" : ` of the ${stream} stream`;
  let last = { seq: 0, hash: "" };
  const missing = (to: number) =>
    to === last.seq + 1 ? `Event ${to}${where} is missing.` : `Events ${last.seq + 1} to ${to}${where} are missing.`;
  for (const row of journal.rows(stream)) {
    if (row.seq > last.seq + 1) faults.push(missing(row.seq - 1));
    else if (!isIntact(row)) faults.push(`Event ${row.seq}${where} was changed.`);
    last = row;
    yield;
  }
  const head = journal.head(stream) ?? { seq: 0, hash: "" };
  if (head.seq > last.seq && journal.rows(stream, last.seq).next().done) faults.push(missing(head.seq));
  else if ((head.seq === last.seq && head.hash !== last.hash) || head.seq < last.seq)
    faults.push(`The record's end${where} was changed.`);
  return { faults, last };
}

/** Yields after each event and each request, so that a server can answer others meanwhile. */
export function* verifying(journal: Journal, task: string): Generator<void, Verification> {
  const { faults, last } = yield* followChain(journal, task);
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
  const isWhole = faults.length === 0;
  for (const stream of journal.streams())
    if (!isOfTask(stream)) faults.push(...(yield* followChain(journal, stream)).faults);
  return { events: last.seq, requests: requests.length, head: last.hash, faults, isWhole };
}

/** "The record was altered. Event 3 was changed.", or nothing if there is no fault. */
export function describeFaults(faults: string[]): string[] {
  const more = faults.length > FAULTS_NAMED ? ` And ${faults.length - FAULTS_NAMED} more.` : "";
  return faults.length > 0 ? [`The record was altered. ${faults.slice(0, FAULTS_NAMED).join(" ")}${more}`] : [];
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

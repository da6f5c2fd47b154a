/** Finding text anywhere in a task's events. */
import type { Journal } from "../journal/journal.ts";
import { LruMap } from "./lru-map.ts";

const CHARS_AROUND = 60;

const searches = new LruMap<{ seq: number; found: Map<number, string> }>(2);

/** By number, the events that hold `text` in any case, each with the words around it. No event is read twice. */
export function eventsHolding(journal: Journal, task: string, text: string): Map<number, string> {
  const key = `${task} ${text}`;
  const search = searches.get(key) ?? searches.set(key, { seq: 0, found: new Map() });
  // A call's arguments are JSON inside the event, where quotes and backslashes are escaped.
  const pattern = new RegExp([text, JSON.stringify(text).slice(1, -1)].map(RegExp.escape).join("|"), "iu");
  for (const { seq, time, ...event } of journal.read<object>(task, search.seq)) {
    search.seq = seq;
    const excerpt = excerptIn(event, pattern);
    if (excerpt !== undefined) search.found.set(seq, excerpt);
  }
  return search.found;
}

function excerptIn(value: unknown, pattern: RegExp): string | undefined {
  if (typeof value === "object") {
    const excerpts = Iterator.from(Object.values(value ?? {})).map((inner) => excerptIn(inner, pattern));
    return excerpts.find((excerpt) => excerpt !== undefined);
  }
  const match = pattern.exec(String(value));
  if (!match) return undefined;
  const { index, input, 0: found } = match;
  // The excerpt is copied, since a mere slice would keep the whole text in memory.
  return Buffer.from(input.slice(Math.max(0, index - CHARS_AROUND), index + found.length + CHARS_AROUND)).toString();
}

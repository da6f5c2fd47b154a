import { EVENTS_A_PAGE, type LogLine, LogTab } from "../../../views/task/log.tsx";
import { capLine } from "../../files/text.ts";
import type { Journal } from "../../journal/journal.ts";
import { describeEvent, headline, isFailure, stepOf } from "../../task/describe.ts";
import type { TaskEvent } from "../../task/events.ts";
import { eventsHolding } from "../log-search.ts";
import { LruMap } from "../lru-map.ts";
import { numberIn } from "../query.ts";
import { inTab } from "./task.tsx";

const MAX_SHOWN_CHARS = 50_000;
const described = new LruMap<LogLine[]>(2);

/** A line for each event. Only those that are new since the last call are read. */
function logLinesOf(journal: Journal, task: string): LogLine[] {
  const lines = described.get(task) ?? described.set(task, []);
  for (const event of journal.read<TaskEvent>(task, lines.at(-1)?.seq)) {
    const { seq, time, type } = event;
    const text = headline(describeEvent(event) ?? type, 300);
    lines.push({ seq, time, kind: type, step: stepOf(event), text, failed: isFailure(event) });
  }
  return lines;
}

export const logScreen = inTab("log", (serverState, shown, query) => {
  const { journal } = serverState.project;
  const { task } = shown;
  const filters = { kind: query.kind, step: query.step, failures: query.failures, text: query.text };
  const sought = filters.text?.toLowerCase();
  const holding = filters.text ? eventsHolding(journal, task.id, filters.text) : undefined;
  const isInLine = ({ text }: LogLine) => !sought || text.toLowerCase().includes(sought);
  const all = logLinesOf(journal, task.id).filter(({ seq }) => seq <= task.seq);
  const matching = all
    .filter(
      ({ kind, step = "", failed }) =>
        (!filters.kind || kind === filters.kind) &&
        (!filters.step || (task.steps.get(step)?.parent ?? step) === filters.step) &&
        (!filters.failures || failed),
    )
    .flatMap((line) =>
      isInLine(line) ? line : holding?.has(line.seq) ? { ...line, excerpt: holding.get(line.seq) } : [],
    );
  const pages = Math.max(1, Math.ceil(matching.length / EVENTS_A_PAGE));
  const page = Math.min(numberIn(query.page) || pages, pages);
  const event = journal.at<TaskEvent>(task.id, numberIn(query.event) ?? 0);
  return (
    <LogTab
      shown={shown}
      filters={filters}
      kinds={[...new Set(all.map(({ kind }) => kind))].sort()}
      lines={matching.slice((page - 1) * EVENTS_A_PAGE, page * EVENTS_A_PAGE)}
      matches={matching.length}
      page={page}
      chosen={event && { seq: event.seq, json: capLine(JSON.stringify(event, null, 2), MAX_SHOWN_CHARS) }}
    />
  );
});

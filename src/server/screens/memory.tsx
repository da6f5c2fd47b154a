import type { Screen } from "../../../views/frame.tsx";
import { MemoryList } from "../../../views/memory.tsx";
import type { Frame } from "../../memory/frames/frames.ts";
import { changesSince, memosOf } from "../data/memory.ts";
import { indexLine } from "../data/rail.ts";
import type { Desk } from "../desk.ts";
import { numberIn, type Query } from "../query.ts";
import { plainScreen, trustCard } from "./plain.tsx";
import { inTab, taskIn } from "./task.tsx";

const ENTRIES_A_PAGE = 50;
const DIFFS_SHOWN = 10;

export function memoryScreen(desk: Desk, query: Query): Screen {
  const shown = query.task === undefined ? undefined : taskIn(desk, query);
  const page = numberIn(query.page) || 1;
  const words = (query.find ?? "").toLowerCase().split(/\s+/);
  const { doubtful = [], sound = [] } = Object.groupBy(desk.frames, ({ stale }) => (stale ? "doubtful" : "sound"));
  const found = [...doubtful, ...(shown ? memosOf(shown.task) : []), ...sound].filter((entry) => {
    const text = `${entry.text} ${"id" in entry ? `${entry.path ?? ""} ${entry.symbol ?? ""}` : entry.origin}`;
    return words.every((word) => text.toLowerCase().includes(word));
  });
  const entries = found.slice((page - 1) * ENTRIES_A_PAGE, page * ENTRIES_A_PAGE);
  const stale = entries.filter((entry): entry is Frame => "id" in entry && entry.stale).slice(0, DIFFS_SHOWN);
  const diffs = changesSince(desk.project, stale);
  const list = (
    <MemoryList
      here={{ task: query.task, at: shown?.replay?.at, find: query.find, page: page > 1 ? page : undefined }}
      entries={entries.map((entry) => ("id" in entry ? { ...entry, since: diffs.get(entry.id) } : entry))}
      total={found.length}
      more={found.length - page * ENTRIES_A_PAGE}
      editing={query.edit}
      index={indexLine(desk)}
      frozen={shown?.frozen ?? desk.project.readonly}
    />
  );
  if (shown) return inTab(desk, shown, "memory", list);
  return { ...plainScreen("Project memory", list, trustCard(desk)), place: "memory" };
}

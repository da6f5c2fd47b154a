import type { Screen } from "../../../views/frame.tsx";
import { MemoryList } from "../../../views/memory.tsx";
import type { Frame } from "../../memory/frames/frames.ts";
import { changesSince, memosOf } from "../data/memory.ts";
import { indexLine } from "../data/rail.ts";
import { numberIn, type Query } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { plainScreen, trustCard } from "./plain.tsx";
import { inTab, taskIn } from "./task.tsx";

const ENTRIES_A_PAGE = 50;
const DIFFS_SHOWN = 10;

export function memoryScreen(serverState: ServerState, query: Query): Screen {
  const shown = query.task === undefined ? undefined : taskIn(serverState, query);
  const page = numberIn(query.page) || 1;
  const words = (query.find ?? "").toLowerCase().split(/\s+/);
  const { doubtful = [], sound = [] } = Object.groupBy(serverState.frames, ({ stale }) =>
    stale ? "doubtful" : "sound",
  );
  const found = [...doubtful, ...(shown ? memosOf(shown.task) : []), ...sound].filter((entry) => {
    const text = `${entry.text} ${"id" in entry ? `${entry.path ?? ""} ${entry.symbol ?? ""}` : entry.origin}`;
    return words.every((word) => text.toLowerCase().includes(word));
  });
  const entries = found.slice((page - 1) * ENTRIES_A_PAGE, page * ENTRIES_A_PAGE);
  const stale = entries.filter((entry): entry is Frame => "id" in entry && entry.stale).slice(0, DIFFS_SHOWN);
  const diffs = changesSince(serverState.project, stale);
  const list = (
    <MemoryList
      here={{ task: query.task, at: shown?.replay?.at, find: query.find, page: page > 1 ? page : undefined }}
      entries={entries.map((entry) => ("id" in entry ? { ...entry, since: diffs.get(entry.id) } : entry))}
      total={found.length}
      more={found.length - page * ENTRIES_A_PAGE}
      editing={query.edit}
      index={indexLine(serverState)}
      frozen={shown?.frozen ?? serverState.project.readonly}
    />
  );
  if (shown) return inTab(serverState, shown, "memory", list);
  return { ...plainScreen("Project memory", list, trustCard(serverState)), place: "memory" };
}

/** Keeps `.loa/past.db` equal to the journal. A task is read again only if its record has grown or its report has changed. */
import { join } from "node:path";
import { lastChangeOf } from "../../files/file-state.ts";
import type { Journal } from "../../journal/journal.ts";
import type { TaskEvent, TaskStarted } from "../../task/events.ts";
import { readText } from "../files.ts";
import { type Edit, entriesOf, type Recalled, type Sources } from "./entries.ts";
import type { PastTables } from "./tables.ts";

export interface History {
  root: string;
  store: string;
  journal: Journal;
  /** The ids of all tasks. */
  tasks: string[];
  /** A task that is at work. Its record grows with every turn, so it is left as it was last read. */
  running?: string;
  mask(text: string): string;
}

/** Another process may wait for the tables, so they are let go of between batches. */
const TASKS_A_BATCH = 200;

export function catchUp(tables: PastTables, { root, store, journal, tasks, running, mask }: History): void {
  const known = new Map(tables.tasks().map((task) => [task.id, task]));
  const sessionOf = (id: string) => known.get(id)?.session ?? journal.at<TaskStarted>(id, 1)?.session ?? id;
  // A session's memory can be edited from any of its tasks.
  const edits = Map.groupBy(journal.ofType<Edit>("memory_edited"), ({ stream }) => sessionOf(stream));
  const changeOf = (path: string) => lastChangeOf(root, path) ?? 0;
  const changed = tasks.flatMap((id) => {
    const session = sessionOf(id);
    const version = `${journal.head(id)?.hash} ${edits.get(session)?.length ?? 0}`;
    const old = known.get(id);
    const isCurrent = old?.version === version && old.documents.every(([path, time]) => changeOf(path) === time);
    return id === running || isCurrent ? [] : { id, session, version };
  });
  const deleted = [...new Set(known.keys()).difference(new Set(tasks))];
  if (deleted.length > 0) tables.transaction(() => deleted.forEach(tables.remove, tables));

  while (changed.length > 0) {
    const batch = changed.splice(0, TASKS_A_BATCH).map((indexed) => {
      const { id, session } = indexed;
      const events = journal.read<TaskEvent>(id);
      const readArtifact = (name: string) => readText(join(store, "artifacts", id), name);
      const reaching = edits.get(session)?.filter(({ stream }) => Number(stream) >= Number(id)) ?? [];
      const sources = { root, events, edits: reaching, readArtifact, mask };
      const { documents, ...recalled } = readOrSkip(id, sources);
      const stamps = documents.map((path): [string, number] => [path, changeOf(path)]);
      return { indexed: { ...indexed, documents: stamps }, ...recalled };
    });
    tables.transaction(() => {
      for (const { indexed, entries, rules } of batch) tables.store(indexed, entries, rules);
    });
  }
}

/** A record that makes no sense has nothing to recall, and must not hold up other tasks. */
function readOrSkip(id: string, sources: Sources): Recalled {
  try {
    return entriesOf(id, sources);
  } catch (error) {
    if (error instanceof TypeError) return { entries: [], rules: [], documents: [] };
    throw error;
  }
}

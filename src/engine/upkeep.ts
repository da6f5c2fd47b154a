/** Giving space back: deleting tasks, dropping content that nothing names, and keeping `.loa/` under its cap. */
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../base/user-error.ts";
import { heldFiles } from "./changes/held-files.ts";
import { takeLease } from "./lease.ts";
import { inPast } from "./past.ts";
import type { Project } from "./project.ts";
import { TaskLog } from "./task-log.ts";
import { listTasks, type TaskDeleted, type TaskRow, UPKEEP } from "./tasks.ts";

const MIB = 2 ** 20;
const TASK_FOLDERS = ["output", "artifacts"];
const DATABASES = ["journal.db", "checkpoints.db"];
/** The cap never takes the undo data of one of the latest tasks. */
const ALWAYS_KEPT = 20;

type UndoDropped = { type: "undo_dropped"; tasks: string[] };
type Swept = { type: "swept"; bytes: number };

/** What the tasks take up. The index is left out, since it follows the project's size and not its history. */
function storedBytes({ store }: Project): number {
  const databases = DATABASES.map((name) => join(store, name));
  const files = TASK_FOLDERS.map((name) => join(store, name))
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
  return [...databases, ...files].reduce(
    (sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
}

/** Deletes tasks for good, and returns the bytes freed. The project's files stay as they are. */
export async function deleteTasks(project: Project, ids: string[]): Promise<number> {
  const queued = listTasks(project).find(({ id, status }) => status === "queued" && ids.includes(id));
  if (queued) throw new UserError(`Task ${queued.id} is about to run. Run \`loa stop ${queued.id}\` first.`);
  using _lease = await takeLease(project, "a deletion");
  const before = storedBytes(project);
  return Math.max(0, before - discard(project, ids));
}

export const droppedIds = ({ journal }: Project): Set<string> =>
  new Set(journal.ofType<UndoDropped>("undo_dropped", UPKEEP).flatMap(({ tasks }) => tasks));

/** For all that needs the old and new contents of a task's files. */
export function refuseIfUndoDropped(project: Project, id: string): void {
  if (!droppedIds(project).has(id)) return;
  throw new UserError(
    `The undo data of task ${id} was dropped to keep .loa/ under max_store_mb, so its changes cannot be undone, shown or resumed. \`loa log ${id}\` shows its record.`,
  );
}

/**
 * Sweeps once the store has grown by a sixteenth of its cap, and then drops the undo data of the oldest finished tasks
 * until it is well under the cap. No record is deleted. Returns what to tell the person. The caller holds the lease.
 */
export function keepUnderCap(project: Project): string | undefined {
  const { journal, settings } = project;
  const cap = settings.max_store_mb * MIB;
  const last = journal.at<Swept>(UPKEEP, journal.lastSeqs("swept").get(UPKEEP) ?? 0)?.bytes ?? 0;
  if (storedBytes(project) < last + cap / 16) return undefined;
  let bytes = discard(project, []);
  if (bytes <= cap) return undefined;

  const old = listTasks(project).slice(ALWAYS_KEPT).reverse();
  const spare = withSpareUndoData(project, old);
  const dropped: string[] = [];
  while (bytes > cap * 0.75) {
    const tasks = Array.from({ length: Math.ceil(old.length / 8) }).flatMap(() => spare.next().value ?? []);
    if (tasks.length === 0) break;
    journal.append<UndoDropped>(UPKEEP, { type: "undo_dropped", tasks });
    bytes = discard(project, []);
    dropped.push(...tasks);
  }
  return [
    `.loa/ ${bytes > cap ? "is" : "was"} over ${settings.max_store_mb} MiB (max_store_mb).`,
    dropped.length > 0 && `Loa dropped the undo data of these tasks, and kept their records: ${dropped.join(", ")}.`,
    "To delete old records, run `loa delete --keep N` or `loa delete --older-than DAYS`.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** Those of the tasks that are finished and have undo data, unless that is all that is left of a file. */
function* withSpareUndoData(project: Project, tasks: TaskRow[]): Generator<string, undefined> {
  const [dropped, heldBy] = [droppedIds(project), heldFiles(project)];
  for (const { id, status } of tasks) {
    if (dropped.has(id) || !["done", "not_done", "undone"].includes(status)) continue;
    const { task, damage } = new TaskLog(project.journal, id);
    const hasUndoData = task.changeSets.some(({ changes }) => changes.length > 0);
    if (hasUndoData && !damage && heldBy(task).every(({ how }) => how === "replaced")) yield id;
  }
}

/** Returns the bytes that are left. If it is cut short, the next call finishes the sweep. */
function discard(project: Project, ids: string[]): number {
  const { journal, checkpoints, store } = project;
  // Files go first: on a full disk, they make the room that the databases need to shrink.
  for (const folder of TASK_FOLDERS) {
    for (const id of ids) rmSync(join(store, folder, id), { recursive: true, force: true });
  }
  journal.transaction(() => {
    for (const task of ids) {
      journal.append<TaskDeleted>(UPKEEP, { type: "task_deleted", task, head: journal.head(task)?.hash });
      journal.dropStream(task);
    }
  });
  checkpoints.keepOnly(journal.dropUnnamedBlocks(droppedIds(project)));
  // Opening the index of past work takes the deleted tasks out of it.
  if (ids.length > 0) inPast(project, () => []);
  const bytes = storedBytes(project);
  journal.append<Swept>(UPKEEP, { type: "swept", bytes });
  return bytes;
}

/** A little room is held back during a run, so that the pause for a full disk can still be recorded, and a task deleted. */
const RESERVE_BYTES = 256 * 1024;

const reserveOf = (root: string) => join(root, ".loa", "reserve");

export function holdReserve(root: string): void {
  const held = statSync(reserveOf(root), { throwIfNoEntry: false })?.size;
  if (held !== RESERVE_BYTES) writeFileSync(reserveOf(root), new Uint8Array(RESERVE_BYTES));
}

export const releaseReserve = (root: string): void => rmSync(reserveOf(root), { force: true });

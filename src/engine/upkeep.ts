/** Giving space back: deleting tasks, dropping content that nothing names, and keeping `.loa/` under its cap. */
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../config/user-error.ts";
import { takeLease } from "./lease.ts";
import type { Project } from "./project.ts";
import { listTasks, type TaskDeleted, UPKEEP } from "./tasks.ts";

const MIB = 2 ** 20;
const TASK_FOLDERS = ["output", "artifacts"];
const DATABASES = ["journal.db", "checkpoints.db"];
/** The cap never takes one of the latest tasks. */
const ALWAYS_KEPT = 20;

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

/**
 * Sweeps once the store has grown by a sixteenth of its cap, and then deletes the oldest finished tasks until it is
 * well under the cap. Returns those. The caller holds the lease.
 */
export function keepUnderCap(project: Project): string[] {
  const cap = project.settings.max_store_mb * MIB;
  const { journal } = project;
  const last = journal.at<Swept>(UPKEEP, journal.lastSeqs("swept").get(UPKEEP) ?? 0)?.bytes ?? 0;
  if (storedBytes(project) < last + cap / 16) return [];
  let bytes = discard(project, []);
  if (bytes <= cap) return [];

  const old = listTasks(project).slice(ALWAYS_KEPT).reverse();
  const spare = old.flatMap(({ id, status }) => (["done", "not_done", "undone"].includes(status) ? id : []));
  const deleted: string[] = [];
  while (bytes > cap * 0.75 && spare.length > 0) {
    const batch = spare.splice(0, Math.ceil(old.length / 8));
    bytes = discard(project, batch);
    deleted.push(...batch);
  }
  return deleted;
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
  checkpoints.keepOnly(journal.dropUnnamedBlocks());
  const bytes = storedBytes(project);
  journal.append<Swept>(UPKEEP, { type: "swept", bytes });
  return bytes;
}

/**
 * A command can turn a file that no checkpoint holds into another, as `gzip big.csv` does. Taking the new file back
 * would then leave neither. This finds the files that may be such a last copy.
 */
import { basename } from "node:path";
import { foldersAbove } from "../../files/paths.ts";
import { isRebuildable } from "../../files/rebuildable.ts";
import { tryStat } from "../../files/stamps.ts";
import { hashOf } from "../../files/store.ts";
import type { Unsaved } from "../../files/unsaved.ts";
import type { Holdings } from "../../risk/unsaved-loss.ts";
import { netOf, standing } from "../../task/changes.ts";
import type { Original } from "../../task/events.ts";
import type { ChangeSet, Task } from "../../task/state.ts";
import type { Project } from "../project.ts";

const EMPTY = hashOf(new Uint8Array());
/** An edit is recorded just before its file is written. */
const WRITE_MS = 1000;
/** SQLite removes these whenever it closes a database, which then holds what they held. */
const SQLITE_SIDE_FILE = /\.(db|sqlite3?)-(wal|shm|journal)$/;

export function isAsItWas(root: string, { path, size, mtimeMs }: Original): boolean {
  const now = tryStat(`${root}/${path}`);
  return now !== undefined && (mtimeMs === undefined || (now.size === size && now.mtimeMs === mtimeMs));
}

/** Whether it is removed or cut short, and not only changed, as a database is whenever it is used. */
const isGone = (root: string, { path, size }: Original): boolean => (tryStat(`${root}/${path}`)?.size ?? -1) < size;

/** An older record, or that of a crash, lists only the unrestorable paths. Those that no longer exist count as lost. */
const lossesOf = (root: string, { lost, uncovered }: ChangeSet): Original[] =>
  lost ?? uncovered.flatMap((path) => (isRebuildable(path) || tryStat(`${root}/${path}`) ? [] : [{ path, size: 0 }]));

/** Maps each path that may be a last copy to the name of its original. `restored` are about to come back. */
export function findLastCopies(
  { root, checkpoints }: Project,
  task: Task,
  restored: string[] = [],
): Map<string, string> {
  const copies = new Map<string, string>();
  const comingBack = new Set(restored.flatMap((path) => [path, ...foldersAbove(path)]));
  /** What this set and later ones removed. */
  let goneSince: Original[] = [];
  for (const set of task.changeSets.toReversed()) {
    const lost = lossesOf(root, set).filter(({ path }) => !comingBack.has(path) && !SQLITE_SIDE_FILE.test(path));
    const sources = (set.sources ?? []).filter((one) => !comingBack.has(one.path) && !isAsItWas(root, one));
    const gone = [...lost, ...sources].filter((one) => isGone(root, one));
    goneSince = lost.filter((one) => gone.includes(one)).concat(goneSince);
    const stash = set.poppedStashes?.[0];
    if (!stash && lost.length + sources.length + goneSince.length === 0) continue;

    const originalOfNew = (path: string, hash: string): Original | undefined => {
      if (set.by === "check") return undefined;
      // A script may have read anything, so whatever a command made before a removal is in doubt.
      const inDoubt = set.by === "command" && (goneSince[0] ?? sources[0]);
      if (inDoubt) return inDoubt;
      const { length } = checkpoints.get(hash);
      // A backup of a file that the command then changed is as long as that was.
      if (set.by === "command") return lost.find(({ size }) => size === length);
      // The model can write out what it has read, at about the same length.
      return goneSince.find(
        (one) => basename(one.path) === basename(path) || (length >= one.size / 2 && length <= one.size * 2),
      );
    };
    for (const { path, before, after } of standing([set])) {
      if (!after || after.hash === EMPTY) continue;
      const original = gone[0] ?? (before ? undefined : originalOfNew(path, after.hash));
      if (stash) copies.set(path, `the stash ${stash}`);
      else if (original) copies.set(path, original.path);
    }
  }
  return withSuccessors(copies, task.changeSets);
}

/** A last copy that was moved or packed again lives on in what that command wrote, and in any file with its content. */
function withSuccessors(copies: Map<string, string>, changeSets: ChangeSet[]): Map<string, string> {
  const written = new Map<string, string[]>();
  for (const set of copies.size > 0 ? changeSets : []) {
    const changes = standing([set]);
    const outputs = changes.flatMap(({ path, after }) => (after ? path : []));
    for (const { path, after } of changes) if (after) written.getOrInsert(after.hash, []).push(path);
    const removed = changes.filter(({ path, after }) => !after && copies.has(path));
    const original = copies.get(removed[0]?.path ?? "");
    if (!original) continue;
    const twins = removed.flatMap(({ before }) => written.get(before?.hash ?? "") ?? []);
    for (const path of [...outputs, ...twins]) copies.getOrInsert(path, original);
  }
  return copies;
}

/** Whether a task made an unsaved thing itself. Once it has destroyed something, what it made may be the last copy. */
export function madeBy({ changeSets, startedAt }: Task): (unsaved: Unsaved) => boolean {
  const firstLoss = changeSets.find(({ lost }) => lost?.length);
  /** When a command or an edit that touched each path last ended. */
  const touched = new Map<string, number>();
  for (const { uncovered, changes, time } of changeSets) {
    for (const path of [...uncovered, ...changes.map(({ path }) => path)]) touched.set(path.replace(/\/$/, ""), time);
  }
  // Writing a file can replace it, so a late birth alone does not show that it is new.
  const replaced = netOf(changeSets.flatMap(({ changes }) => changes)).filter(({ before }) => before);
  const wasThere = new Set([...replaced, ...changeSets.flatMap(({ lost = [] }) => lost)].map(({ path }) => path));
  const copying = changeSets.filter(({ sources, poppedStashes, lost }) => sources || poppedStashes || lost?.length);
  const inDoubt = new Set(firstLoss ? copying.flatMap((set) => set.uncovered) : []);
  return ({ path, stats: { birthtimeMs, mtimeMs }, why }) => {
    const isSavedSince = why !== "repository" && mtimeMs > (touched.get(path) ?? Infinity) + WRITE_MS;
    if (wasThere.has(path) || isSavedSince) return false;
    const upwards = [...foldersAbove(path), path];
    return (
      birthtimeMs >= startedAt &&
      upwards.some((one) => birthtimeMs <= (touched.get(one) ?? 0) + WRITE_MS) &&
      !upwards.some((one) => inDoubt.has(one) || inDoubt.has(`${one}/`))
    );
  };
}

/** What the assessment of a command's risk needs to know of the project and the task. */
export function holdingsOf(project: Project, task: Task): Holdings {
  const restorable = netOf(standing(task.changeSets)).flatMap(({ path, before }) => (before ? path : []));
  const copies = [...findLastCopies(project, task, restorable).keys()];
  return {
    maxBytes: project.checkpoints.maxFileBytes,
    isOwn: madeBy(task),
    lastCopies: copies.filter((path) => tryStat(`${project.root}/${path}`)),
  };
}

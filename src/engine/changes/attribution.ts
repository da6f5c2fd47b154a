/** Sorts what changed while a command ran: its own work, what may be a person's, and what git checked out. */
import { basename } from "node:path";
import type { Found } from "../../files/checkpoints.ts";
import { foldersAbove } from "../../files/paths.ts";
import { tryStat } from "../../files/stamps.ts";
import type { Change } from "../../files/types.ts";
import { type Unsaved, unsavedAt } from "../../files/unsaved.ts";
import { namedBy, type Touches, touchesOf } from "../../risk/touches.ts";
import { checkedOutSince, contentInCommit, type Head, readHead, stashesBefore } from "../../shell/checkouts.ts";
import type { Aftermath, CommandStart, Original } from "../../task/events.ts";
import type { Task } from "../../task/state.ts";
import type { Project } from "../project.ts";
import { isAsItWas, madeBy } from "./last-copies.ts";

/** An ignored folder can hold a whole data set, and each watched file costs two `stat` calls a command. */
const MAX_WATCHED = 20_000;
const MAX_RECORDED = 100;

/** How things stood just before a command. */
export interface Outset {
  head?: Head;
  touches: Touches;
  /** What no checkpoint holds, less what the task made itself. */
  unsaved: Unsaved[];
  /** The files and folders that it copies or packs, less what the task made itself. */
  copied: string[];
  /** The person's stashes, if it may pop one. */
  stashes: string[];
}

/** HEAD is read before `checkpoint` scans the project, so that a switch of branch during the scan is not missed. */
export async function outsetOf(
  project: Project,
  task: Task,
  { command, mcp }: CommandStart,
  checkpoint: () => Promise<void>,
): Promise<Outset> {
  const { root, checkpoints } = project;
  const head = readHead(root);
  await checkpoint();
  const touches = touchesOf(mcp ? "" : command, root);
  const isMade = madeBy(task);
  const watched = (paths: string[]) => unsavedAt(root, paths, checkpoints.maxFileBytes).take(MAX_WATCHED);
  const { leftOut } = checkpoints;
  const leftOutSet = new Set(leftOut);
  // Single files, and what the command mentions, are watched even where a folder holds too much.
  const single = leftOut.filter((path) => !tryStat(`${root}/${path}`)?.isDirectory());
  const mentioned = touches.mentioned.tops.filter((path) => foldersAbove(`${path}/`).some((up) => leftOutSet.has(up)));
  const unsaved = new Map([...watched([...single, ...mentioned]), ...watched(leftOut)].map((one) => [one.path, one]));
  // Logs usually count as rebuildable, but one that a command packs is worth keeping.
  const packed = unsavedAt(root, touches.packed.tops, checkpoints.maxFileBytes, { all: true })
    .flatMap(({ path }) => (touches.packed.has(path) && !unsaved.has(path) ? [path] : []))
    .take(MAX_RECORDED);
  const copied = [...touches.copied, ...packed].filter(
    (path) => (tryStat(`${root}/${path}`)?.birthtimeMs ?? Infinity) < task.startedAt,
  );
  // Git counts whole seconds, and a stash of the task's first second may be the task's own.
  const stashes = touches.runsGit && command.includes("stash") ? stashesBefore(root, task.startedAt - 1000) : [];
  return { head, touches, copied, stashes, unsaved: [...unsaved.values()].filter((one) => !isMade(one)) };
}

/** With no `outset`, as after a crash, only the command's text is known. */
export function attribute(project: Project, start: CommandStart, all: Found, outset?: Outset) {
  const { changed } = outset?.touches ?? touchesOf(start.command, project.root);
  const isNamed = namedBy(start.command);
  const isSpelledOut = (path: string) => isNamed(path) && start.command.includes(basename(path));
  // That a command names a file does not show that it wrote it: `pytest a.py` only reads what a person may be saving.
  const isTied = ({ path, before, after }: Change) =>
    changed.has(path) || (start.mcp || !after ? isNamed(path) : !before && isSpelledOut(path));
  const found = outset ? withoutCheckouts(project, all, outset, isTied) : all;
  const unattributed = found.changes.filter((change) => !isTied(change)).map(({ path }) => path);
  return { ...found, loose: unattributed, ...(outset && originalsOf(project, all, outset)) };
}

/** Leaves out the files that a switch of branch replaced. A merge or a pull that the command runs is its own work. */
function withoutCheckouts(
  { root, checkpoints }: Project,
  found: Found,
  { head, touches }: Outset,
  isTied: (change: Change) => boolean,
): Found & Aftermath {
  const isQuiet = found.changes.length + found.uncovered.length === 0;
  const commits = head && !isQuiet && checkedOutSince(root, head, touches.runsGit);
  if (!commits || commits.size === 0) return found;
  const changes = found.changes.flatMap((change) => {
    const { path, before, after } = change;
    const commit = commits.get(path);
    if (!commit) return [change];
    if (!isTied(change)) return [];
    // The command went on from the version that git had put there.
    const content = contentInCommit(root, commit, path);
    const base = content ? { hash: checkpoints.put(content), mode: (after ?? before)?.mode ?? 0 } : null;
    return base?.hash === after?.hash ? [] : [{ path, before: base, after }];
  });
  const own = new Set(changes.map(({ path }) => path));
  const folders = new Set([...commits.keys()].flatMap(foldersAbove));
  return {
    changes,
    uncovered: found.uncovered.filter((path) => !commits.has(path)),
    folders: found.folders?.filter(({ path }) => !folders.has(path)),
    checkedOut: [...commits.keys()].filter((path) => !own.has(path)),
  };
}

function originalsOf(
  { root, checkpoints }: Project,
  found: Found,
  { unsaved, copied, stashes, touches }: Outset,
): Aftermath {
  const originalOf = ({ path, stats, why }: Unsaved): Original =>
    why === "repository" ? { path, size: 0 } : { path, size: stats.size, mtimeMs: stats.mtimeMs };
  const restorable = new Set(found.changes.flatMap(({ path, before }) => (before ? path : [])));
  const altered = unsaved.filter((one) => !restorable.has(one.path) && !isAsItWas(root, originalOf(one)));
  // A file that was only moved to another unsaved place is not lost, since undo leaves it there.
  const identityOf = ({ stats }: Unsaved) => `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
  const places = altered.length > 0 ? found.uncovered.map((path) => path.replace(/\/$/, "")) : [];
  const arrived = places.flatMap((path) => {
    const stats = tryStat(`${root}/${path}`);
    return stats ? [{ path, stats, why: "ignored" } as const] : [];
  });
  const below = unsavedAt(root, places, checkpoints.maxFileBytes).take(MAX_WATCHED);
  const survivors = new Set([...arrived, ...below].map(identityOf));
  const moved = new Set(altered.filter((one) => survivors.has(identityOf(one))));

  const lost = altered.filter((one) => !moved.has(one));
  const read = unsaved.filter((one) => touches.mentioned.has(one.path) && !moved.has(one) && !restorable.has(one.path));
  const left = stashes.length > 0 ? stashesBefore(root, Infinity) : [];
  const poppedStashes = stashes.filter((commit) => !left.includes(commit));
  const sources = [...copied.map((path) => ({ path, size: 0 })), ...read.map(originalOf)].slice(0, MAX_RECORDED);
  const wroteAny = found.changes.length + found.uncovered.length > 0;
  return {
    lost: lost.slice(0, MAX_RECORDED).map(originalOf),
    ...(wroteAny && sources.length > 0 && { sources }),
    ...(wroteAny && poppedStashes.length > 0 && { poppedStashes }),
  };
}

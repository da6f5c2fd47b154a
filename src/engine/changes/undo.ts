/** Taking Loa's changes back: a step's rollback, a person's undo, and redo. */
import { join, resolve } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { planFolders } from "../../files/folders.ts";
import { foldersAbove, isInside, isPrivate, statIfThere } from "../../files/paths.ts";
import { isGenerated } from "../../files/rebuildable.ts";
import { planRevert, type RevertPlan } from "../../files/revert.ts";
import type { Change, FolderChange } from "../../files/types.ts";
import { netOf, setsOf, standing } from "../../task/changes.ts";
import { headline, someOf } from "../../task/describe.ts";
import type { TaskEvent } from "../../task/events.ts";
import { lastUndo } from "../../task/report.ts";
import type { ChangeSet, Revert, StepState, Task } from "../../task/state.ts";
import { applyChanges } from "../effects.ts";
import { takeLease } from "../lease.ts";
import type { Project } from "../project.ts";
import type { TaskLog } from "../task-log.ts";
import { refuseIfUndoDropped } from "../upkeep.ts";
import { findLastCopies } from "./last-copies.ts";

/** What an undo or a redo would do. With any conflict, it does nothing. */
export type Preview = RevertPlan & Caveats & { folders: FolderChange[] };

/** What an undo leaves as it is, or cannot be sure of. */
export class Caveats {
  /** Changed while a check ran, and left, since a person may have saved them. */
  kept: string[] = [];
  /** Left at the person's wish. */
  spared: string[] = [];
  /** Left, since each may be the last copy of the file that it is paired with. */
  keptCopies: [copy: string, original: string][] = [];
  /** Replaced by git while a command ran, as in a branch switch, and left. */
  checkedOut: string[] = [];
  /** Changed by a command, and held by no checkpoint. */
  unrestorable: string[] = [];
  /** Commands that a person allowed despite a warning, such as one that wrote outside the project. */
  beyondReach: string[] = [];
  /** Taken back though no command was seen to write them, so one may have been a person's save. */
  unsure: string[] = [];
  /** Changed by someone else at the last moment, or not permitted, and left. */
  skipped: string[] = [];
}

/** A change to take back. It is unattributed if nothing ties it to the command during which it happened. */
type Taken = { set: ChangeSet; change: Change; isUnattributed: boolean };

const standingIn = (changeSets: ChangeSet[]): Taken[] =>
  changeSets.flatMap((set) => {
    const unattributed = new Set(set.loose);
    return standing([set]).map((change) => ({ set, change, isUnattributed: unattributed.has(change.path) }));
  });

function planFor({ checkpoints }: Project, { changeSets }: Task, taken: Taken[]): RevertPlan {
  const own = new Set(taken.map(({ change }) => change));
  const whole = standingIn(changeSets).flatMap(({ set, change }) =>
    set.by !== "check" || own.has(change) ? change : [],
  );
  return planRevert(checkpoints, [...own], whole);
}

const without = (taken: Taken[], paths: string[]) => {
  const left = new Set(paths);
  return taken.filter(({ change }) => !left.has(change.path));
};

const pathsOf = (taken: Taken[]) => [...new Set(taken.map(({ change }) => change.path))];

/** Plans to take these back, but for the files that may be the last copy of something. */
function planSafely(project: Project, task: Task, wanted: Taken[]) {
  const whole = planFor(project, task, wanted);
  const restored = whole.changes.flatMap(({ path, after }) => (after ? path : []));
  const copies = findLastCopies(project, task, restored);
  // If a removed file is not brought back, a file with the same content is its last copy, and stays.
  const going = new Set(without(wanted, whole.conflicts).map(({ change }) => change));
  const removed = netOf(standing(task.changeSets)).filter(({ after }) => !after);
  const staying = new Set(standing(task.changeSets).flatMap((change) => (going.has(change) ? [] : change.path)));
  const stayRemoved = new Map(removed.flatMap(({ path, before }) => (staying.has(path) ? [[before?.hash, path]] : [])));
  const held = new Map<string, string>();
  for (const { path, before } of whole.changes) {
    const original = before && (copies.get(path) ?? stayRemoved.get(before.hash));
    if (original) held.set(path, original);
  }
  const taken = without(wanted, [...held.keys()]);
  return { plan: held.size > 0 ? planFor(project, task, taken) : whole, taken, keptCopies: [...held] };
}

/** The part of a plan that goes on the record. */
type Reversal = Pick<Preview, "changes" | "folders" | "kept">;

function reverting(by: Revert["by"], step: string | undefined, taken: Taken[], { changes, folders, kept }: Reversal) {
  const bySet = Map.groupBy(taken, ({ set }) => set.seq);
  const takes = Array.from(bySet, ([seq, all]): [number, string[]] => [seq, pathsOf(all)]);
  return { type: "reverting", by, step, takes, kept, changes, folders } satisfies TaskEvent;
}

/** Takes back what can be tied to a step. Returns the paths that it kept as perhaps a person's. The caller holds the lease. */
export function rollBack(project: Project, log: TaskLog, step: StepState): string[] {
  const work = standingIn(step.changeSets.filter(({ by }) => by !== "check"));
  // A command may have turned a removed file into a new one. So if its output is taken back, all removals are too.
  const takesOutput = work.some(
    ({ set, change, isUnattributed }) => set.by === "command" && change.after && !isUnattributed,
  );
  const isTied = ({ change, isUnattributed }: Taken) => !isUnattributed || (takesOutput && !change.after);
  const safe = planSafely(project, log.task, work.filter(isTied));
  const { changes, conflicts } = safe.plan;
  const kept = [...new Set([...pathsOf(work.filter((one) => !isTied(one))), ...conflicts])];
  const taken = without(safe.taken, conflicts);
  for (const [original, copies] of Map.groupBy(safe.keptCopies, ([, original]) => original)) {
    const paths = copies.map(([copy]) => copy);
    const text = `The rollback of "${step.spec.id}" kept ${someOf(paths, 10)}: it may be the last copy of ${original}.`;
    log.record({ type: "warned", text });
  }
  const own = step.changeSets.filter(({ by, loose }) => by !== "check" && loose.length === 0);
  const folders = planFolders(project.root, foldersSinceUndo(log.task, own), changes);
  if (taken.length + folders.length > 0)
    applyChanges(project, log, reverting("rollback", step.spec.id, taken, { changes, folders, kept }));
  return kept;
}

/** What these change sets did to folders, less what an undo has taken back. Of a check, only the folders that it made. */
export function foldersSinceUndo({ reverts }: Task, changeSets: ChangeSet[]): FolderChange[] {
  const undos = reverts.filter(({ by, redone }) => by === "undo" && !redone);
  return changeSets
    .filter((set) => !undos.some(({ seq, step }) => seq > set.seq && (step === undefined || step === set.step)))
    .flatMap(({ by, folders = [] }) => folders.filter(({ before }) => by !== "check" || before === null));
}

function warnedCommands({ asked }: Task, of?: StepState): string[] {
  return [...asked.values()].flatMap(({ step = "", question, answer }) => {
    const isOwn = !of || step === of.spec.id || of.children?.includes(step);
    if (!isOwn || !answer?.allow || question.kind !== "command" || !question.warning || question.isUnstarted) return [];
    return `${headline(question.command)} (${question.warning})`;
  });
}

/** The changed paths that a person's `keep` names, each by itself or by a folder above it. */
function pathsToSpare(root: string, changed: string[], keep: string[]): string[] {
  return keep.flatMap((given) => {
    const place = resolve(root, given);
    const paths = changed.filter((path) => isInside(place, join(root, path)));
    if (paths.length > 0) return paths;
    const known = changed.length > 0 ? ` It can leave out: ${someOf(changed, 10)}.` : "";
    throw new UserError(`Nothing is undone: this undo would not change ${given}.${known}`);
  });
}

export function planUndo(project: Project, task: Task, stepId: string | undefined, keep: string[]) {
  refuseIfUndoDropped(project, task.id);
  const step = stepId === undefined ? undefined : task.steps.get(stepId);
  if (stepId !== undefined && !step) {
    const ids = task.plan.steps.map(({ id }) => id);
    throw new UserError(`Task ${task.id} has no step "${stepId}". Its steps are: ${ids.join(", ")}.`);
  }
  const changeSets = step ? setsOf(task, step) : task.changeSets;
  // An older record may hold changes in a folder that is private now.
  const changed = standingIn(changeSets).filter(({ change }) => !change.path.split("/").some(isPrivate));
  const spared = [...new Set(pathsToSpare(project.root, pathsOf(changed), keep))];
  const all = without(changed, spared);
  const byPath = Map.groupBy(all, ({ change }) => change.path);
  const byChecks = (path: string) => byPath.get(path)?.filter(({ set }) => set.by === "check") ?? [];
  // People save files while tests run. A check is blamed for a file that it names, keeps writing, or plainly generated.
  const isDoubtful = ({ set, change: { path, before }, isUnattributed }: Taken) => {
    if (set.by !== "check" || !isUnattributed || byChecks(path).length > 1) return false;
    const isRewritten =
      byPath.get(path)?.length === 1 && (statIfThere(join(project.root, path))?.mtimeMs ?? 0) > set.time + 1;
    return !isRewritten && !(before === null && isGenerated(path));
  };
  const certain = all.filter((one) => !isDoubtful(one));
  const { plan, taken: blamed, keptCopies } = planSafely(project, task, certain);
  const unrestorable = new Set(changeSets.flatMap((set) => set.uncovered));
  const isListed = (path: string) =>
    [path, `${path}/`, ...foldersAbove(path).map((up) => `${up}/`)].some((one) => unrestorable.has(one));
  const lost = changeSets.flatMap(({ lost = [] }) => lost.map(({ path }) => path)).filter((path) => !isListed(path));
  // A by-product that has changed again, as when a person ran the tests, is no reason to refuse.
  const isByProduct = (path: string) => byChecks(path).length === byPath.get(path)?.length;
  const changedAgain = plan.conflicts.filter(isByProduct);
  const checkedOut = new Set(changeSets.flatMap((set) => set.checkedOut ?? []));
  const preview: Preview = {
    ...plan,
    folders: planFolders(project.root, foldersSinceUndo(task, changeSets), plan.changes),
    conflicts: plan.conflicts.filter((path) => !isByProduct(path)),
    kept: [...new Set([...pathsOf(all.filter(isDoubtful)), ...changedAgain])],
    spared,
    keptCopies,
    checkedOut: [...checkedOut.difference(byPath)],
    unrestorable: [...new Set([...unrestorable, ...lost])],
    beyondReach: warnedCommands(task, step),
    unsure: pathsOf(blamed.filter(({ isUnattributed }) => isUnattributed)),
    skipped: [],
  };
  return { preview, taken: without(blamed, changedAgain) };
}

export const previewUndo = (project: Project, task: Task, step?: string, keep: string[] = []): Preview =>
  planUndo(project, task, step, keep).preview;

/** For a path in conflict: from the way that the task left it to the way that it is now. */
export const changeSince = ({ checkpoints }: Project, task: Task, path: string): Change => ({
  path,
  before: standing(task.changeSets).findLast((change) => change.path === path)?.after ?? null,
  after: checkpoints.stateOf(path),
});

/** Takes back a task's changes, or one step's, but for those to the files and folders in `keep`. */
export async function undo(project: Project, log: TaskLog, step?: string, keep: string[] = []): Promise<Preview> {
  using _lease = await takeLease(project, "an undo");
  log.syncWhole();
  const { preview, taken } = planUndo(project, log.task, step, keep);
  if (preview.conflicts.length > 0) return preview;
  return { ...preview, skipped: applyUndo(project, log, taken, preview, { step }) };
}

/** Records and makes a planned undo. Returns the paths that someone else had changed first. The caller holds the lease. */
export function applyUndo(
  project: Project,
  log: TaskLog,
  taken: Taken[],
  plan: Reversal,
  { step, batch }: { step?: string; batch?: string },
): string[] {
  if (taken.length + plan.folders.length === 0) return [];
  return applyChanges(project, log, { ...reverting("undo", step, taken, plan), batch });
}

/** The undo that a redo would take back. With a step named, that step's rollbacks count too. */
export const lastRevert = (task: Task, step?: string): Revert | undefined =>
  step === undefined ? lastUndo(task) : task.reverts.findLast((revert) => !revert.redone && revert.step === step);

/** The task of the latest undo that has not been redone, of all tasks or `among` these. */
export function lastUndone({ journal }: Project, among?: string[]): string | undefined {
  const redone = new Set(
    journal.ofType<TaskEvent & { type: "redoing" }>("redoing").map(({ stream, revert }) => `${stream} ${revert}`),
  );
  const reverts = journal
    .ofType<TaskEvent & { type: "reverting" }>("reverting")
    .filter(({ stream }) => among?.includes(stream) ?? true);
  return reverts.findLast(({ by, stream, seq }) => by === "undo" && !redone.has(`${stream} ${seq}`))?.stream;
}

export function previewRedo({ root, checkpoints }: Project, revert: Pick<Revert, "changes" | "folders">): Preview {
  const plan = planRevert(checkpoints, revert.changes);
  const folders = planFolders(root, revert.folders ?? [], plan.changes);
  return { ...new Caveats(), ...plan, folders };
}

export async function redo(project: Project, log: TaskLog, step?: string): Promise<Preview> {
  using _lease = await takeLease(project, "a redo");
  return bringBack(project, log, step);
}

/** A redo by a caller that holds the lease. */
export function bringBack(project: Project, log: TaskLog, step?: string): Preview {
  log.syncWhole();
  refuseIfUndoDropped(project, log.task.id);
  const revert = lastRevert(log.task, step);
  const subject = step ? `step "${step}"` : `task ${log.task.id}`;
  if (!revert) throw new UserError(`Nothing of ${subject} is undone, so there is nothing to redo.`);
  const preview = previewRedo(project, revert);
  if (preview.conflicts.length > 0) return preview;
  const { changes, folders } = preview;
  return { ...preview, skipped: applyChanges(project, log, { type: "redoing", revert: revert.seq, changes, folders }) };
}

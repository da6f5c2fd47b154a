import type { Change } from "../files/types.ts";
import { type ChangeSet, childrenOf, type StepState, type Task } from "./state.ts";

/** The changes of these change sets that still stand, in the order that they happened. */
export const standing = (changeSets: ChangeSet[]): Change[] =>
  changeSets.flatMap((set) => set.changes.filter(({ path }) => !set.reverted.has(path)));

/** What a history adds up to: one change a path. */
export function netOf(history: Change[]): Change[] {
  const net = new Map<string, Change>();
  for (const change of history) net.set(change.path, { ...(net.get(change.path) ?? change), after: change.after });
  return [...net.values()].filter(({ before, after }) => !Bun.deepEquals(before, after));
}

/** The work that these change sets add up to, with no by-products of checks. */
export const netChanges = (changeSets: ChangeSet[]): Change[] =>
  netOf(standing(changeSets.filter(({ by }) => by !== "check")));

/** Whether any work stands. It stops at the first that does. */
export const hasWork = (changeSets: ChangeSet[]): boolean =>
  changeSets.some((set) => set.by !== "check" && standing([set]).length > 0);

export const changedPaths = (changeSets: ChangeSet[]): string[] =>
  netChanges(changeSets)
    .map(({ path }) => path)
    .sort();

/** A step's own change sets, and those of its children. */
export const setsOf = (task: Task, step: StepState): ChangeSet[] =>
  [step, ...childrenOf(task, step)].flatMap(({ changeSets }) => changeSets).sort((a, b) => a.seq - b.seq);

/** Every path that a rollback took back, unless that was redone. */
export function rolledBackPaths({ reverts }: Task): string[] {
  const changes = reverts.flatMap(({ by, redone, changes }) => (by === "rollback" && !redone ? changes : []));
  return [...new Set(changes.map(({ path }) => path))];
}

/** Every path whose work a person has undone, unless that was redone. By-products of checks are no work. */
export function undonePaths({ reverts }: Task): string[] {
  const taken = reverts.flatMap(({ by, redone, took }) => (by === "undo" && !redone ? took : []));
  return [...new Set(taken.flatMap(([set, path]) => (set.by === "check" ? [] : path)))];
}

/** The change sets with only their changes to some paths. */
export const limitedTo = (changeSets: ChangeSet[], isWanted: (path: string) => boolean): ChangeSet[] =>
  changeSets.map((set) => ({ ...set, changes: set.changes.filter(({ path }) => isWanted(path)) }));

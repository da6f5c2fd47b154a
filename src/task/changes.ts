import type { Change } from "../workspace/types.ts";
import { type ChangeSet, childrenOf, type StepState, type Task } from "./state.ts";

/** The changes of these sets that still stand, in the order that they happened. */
export const standing = (sets: ChangeSet[]): Change[] =>
  sets.flatMap((set) => set.changes.filter(({ path }) => !set.reverted.has(path)));

/** The work that these sets add up to: one change a path, with no by-products of checks. */
export function netChanges(sets: ChangeSet[]): Change[] {
  const net = new Map<string, Change>();
  for (const change of standing(sets.filter(({ by }) => by !== "check"))) {
    net.set(change.path, { ...(net.get(change.path) ?? change), after: change.after });
  }
  return [...net.values()].filter(({ before, after }) => !Bun.deepEquals(before, after));
}

export const changedPaths = (sets: ChangeSet[]): string[] =>
  netChanges(sets)
    .map(({ path }) => path)
    .sort();

/** A step's own change sets, and those of its children. */
export const setsOf = (task: Task, step: StepState): ChangeSet[] =>
  [step, ...childrenOf(task, step)].flatMap(({ sets }) => sets).sort((a, b) => a.seq - b.seq);

import { netOf, standing } from "../task/changes.ts";
import type { ChangeSet } from "../task/state.ts";
import { sameState } from "../workspace/file-state.ts";
import type { Change, FileState } from "../workspace/types.ts";
import { type Blobs, carry } from "./carry.ts";

const workIn = (sets: ChangeSet[]) => sets.filter(({ by }) => by !== "check");

/**
 * One change a file, from how Loa found it to how it would be had nobody else touched it since.
 * `tangled` names the files in which Loa went on from lines that someone else had just written.
 */
export function ownChanges(blobs: Blobs, sets: ChangeSet[]): { changes: Change[]; tangled: string[] } {
  const changes: Change[] = [];
  const tangled: string[] = [];
  for (const [path, history] of Map.groupBy(standing(workIn(sets)), ({ path }) => path)) {
    const before = history[0]?.before ?? null;
    let after: FileState | undefined = before;
    for (const stretch of stretchesOf(history)) if (after !== undefined) after = carry(blobs, stretch, after);
    if (after === undefined) tangled.push(path);
    else if (!sameState(before, after)) changes.push({ path, before, after });
  }
  return { changes, tangled };
}

/** A file's history as one change for each stretch in which nobody else touched it. */
function stretchesOf(history: Change[]): Change[] {
  const stretches: Change[][] = [];
  for (const change of history) {
    const last = stretches.at(-1);
    if (last && sameState(last.at(-1)?.after ?? null, change.before)) last.push(change);
    else stretches.push([change]);
  }
  return stretches.flatMap(netOf);
}

/** Files that changed during a command that did not name them. One may be a person's save in that moment. */
export const unsurePaths = (sets: ChangeSet[]): string[] => [
  ...new Set(workIn(sets).flatMap(({ loose, reverted }) => loose.filter((path) => !reverted.has(path)))),
];

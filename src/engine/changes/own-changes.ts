import { type Blobs, carry } from "../../files/carry.ts";
import type { Checkpoints } from "../../files/checkpoints.ts";
import { sameState } from "../../files/file-state.ts";
import type { Change, FileState } from "../../files/types.ts";
import { netOf, standing } from "../../task/changes.ts";
import type { ChangeSet } from "../../task/state.ts";

export const MIXED = "(Loa and someone else changed the same lines)";

const workIn = (changeSets: ChangeSet[]) => changeSets.filter(({ by }) => by !== "check");

/**
 * One change a file, from how Loa found it to how it would be had nobody else touched it since.
 * `tangled` names the files in which Loa went on from lines that someone else had just written.
 */
export function ownChanges(blobs: Blobs, changeSets: ChangeSet[]): { changes: Change[]; tangled: string[] } {
  const changes: Change[] = [];
  const tangled: string[] = [];
  for (const [path, history] of Map.groupBy(standing(workIn(changeSets)), ({ path }) => path)) {
    const own = ownChange(blobs, history);
    if (!own) tangled.push(path);
    else if (!sameState(own.before, own.after)) changes.push(own);
  }
  return { changes, tangled };
}

/** The same for showing. A tangled file stands with all that changed in it, and so does one whose texts were dropped. */
export function shownChanges(checkpoints: Checkpoints, changeSets: ChangeSet[]): (Change & { isMixed?: true })[] {
  const history = Map.groupBy(standing(workIn(changeSets)), ({ path }) => path);
  const isStored = ({ before, after }: Change) =>
    [before, after].every((state) => !state || checkpoints.has(state.hash));
  return [...history.values()].flatMap((steps) => {
    const stretches = stretchesOf(steps);
    if (stretches.length < 2) return stretches;
    const own = stretches.every(isStored) ? ownChange(checkpoints, steps) : undefined;
    return own ? netOf([own]) : netOf(steps).map((change) => ({ ...change, isMixed: true as const }));
  });
}

/** Undefined if the file is tangled. */
function ownChange(blobs: Blobs, history: Change[]): Change | undefined {
  const [first] = history;
  let after: FileState | undefined = first?.before;
  for (const stretch of stretchesOf(history)) if (after !== undefined) after = carry(blobs, stretch, after);
  return first && after !== undefined ? { ...first, after } : undefined;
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

/** Files that changed during a command that was not seen to write them. One may be a person's save in that moment. */
export const unsurePaths = (changeSets: ChangeSet[]): string[] => [
  ...new Set(workIn(changeSets).flatMap(({ loose, reverted }) => loose.filter((path) => !reverted.has(path)))),
];

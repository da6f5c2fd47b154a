/** Files of which only a task's undo data is left. */

import { orNothing } from "../../base/user-error.ts";
import { MAX_STATE_BYTES } from "../../files/apply.ts";
import { contentOf, isLinkMode } from "../../files/file-state.ts";
import { isRebuildable } from "../../files/rebuildable.ts";
import { type FileStat, scanFiles } from "../../files/scan.ts";
import { tryStat } from "../../files/stamps.ts";
import { hashOf } from "../../files/store.ts";
import { decode, splitLines } from "../../files/text.ts";
import type { Change } from "../../files/types.ts";
import { standing } from "../../task/changes.ts";
import type { Task } from "../../task/state.ts";
import { unlessUserError } from "../../tools/tool.ts";
import type { Project } from "../project.ts";

interface HeldFile {
  path: string;
  hash: string;
  /** `replaced`: a file of that name is there, with not one line of this. `undone`: an undo took it away. */
  how: "removed" | "replaced" | "undone";
}

/** Gives, for a task, the files that it holds and whose content is nowhere in the project. */
export function heldFiles({ root, checkpoints }: Project): (task: Task) => HeldFile[] {
  let bySize: Map<number, FileStat[]> | undefined;
  const hashes = new Map<string, string | undefined>();
  const read = (path: string) => {
    const stats = tryStat(`${root}/${path}`);
    if (!stats?.isFile() || stats.size > MAX_STATE_BYTES) return undefined;
    return orNothing(() => contentOf(`${root}/${path}`, stats.mode));
  };
  const hashAt = (path: string) => {
    const content = read(path);
    return content && hashOf(content);
  };

  function heldOf({ path, before }: Change, isUndone: boolean, isPersons = false): HeldFile[] {
    if (!before || isLinkMode(before.mode) || isRebuildable(path)) return [];
    const [{ hash }, now] = [before, read(path)];
    const content = unlessUserError(() => checkpoints.get(hash)); // Dropped or damaged content is no copy.
    if (!content?.length || (now && hashOf(now) === hash)) return [];
    if (now && !isPersons && (isUndone || shareALine(content, now))) return [];
    bySize ??= Map.groupBy(scanFiles(root), ({ size }) => size);
    const isElsewhere = bySize
      .get(content.length)
      ?.some(({ path }) => hashes.getOrInsertComputed(path, hashAt) === hash);
    return isElsewhere ? [] : [{ path, hash, how: isUndone ? "undone" : now ? "replaced" : "removed" }];
  }

  return ({ changeSets, reverts }) => {
    const firsts = Map.groupBy(standing(changeSets), ({ path }) => path).values();
    const undone = reverts.flatMap(({ by, redone, changes, took }) => {
      if (by !== "undo" || redone) return [];
      // What changed during a command may have been a person's save.
      const unattributed = new Set([...new Set(took.map(([set]) => set))].flatMap((set) => set.loose));
      return changes.flatMap((change) => heldOf(change, true, unattributed.has(change.path)));
    });
    return [...firsts.flatMap(([first]) => (first ? heldOf(first, false) : [])), ...undone];
  };
}

function shareALine(one: Uint8Array, other: Uint8Array): boolean {
  const lines = new Set(splitLines(decode(one)));
  return splitLines(decode(other)).some((line) => line.trim() !== "" && lines.has(line));
}

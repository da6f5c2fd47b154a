/** What a patch or a commit may hold too much or too little of. */

import { unsurePaths } from "../engine/changes/own-changes.ts";
import { someOf } from "../task/describe.ts";
import type { Task } from "../task/state.ts";
import { warn } from "./terminal/output.ts";

export function warnOf(what: string, paths: Iterable<string>): void {
  const all = [...new Set(paths)];
  if (all.length > 0) warn(`${what}: ${someOf(all, 10)}`);
}

export function warnOfDoubts({ changeSets }: Task): void {
  warnOf("Counted as Loa's, since they changed while its command ran", unsurePaths(changeSets));
  const uncovered = changeSets.flatMap((set) => (set.by === "command" ? set.uncovered : []));
  warnOf("Left out, since they are ignored or too large for a checkpoint", uncovered);
}

import type { RolledBack } from "../../../views/task/rolled-back.tsx";
import { rollbackOf } from "../../../views/task/shown.ts";
import type { StepState, Task } from "../../task/state.ts";
import { numberIn, type UrlQuery } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { changedLines } from "../task-data.ts";
import { chosenDiff } from "./task.tsx";

const FILES_LISTED = 100;

/** What the attempt that the address unfolds had changed, if that was rolled back. `tried` names the file to show. */
export function rolledBackIn(state: ServerState, task: Task, step: StepState, query: UrlQuery): RolledBack | undefined {
  const rollback = rollbackOf(task, step, (numberIn(query.attempt) ?? step.attempts.length) - 1);
  // A rollback leads from the attempt's work back to the old files, so the work is its reverse.
  const changes = rollback?.changes.map(({ path, before, after }) => ({ path, before: after, after: before })) ?? [];
  const diff = chosenDiff(state, changes, query.file === undefined ? { ...query, file: query.tried } : {});
  const files = changes
    .slice(0, FILES_LISTED)
    .map((change) => ({ path: change.path, lines: changedLines(state.project, [change]) }));
  return diff && { diff, files, count: changes.length };
}

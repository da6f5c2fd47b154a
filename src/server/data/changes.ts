/** A task's changed files, counted and grouped for a report. */
import type { LineCount } from "../../../views/parts.tsx";
import { topSteps } from "../../../views/task/shown.ts";
import { fileDiffs } from "../../engine/changes/file-diffs.ts";
import { shownChanges } from "../../engine/changes/own-changes.ts";
import type { Project } from "../../engine/project.ts";
import { countLines } from "../../files/diff.ts";
import type { Change } from "../../files/types.ts";
import { setsOf, standing } from "../../task/changes.ts";
import type { StepState, Task } from "../../task/state.ts";
import { Recent } from "../recent.ts";

/** Beyond this many files, reading them all for a total would hold up the page. */
const MOST_COUNTED = 1000;
const counts = new Recent<LineCount>(8 * MOST_COUNTED);

export function linesOf(project: Project, changes: Change[]): LineCount | undefined {
  if (changes.length > MOST_COUNTED) return undefined;
  const sum = { added: 0, removed: 0 };
  for (const change of changes) {
    const key = `${change.path} ${change.before?.hash} ${change.after?.hash}`;
    const { added, removed } = counts.get(key) ?? counts.set(key, countIn(project, change));
    sum.added += added;
    sum.removed += removed;
  }
  return sum;
}

function countIn(project: Project, change: Change): LineCount {
  const [diff] = fileDiffs(project, [change]);
  return countLines(diff?.before ?? "", diff?.after ?? "");
}

export const changesByStep = ({ checkpoints }: Project, task: Task): { step: StepState; changes: Change[] }[] =>
  topSteps(task)
    .map((step) => ({ step, changes: shownChanges(checkpoints, setsOf(task, step)) }))
    .filter(({ changes }) => changes.length > 0);

type Concern = { flagged: boolean; note: string };

/** The paths to look at first: those that a guard flagged, then those that a command made. */
export function concernsOf(task: Task): Map<string, Concern> {
  const concerns = new Map<string, Concern>();
  const flags = task.audit?.flags ?? [...task.steps.values()].flatMap(({ flags }) => flags);
  for (const { path, detail } of flags) if (path) concerns.set(path, { flagged: true, note: detail });
  for (const { path } of standing(task.changeSets.filter(({ by }) => by === "command"))) {
    if (!concerns.has(path)) concerns.set(path, { flagged: false, note: "by a command" });
  }
  return concerns;
}

/** What a reader must know beside a task's verdicts and changes. The page, the terminal and the exports all say this. */
import { atOnce } from "../../base/at-once.ts";
import type { Journal } from "../../journal/journal.ts";
import { auditTakenBack } from "../../task/audit.ts";
import { changedPaths, hasWork } from "../../task/changes.ts";
import { headline, someOf } from "../../task/describe.ts";
import type { TaskEvent } from "../../task/events.ts";
import { isAnswer } from "../../task/report.ts";
import type { StepState, Task } from "../../task/state.ts";
import type { Project } from "../project.ts";
import { instructionsOf } from "../rules.ts";
import type { LiveStatus } from "../tasks.ts";
import { changedSince } from "./changed-since.ts";

const PATHS_NAMED = 5;
/** The kernel stamps files by a clock that runs up to this far behind the journal's. */
const CLOCK_LAG_MS = 10;

/**
 * The caveats as sentences. It may look at every file of the project, so it yields now and then. An export gives a
 * `mask`, since a secret that was cut short could no longer be found.
 */
export function* findingCaveats(
  project: Project,
  task: Task,
  status: LiveStatus,
  mask = (text: string) => text,
): Generator<void, string[]> {
  if (status === "running" || status === "queued") return [];
  if (auditTakenBack(task)) {
    const work = hasWork(task.changeSets) ? "Part of the work" : "The work";
    return [`${work} was taken back by an undo. The verdicts are as they stood before it.`];
  }
  if (status === "undone") return [];
  const cutOff = cutOffCommand(project.journal, task);
  if (cutOff) {
    const paths = cutOff.paths ?? (yield* changedSince(project.root, task, cutOff.startedAt - CLOCK_LAG_MS));
    const written = paths.length > 0 ? ` Changed since it began: ${someOf(paths, PATHS_NAMED)}.` : "";
    return [`\`${headline(mask(cutOff.command))}\` was interrupted, and its outcome is unknown.${written}`];
  }
  const ended = project.journal.last("run_ended", task.id, task.seq);
  if (!task.audit || isAnswer(task) || !ended) return [];
  // A rule that the person has added to the instructions is for later tasks, and says nothing against this one.
  const { path: instructions } = instructionsOf(project);
  const paths = (yield* changedSince(project.root, task, ended.time)).filter(
    (path) => path !== instructions || changedPaths(task.changeSets).includes(path),
  );
  if (paths.length === 0) return [];
  const named = someOf(paths, PATHS_NAMED);
  return [`Files have changed since the task ended, so its verdicts may no longer hold: ${named}.`];
}

export const caveatsOf = (...given: Parameters<typeof findingCaveats>): string[] => atOnce(findingCaveats(...given));

/**
 * The command during which the task's last run died, if there is one. What changed meanwhile is known once the next
 * holder of the lease has recorded the command's end.
 */
export function cutOffCommand(journal: Journal, { id, seq }: Task) {
  const last = <Type extends TaskEvent["type"]>(type: Type) => journal.last<TaskEvent & { type: Type }>(type, id, seq);
  const [run, start, end] = [last("run_started"), last("command_started"), last("command_ended")];
  if (!start || start.seq < (run?.seq ?? 0)) return undefined;
  const command = { command: start.command, startedAt: start.time };
  if (!end || end.seq < start.seq) return { ...command, paths: undefined };
  if (end.result.ended !== "interrupted") return undefined;
  return { ...command, paths: [...end.changes.map(({ path }) => path), ...end.uncovered] };
}

/** In place of a list of changed files, if that is empty. */
export function describeNoChange({ inDoubt, changeSets }: Task, status: LiveStatus): string {
  const isAtWork = status === "running" || status === "waiting";
  if (!isAtWork && inDoubt && "command" in inDoubt && !inDoubt.command.readsOnly) return "Changes unknown";
  if (status === "undone") return "All changes taken back";
  // No checkpoint holds an ignored file, nor one that may be a person's work after a crash.
  const hasUncovered = changeSets.some(({ by, uncovered }) => by === "command" && uncovered.length > 0);
  return hasUncovered ? "No change that Loa can show" : "No file changed";
}

/** A step's status. One that a halted task had begun is not running. */
export const describeStep = (step: StepState, status: LiveStatus): string =>
  step.status === "running" && status !== "running" ? "unfinished" : step.status;

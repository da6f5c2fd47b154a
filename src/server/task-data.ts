/** What the screens and the exported report show of a task: its state, its changes and its files in `.loa/`. */

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import type { LineCount } from "../../views/parts.tsx";
import { type ShownTask, topSteps } from "../../views/task/shown.ts";
import { UserError } from "../base/user-error.ts";
import { shownChanges } from "../engine/changes/own-changes.ts";
import type { Project } from "../engine/project.ts";
import { cutOffCommand } from "../engine/record/caveats.ts";
import { shownDiff } from "../engine/record/shown-diff.ts";
import type { LiveStatus } from "../engine/tasks.ts";
import { countLines } from "../files/diff.ts";
import { decode, isBinary } from "../files/text.ts";
import type { Change } from "../files/types.ts";
import { lastAudit } from "../task/audit.ts";
import { setsOf, standing } from "../task/changes.ts";
import { type StepState, type Task, unanswered } from "../task/state.ts";
import { LruMap } from "./lru-map.ts";

/** A task that has a question waits for a person, whatever else goes on in it. */
export const shownStatus = (task: Task, status: LiveStatus): LiveStatus =>
  status === "running" && unanswered(task).length > 0 ? "waiting" : status;

/** A task as the views get it. What the model is doing now is for the caller to add. */
export function shownOf(project: Project, task: Task, status: LiveStatus): ShownTask {
  const changes = shownChanges(project.checkpoints, task.changeSets);
  const isLive = status === "running" || status === "queued";
  return {
    task,
    state: shownStatus(task, status),
    isLive,
    frozen: project.readonly,
    files: changes.length,
    lines: changedLines(project, changes),
    doing: [],
    now: status === "running" ? Date.now() : (endOfWork(project, task) ?? task.updatedAt),
  };
}

/** When the task was last at work. An undo, or the recovery from a crash, may be on its record days later. */
const endOfWork = ({ journal }: Project, task: Task): number | undefined =>
  task.status === "running"
    ? cutOffCommand(journal, task)?.startedAt
    : journal.last("run_ended", task.id, task.seq)?.time;

/** Beyond this many files, reading them all for a total would hold up the page. */
const MOST_COUNTED = 1000;
const counts = new LruMap<LineCount>(8 * MOST_COUNTED);

export function changedLines(project: Project, changes: Change[]): LineCount | undefined {
  if (changes.length > MOST_COUNTED) return undefined;
  const sum = { added: 0, removed: 0 };
  for (const change of changes) {
    const key = `${change.path} ${change.before?.hash} ${change.after?.hash}`;
    const { added, removed } = counts.get(key) ?? counts.set(key, countIn(project, change));
    sum.added += added;
    sum.removed += removed;
  }
  // A binary file or a new mode is a change too, which "+0 −0" would deny.
  return sum.added + sum.removed > 0 ? sum : undefined;
}

function countIn(project: Project, change: Change): LineCount {
  const { before, after } = shownDiff(project, change);
  return countLines(before ?? "", after ?? "");
}

export const changesByStep = ({ checkpoints }: Project, task: Task): { step: StepState; changes: Change[] }[] =>
  topSteps(task)
    .map((step) => ({ step, changes: shownChanges(checkpoints, setsOf(task, step)) }))
    .filter(({ changes }) => changes.length > 0);

type Concern = { flagged: boolean; note: string };

/** The paths to look at first: those that a guard flagged, then those that a command made. */
export function concernsOf(task: Task): Map<string, Concern> {
  const concerns = new Map<string, Concern>();
  const flags = lastAudit(task)?.flags ?? [...task.steps.values()].flatMap(({ flags }) => flags);
  for (const { path, detail } of flags) if (path) concerns.set(path, { flagged: true, note: detail });
  for (const { path } of standing(task.changeSets.filter(({ by }) => by === "command"))) {
    if (!concerns.has(path)) concerns.set(path, { flagged: false, note: "by a command" });
  }
  return concerns;
}

const MAX_SHOWN_BYTES = 200_000;

/** A store that came with a repository may hold links to any file of the user's, so only a real file counts. */
const isRealFile = (file: string) => existsSync(file) && realpathSync(file) === file && statSync(file).isFile();

export function storedFile(file: string): Bun.BunFile {
  if (isRealFile(file)) return Bun.file(file);
  throw new UserError("That file is no longer in .loa/. Go back to the task.");
}

/** Undefined if it is gone, binary or too large to show. */
export function artifactText(project: Project, task: string, name: string): string | undefined {
  const file = project.artifactFile(task, name);
  const bytes = isRealFile(file) && statSync(file).size <= MAX_SHOWN_BYTES && readFileSync(file);
  return bytes && !isBinary(bytes) ? decode(bytes) : undefined;
}

import { type FileGroup, groupName, type ReportProps, ReportTab } from "../../../views/task/report.tsx";
import type { ShownTask } from "../../../views/task/shown.ts";
import { UndoPreview } from "../../../views/task/undo.tsx";
import { UserError } from "../../base/user-error.ts";
import { shownChanges } from "../../engine/changes/own-changes.ts";
import { changeSince, lastRevert, previewRedo, previewUndo } from "../../engine/changes/undo.ts";
import { describeChange } from "../../engine/record/shown-diff.ts";
import { refuseIfUndoDropped } from "../../engine/upkeep.ts";
import type { Change } from "../../files/types.ts";
import { setsOf } from "../../task/changes.ts";
import type { StepState, Task } from "../../task/state.ts";
import { numberIn, pathsIn, type UrlQuery } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { artifactText, changedLines, changesByStep, concernsOf } from "../task-data.ts";
import { chosenDiff, inTab } from "./task.tsx";

/** How many files a group lists: folded, in a task with no plan, and unfolded. */
const LISTED = { folded: 5, alone: 15, unfolded: 100 };

/** With no step, these are the changes to look at first. */
type Group = { step?: StepState; changes: Change[] };

export const reportScreen = inTab("report", (serverState, shown, query) => {
  const { project } = serverState;
  const { task } = shown;
  const concerns = concernsOf(task);
  const net = new Map(shownChanges(project.checkpoints, task.changeSets).map((change) => [change.path, change]));
  const first = [...concerns.keys()].flatMap((path) => net.get(path) ?? []);
  const all: Group[] = [...(first.length > 0 ? [{ changes: first }] : []), ...changesByStep(project, task)];

  /** A change of no line, such as a new mode, is put in words. */
  function sizeOf(change: Change) {
    const lines = changedLines(project, [change]);
    return lines ? { lines } : { note: describeChange(project, change) };
  }

  function listOf({ step, changes }: Group): FileGroup {
    const isUnfolded = query.group === groupName(step);
    const start = isUnfolded ? (numberIn(query.first) ?? 0) : 0;
    const end = start + (isUnfolded ? LISTED.unfolded : step && !task.planned ? LISTED.alone : LISTED.folded);
    const files = changes.slice(start, end).map((change) => ({
      path: change.path,
      ...(step ? sizeOf(change) : concerns.get(change.path)),
    }));
    return { step, files, more: Math.max(0, changes.length - end), next: isUnfolded ? end : 0 };
  }

  function diffIn({ step, changes }: Group): ReportProps["diff"] {
    const chosen = chosenDiff(serverState, changes, query);
    if (!chosen) return undefined;
    const { path } = chosen.diff;
    const own = changes.filter((change) => change.path === path);
    const concern = concerns.get(path);
    const note = concern?.flagged ? concern.note : undefined;
    return {
      ...chosen,
      step: step?.spec.id,
      lines: changedLines(project, own),
      note,
      madeIn: originOf(task, step, path),
    };
  }

  const name = query.artifact ?? (all.length === 0 ? task.artifacts.keys().next().value : undefined);
  const artifact = name && task.artifacts.has(name) ? { name, text: artifactText(project, task.id, name) } : undefined;
  const group = all.find(({ step }) => query.file && step?.spec.id === query.step) ?? all[0];
  const diff = group && !artifact ? diffIn(group) : undefined;
  const kept = { group: query.group, first: query.first };
  return <ReportTab {...{ shown, kept, diff, artifact }} groups={all.map(listOf)} />;
});

/** The step and the request of the last change to a path. */
function originOf(task: Task, step: StepState | undefined, path: string) {
  const set = (step ? setsOf(task, step) : task.changeSets).findLast(
    ({ by, changes, reverted }) => by !== "check" && !reverted.has(path) && changes.some((one) => one.path === path),
  );
  const request = set && task.requests.findLast(({ seq, step }) => seq < set.seq && step === set.step);
  return { step: set?.step, request: request?.seq };
}

export const undoScreen = inTab("report", (serverState, shown, query) => previewOf("undo", serverState, shown, query));
export const redoScreen = inTab("report", (serverState, shown, query) => previewOf("redo", serverState, shown, query));

function previewOf(kind: "undo" | "redo", serverState: ServerState, shown: ShownTask, query: UrlQuery) {
  const { project } = serverState;
  const { task } = shown;
  refuseIfUndoDropped(project, task.id);
  const { step } = query;
  const keep = pathsIn(query.keep);
  const revert = lastRevert(task, step);
  const preview = kind === "undo" ? previewUndo(project, task, step, keep) : revert && previewRedo(project, revert);
  if (!preview) throw new UserError("Nothing is undone, so there is nothing to redo.");
  const chosen = query.file ?? preview.conflicts[0] ?? "";
  const isConflict = kind === "undo" && preview.conflicts.includes(chosen);
  const diff = chosenDiff(serverState, isConflict ? [changeSince(project, task, chosen)] : preview.changes, query);
  return <UndoPreview {...{ shown, kind, step, keep, preview, diff }} />;
}

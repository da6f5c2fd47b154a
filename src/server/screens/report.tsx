import type { Screen } from "../../../views/frame.tsx";
import { type FileGroup, type ReportProps, ReportTab } from "../../../views/task/report.tsx";
import { UndoPreview } from "../../../views/task/undo.tsx";
import { UserError } from "../../config/user-error.ts";
import { changeSince, lastRevert, previewRedo, previewUndo } from "../../engine/undo.ts";
import { netChanges, setsOf } from "../../task/changes.ts";
import type { StepState, Task } from "../../task/state.ts";
import type { Change } from "../../workspace/types.ts";
import { changesByStep, concernsOf, linesOf } from "../data/changes.ts";
import { artifactText } from "../data/kept-files.ts";
import type { Desk } from "../desk.ts";
import { type Query, whole } from "../query.ts";
import { chosenDiff, inTab, taskIn, verificationOf } from "./task.tsx";

/** How many files a group lists: folded, in a task with no plan, and unfolded. */
const LISTED = { folded: 5, alone: 15, unfolded: 100 };

export function reportScreen(desk: Desk, query: Query): Screen {
  const { project } = desk;
  const shown = taskIn(desk, query);
  const { task } = shown;
  const concerns = concernsOf(task);
  const net = new Map(netChanges(task.sets).map((change) => [change.path, change]));
  const first = [...concerns.keys()].flatMap((path) => net.get(path) ?? []);
  const all: { step?: StepState; changes: Change[] }[] = [
    ...(first.length > 0 ? [{ changes: first }] : []),
    ...changesByStep(task),
  ];

  const groups = all.map(({ step, changes }): FileGroup => {
    const isUnfolded = query.group === (step?.spec.id ?? "+first");
    const start = isUnfolded ? (whole(query.first) ?? 0) : 0;
    const end = start + (isUnfolded ? LISTED.unfolded : step && !task.planned ? LISTED.alone : LISTED.folded);
    const files = changes.slice(start, end).map((change) => ({
      path: change.path,
      ...(step ? { lines: linesOf(project, [change]) } : concerns.get(change.path)),
    }));
    return { step, files, more: Math.max(0, changes.length - end), next: isUnfolded ? end : 0 };
  });

  const { step, changes = [] } = all.find((group) => query.file && group.step?.spec.id === query.step) ?? all[0] ?? {};
  const name = query.artifact ?? (all.length === 0 ? task.artifacts.keys().next().value : undefined);
  const artifact = name && task.artifacts.has(name) ? { name, text: artifactText(project, task.id, name) } : undefined;
  const chosen = artifact ? undefined : chosenDiff(desk, changes, query);
  const path = chosen?.diff.path ?? "";
  const concern = concerns.get(path);
  const diff: ReportProps["diff"] = chosen && {
    ...chosen,
    step: step?.spec.id,
    lines: linesOf(
      project,
      changes.filter((change) => change.path === path),
    ),
    note: concern?.flagged ? concern.note : undefined,
    madeIn: originOf(task, step, path),
  };
  const kept = { group: query.group, first: query.first };
  const props = { shown, groups, kept, diff, artifact, verification: verificationOf(desk, shown) };
  return inTab(desk, shown, "report", <ReportTab {...props} />);
}

/** The step and the request of the last change to a path. */
function originOf(task: Task, step: StepState | undefined, path: string) {
  const set = (step ? setsOf(task, step) : task.sets).findLast(
    ({ by, changes, reverted }) => by !== "check" && !reverted.has(path) && changes.some((one) => one.path === path),
  );
  const request = set && task.requests.findLast(({ seq, step }) => seq < set.seq && step === set.step);
  return { step: set?.step, request: request?.seq };
}

export const previewScreen =
  (kind: "undo" | "redo") =>
  (desk: Desk, query: Query): Screen => {
    const shown = taskIn(desk, { ...query, at: undefined });
    const revert = lastRevert(shown.task, query.step);
    const preview =
      kind === "undo" ? previewUndo(desk.project, shown.task, query.step) : revert && previewRedo(desk.project, revert);
    if (!preview) throw new UserError("Nothing is undone, so there is nothing to redo.");
    const chosen = query.file ?? preview.conflicts[0] ?? "";
    const isConflict = kind === "undo" && preview.conflicts.includes(chosen);
    const diff = chosenDiff(
      desk,
      isConflict ? [changeSince(desk.project, shown.task, chosen)] : preview.changes,
      query,
    );
    return inTab(desk, shown, "report", <UndoPreview {...{ shown, kind, step: query.step, preview, diff }} />);
  };

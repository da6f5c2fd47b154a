import type { Screen } from "../../../views/frame.tsx";
import { UndoPreview } from "../../../views/task/undo.tsx";
import { UserError } from "../../config/user-error.ts";
import { changeSince, lastRevert, previewRedo, previewUndo } from "../../engine/undo.ts";
import { refuseIfUndoDropped } from "../../engine/upkeep.ts";
import type { Desk } from "../desk.ts";
import { pathsIn, type Query } from "../query.ts";
import { chosenDiff, inTab, taskIn } from "./task.tsx";

export function previewScreen(kind: "undo" | "redo", desk: Desk, query: Query): Screen {
  const { project } = desk;
  const shown = taskIn(desk, { ...query, at: undefined });
  const { task } = shown;
  refuseIfUndoDropped(project, task.id);
  const { step } = query;
  const keep = pathsIn(query.keep);
  const revert = lastRevert(task, step);
  const preview = kind === "undo" ? previewUndo(project, task, step, keep) : revert && previewRedo(project, revert);
  if (!preview) throw new UserError("Nothing is undone, so there is nothing to redo.");
  const chosen = query.file ?? preview.conflicts[0] ?? "";
  const isConflict = kind === "undo" && preview.conflicts.includes(chosen);
  const diff = chosenDiff(desk, isConflict ? [changeSince(project, task, chosen)] : preview.changes, query);
  return inTab(desk, shown, "report", <UndoPreview {...{ shown, kind, step, keep, preview, diff }} />);
}

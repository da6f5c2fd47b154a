import type { Screen } from "../../../views/frame.tsx";
import { UndoPreview } from "../../../views/task/undo.tsx";
import { UserError } from "../../base/user-error.ts";
import { changeSince, lastRevert, previewRedo, previewUndo } from "../../engine/changes/undo.ts";
import { refuseIfUndoDropped } from "../../engine/upkeep.ts";
import { pathsIn, type Query } from "../query.ts";
import type { ServerState } from "../server-state.ts";
import { chosenDiff, inTab, taskIn } from "./task.tsx";

export function previewScreen(kind: "undo" | "redo", serverState: ServerState, query: Query): Screen {
  const { project } = serverState;
  const shown = taskIn(serverState, { ...query, at: undefined });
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
  return inTab(serverState, shown, "report", <UndoPreview {...{ shown, kind, step, keep, preview, diff }} />);
}

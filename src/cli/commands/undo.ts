import { describeUndo, wentThrough } from "../../../views/words/undo.ts";
import { fileDiffs } from "../../engine/changes/file-diffs.ts";
import { changeSince, lastUndone, previewUndo, redo, undo } from "../../engine/changes/undo.ts";
import type { Project } from "../../engine/project.ts";
import { openTask } from "../../engine/tasks.ts";
import { unifiedDiff } from "../../files/diff.ts";
import type { Task } from "../../task/state.ts";
import { defineCommand, EXIT } from "../command.ts";
import { projectToChange } from "../open.ts";
import { print } from "../terminal/output.ts";

export const undoCommand = defineCommand({
  usage: "undo [TASK]",
  args: { most: 1, isTask: true },
  flags: {
    step: { value: "ID", description: "Take back only this step" },
    keep: { value: "PATH", multiple: true, description: "Leave this file or folder as it is" },
    "dry-run": { description: "Show what would change" },
  },
  help: `Your own edits since then are kept. \`loa redo\` takes an undo back.

Examples:
  loa undo --dry-run
  loa undo --keep notes.md
  loa undo 7 --step callers`,
  async run(invocation) {
    const { step, keep, "dry-run": dryRun } = invocation.flags;
    using project = projectToChange(invocation);
    const log = openTask(project, invocation.args[0]);
    const preview = dryRun ? previewUndo(project, log.task, step, keep) : await undo(project, log, step, keep);
    print(describeUndo(preview, `undo of ${step ? `step ${step} of ` : ""}task ${log.task.id}`, dryRun));
    for (const path of preview.conflicts.slice(0, 5)) print(`\n${changedSince(project, log.task, path)}`);
    const { changes, folders, conflicts, spared, keptCopies } = preview;
    if ([changes, folders, conflicts, spared, keptCopies].every(({ length }) => length === 0))
      print("It changed none, or is undone already. `loa undo TASK` undoes another task; `loa tasks` lists them.");
    return wentThrough(preview) ? EXIT.done : EXIT.notDone;
  },
});

/** How a file differs from the way that the task left it. */
function changedSince(project: Project, task: Task, path: string): string {
  const [file] = fileDiffs(project, [changeSince(project, task, path)]);
  const lines = unifiedDiff(path, file?.before ?? null, file?.after ?? null, 1)
    .split("\n")
    .slice(2, 22);
  return lines.length > 0
    ? `Changed in ${path} since Loa left it:\n${lines.join("\n").trimEnd()}`
    : `${path} was changed by a later step, or is no text.`;
}

export const redoCommand = defineCommand({
  usage: "redo [TASK]",
  args: { most: 1, isTask: true },
  flags: { step: { value: "ID", description: "Bring back what this step's last undo or rollback took" } },
  help: `Examples:
  loa redo
  loa redo 7 --step callers`,
  async run(invocation) {
    using project = projectToChange(invocation);
    const log = openTask(project, invocation.args[0] ?? lastUndone(project));
    const preview = await redo(project, log, invocation.flags.step);
    print(describeUndo(preview, `redo of task ${log.task.id}`));
    return wentThrough(preview) ? EXIT.done : EXIT.notDone;
  },
});

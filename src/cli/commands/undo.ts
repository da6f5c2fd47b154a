import { describeUndo, wentThrough } from "../../../views/words/undo.ts";
import { advise } from "../../base/advice.ts";
import { UserError } from "../../base/user-error.ts";
import { fileDiffs } from "../../engine/changes/file-diffs.ts";
import { changeSince, lastUndone, type Preview, previewUndo, redo, undo } from "../../engine/changes/undo.ts";
import { previewSessionUndo, redoSession, undoSession } from "../../engine/changes/undo-session.ts";
import type { Project } from "../../engine/project.ts";
import { lastChanged } from "../../engine/session.ts";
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
    session: { description: "Take back the task's whole session" },
    keep: { value: "PATH", multiple: true, description: "Leave this file or folder as it is" },
    "dry-run": { description: "Show what would change" },
  },
  help: `Your own edits since then are kept. \`loa redo\` takes an undo back.

Examples:
  loa undo --dry-run
  loa undo --session
  loa undo --keep notes.md
  loa undo 7 --step callers`,
  async run(invocation) {
    const { step, session, keep, "dry-run": dryRun } = invocation.flags;
    if (session && step !== undefined)
      throw new UserError("A step belongs to one task. Leave out --session or --step.");
    using project = projectToChange(invocation);
    const log = openTask(project, invocation.args[0]);
    const { id } = log.task;
    const preview = session
      ? await (dryRun ? previewSessionUndo : undoSession)(project, id, keep)
      : await (dryRun ? previewUndo(project, log.task, step, keep) : undo(project, log, step, keep));
    const part = session ? "the session of " : step ? `step ${step} of ` : "";
    print(describeUndo(preview, `undo of ${part}task ${id}`, dryRun));
    for (const path of preview.conflicts.slice(0, 5)) {
      const { task } = (session && lastChanged(project, id, path)) || log;
      print(`\n${changedSince(project, task, path)}`);
    }
    const { changes, folders, conflicts, spared, keptCopies } = preview;
    if ([changes, folders, conflicts, spared, keptCopies].every(({ length }) => length === 0))
      print(
        `It changed none, or is undone already. ${advise("undo TASK")} undoes another task; ${advise("tasks")} lists them.`,
      );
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
    const [[named], { step }] = [invocation.args, invocation.flags];
    const log = openTask(project, named ?? lastUndone(project));
    const redone =
      named === undefined && step === undefined
        ? await redoSession(project, log.task.id)
        : { ...(await redo(project, log, step)), tasks: [log.task.id] };
    print(describeRedo(redone));
    return wentThrough(redone) ? EXIT.done : EXIT.notDone;
  },
});

export const describeRedo = ({ tasks, ...preview }: Preview & { tasks: string[] }): string =>
  describeUndo(preview, `redo of ${tasks.length > 1 ? "tasks" : "task"} ${tasks.join(", ")}`);

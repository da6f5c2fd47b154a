import { openTask } from "../../engine/tasks.ts";
import { previewUndo, undo } from "../../engine/undo.ts";
import { defineCommand } from "../command.ts";
import { projectToChange } from "../open.ts";
import { showPreview } from "../terminal/preview.ts";

export const command = defineCommand({
  usage: "undo [TASK]",
  maxArgs: 1,
  flags: {
    step: { value: "ID", description: "Take back only this step" },
    "dry-run": { description: "Show what would change" },
  },
  help: "Your own edits since then are kept. `loa redo` takes an undo back.",
  async run(invocation) {
    const { step, "dry-run": dryRun } = invocation.flags;
    using project = projectToChange(invocation);
    const log = openTask(project, invocation.args[0]);
    const preview = dryRun ? previewUndo(project, log.task, step) : await undo(project, log, step);
    return showPreview(preview, `undo of ${step ? `step ${step} of ` : ""}task ${log.task.id}`, dryRun);
  },
});

import { describeUndo, wentThrough } from "../../../views/words/undo.ts";
import { lastUndone, redo } from "../../engine/changes/undo.ts";
import { openTask } from "../../engine/tasks.ts";
import { defineCommand, EXIT } from "../command.ts";
import { projectToChange } from "../open.ts";
import { print } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "redo [TASK]",
  maxArgs: 1,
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

import { isSecretPath } from "../../config/secrets.ts";
import { ownChanges } from "../../engine/changes/own-changes.ts";
import { openTask } from "../../engine/tasks.ts";
import { refuseIfUndoDropped } from "../../engine/upkeep.ts";
import { decode } from "../../files/text.ts";
import { patchOf } from "../../git/patch.ts";
import { defineCommand, EXIT } from "../command.ts";
import { warnOf, warnOfDoubts } from "../doubts.ts";
import { projectToShow } from "../open.ts";
import { harmless, isTerminal, warn, write } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "diff [TASK]",
  maxArgs: 1,
  flags: {},
  help: `It holds none of your own edits, and no by-products of checks.

Examples:
  loa diff
  loa diff 7 > fix.patch
  loa diff | git -C ../other-clone apply`,
  run(invocation) {
    using project = projectToShow(invocation);
    const { task } = openTask(project, invocation.args[0]);
    refuseIfUndoDropped(project, task.id);
    const { changes, tangled } = ownChanges(project.checkpoints, task.changeSets);
    const shareable = changes.filter(({ path }) => !isSecretPath(path));
    const patch = patchOf(project.root, project.checkpoints, shareable);
    write(1, isTerminal(1) ? harmless(decode(patch)) : patch);
    if (changes.length + tangled.length === 0) warn(`Task ${task.id} changed no file, or is undone.`);
    warnOfDoubts(task);
    warnOf("Left out, since they may hold secrets", changes.map(({ path }) => path).filter(isSecretPath));
    warnOf("Left out, since Loa and someone else took turns on the same lines; see `git diff`", tangled);
    return tangled.length > 0 ? EXIT.notDone : EXIT.done;
  },
});

/** The commands that hand a task's changes to git: as a patch, or as commits. */

import { UserError } from "../../base/user-error.ts";
import { isSecretPath } from "../../config/secrets.ts";
import { ownChanges, unsurePaths } from "../../engine/changes/own-changes.ts";
import { takeLease } from "../../engine/lease.ts";
import { openTask } from "../../engine/tasks.ts";
import { refuseIfUndoDropped } from "../../engine/upkeep.ts";
import { decode } from "../../files/text.ts";
import { Committer } from "../../git/commit.ts";
import { eachStep, wholeTask } from "../../git/parts.ts";
import { patchOf } from "../../git/patch.ts";
import { statusOf } from "../../task/report.ts";
import type { Task } from "../../task/state.ts";
import { defineCommand, EXIT } from "../command.ts";
import { projectToChange, projectToShow } from "../open.ts";
import { harmless, isTerminal, print, warn, warnOf, write } from "../terminal/output.ts";

export const diffCommand = defineCommand({
  usage: "diff [TASK]",
  args: { most: 1, isTask: true },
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

export const commitCommand = defineCommand({
  usage: "commit [TASK]",
  args: { most: 1, isTask: true },
  flags: {
    steps: { description: "Make one commit for each step" },
    message: { short: "m", value: "TEXT", description: "The message, if not the request and Loa's summary" },
  },
  help: `It commits under your identity and hooks. Your own work, staged or not, stays as it is.

Examples:
  loa commit
  loa commit 7 -m "Round totals to cents"
  loa commit --steps`,
  async run(invocation) {
    const { steps, message } = invocation.flags;
    if (steps && message !== undefined) throw new UserError("With --steps, each step gives its message. Leave out -m.");
    using project = projectToChange(invocation);
    // Without the lease, a running task would count the files that a git hook writes as its own changes.
    using _lease = await takeLease(project, "a commit");
    const { task } = openTask(project, invocation.args[0]);
    refuseIfUndoDropped(project, task.id);
    const committer = new Committer(project);
    const parts = steps ? eachStep(task) : [{ ...wholeTask(task), ...(message !== undefined && { message }) }];
    // Ctrl-C ends git and its hooks. Loa stays, since the index must follow a commit that was made.
    process.on("SIGINT", () => {});
    let made = 0;
    for (const line of committer.commit(parts)) {
      print(line);
      made += 1;
    }
    warnOf("Left out, since git ignores them, they may hold secrets or they are in a submodule", committer.leftOut);
    if (made === 0) return print(`Nothing to commit: task ${task.id} has no change that the branch lacks.`);
    warnOfDoubts(task);
    warnOf("A hook put its own version of these in the commit", committer.byHooks);
    if (statusOf(task) !== "done") warn(`Task ${task.id} is not done, so this is unfinished work.`);
  },
});

/** Warns of files that a patch or a commit may wrongly hold, or lack. */
function warnOfDoubts({ changeSets }: Task): void {
  warnOf("Counted as Loa's, since they changed while its command ran", unsurePaths(changeSets));
  const uncovered = changeSets.flatMap((set) => (set.by === "command" ? set.uncovered : []));
  warnOf("Left out, since they are ignored or too large for a checkpoint", uncovered);
}

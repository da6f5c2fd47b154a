import { UserError } from "../../base/user-error.ts";
import { takeLease } from "../../engine/lease.ts";
import { openTask } from "../../engine/tasks.ts";
import { refuseIfUndoDropped } from "../../engine/upkeep.ts";
import { Committer } from "../../git/commit.ts";
import { eachStep, wholeTask } from "../../git/parts.ts";
import { statusOf } from "../../task/report.ts";
import { defineCommand } from "../command.ts";
import { warnOf, warnOfDoubts } from "../doubts.ts";
import { projectToChange } from "../open.ts";
import { print, warn } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "commit [TASK]",
  maxArgs: 1,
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
    // A running task would take what a hook writes for its own command's doing.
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

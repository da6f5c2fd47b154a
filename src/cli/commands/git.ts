/** The commands that hand a task's changes to git: as a patch, or as commits. */

import { UserError } from "../../base/user-error.ts";
import { isSecretPath } from "../../config/secrets.ts";
import { ownChanges } from "../../engine/changes/own-changes.ts";
import { findTask, openTask } from "../../engine/tasks.ts";
import { refuseIfUndoDropped } from "../../engine/upkeep.ts";
import { decode } from "../../files/text.ts";
import { commitSession, commitTask, doubtsAbout, workOfSession } from "../../git/commit-tasks.ts";
import { patchOf } from "../../git/patch.ts";
import { changeSetsOf } from "../../task/session.ts";
import { defineCommand, EXIT } from "../command.ts";
import { projectToChange, projectToShow } from "../open.ts";
import { harmless, isTerminal, print, warn, warnOf, write } from "../terminal/output.ts";

export const diffCommand = defineCommand({
  usage: "diff [TASK]",
  args: { most: 1, isTask: true },
  flags: { session: { description: "The net change of the task's whole session" } },
  help: `It holds none of your own edits, and no by-products of checks.

Examples:
  loa diff
  loa diff --session
  loa diff 7 > fix.patch
  loa diff | git -C ../other-clone apply`,
  run(invocation) {
    const { session } = invocation.flags;
    using project = projectToShow(invocation);
    const id = findTask(project, invocation.args[0]);
    if (!session) refuseIfUndoDropped(project, id);
    const { tasks, warnings } = session
      ? workOfSession(project, id)
      : { tasks: [openTask(project, id).task], warnings: [] };
    const changeSets = changeSetsOf(tasks);
    const { changes, tangled } = ownChanges(project.checkpoints, changeSets);
    const shareable = changes.filter(({ path }) => !isSecretPath(path));
    const patch = patchOf(project.root, project.checkpoints, shareable);
    write(1, isTerminal(1) ? harmless(decode(patch)) : patch);
    if (changes.length + tangled.length === 0)
      warn(`${session ? "The session of task" : "Task"} ${id} changed no file, or is undone.`);
    for (const warning of [...warnings, ...doubtsAbout(changeSets)]) warn(warning);
    warnOf("Left out, since they may hold secrets", changes.map(({ path }) => path).filter(isSecretPath));
    warnOf("Left out, since Loa and someone else took turns on the same lines; see `git diff`", tangled);
    return tangled.length > 0 ? EXIT.notDone : EXIT.done;
  },
});

export const commitCommand = defineCommand({
  usage: "commit [TASK]",
  args: { most: 1, isTask: true },
  flags: {
    session: { description: "Commit the task's whole session, as a bare `loa commit` does for the latest" },
    steps: { description: "Make one commit for each step of the task" },
    message: { short: "m", value: "TEXT", description: "The message, if not Loa's summary" },
  },
  help: `With no task, it commits what the latest session has changed and the branch lacks, as one commit.
It commits under your identity and hooks. Your own work, staged or not, stays as it is.

Examples:
  loa commit
  loa commit 7 -m "Round totals to cents"
  loa commit 7 --session
  loa commit --steps`,
  async run(invocation) {
    const { session, steps, message } = invocation.flags;
    if (steps && message !== undefined) throw new UserError("With --steps, each step gives its message. Leave out -m.");
    if (steps && session)
      throw new UserError("--session makes one commit, and --steps several. Leave one of them out.");
    using project = projectToChange(invocation);
    const id = findTask(project, invocation.args[0]);
    const isSession = session || (!steps && invocation.args.length === 0);
    // Ctrl-C ends git and its hooks. Loa stays, since the index must follow a commit that was made.
    process.on("SIGINT", () => {});
    const { commits, warnings } = isSession
      ? await commitSession(project, id, message)
      : await commitTask(project, id, { message, steps, onCommit: print });
    if (isSession) for (const line of commits) print(line);
    for (const warning of warnings) warn(warning);
    if (commits.length === 0)
      print(`Nothing to commit: ${isSession ? "the session of " : ""}task ${id} has no change that the branch lacks.`);
  },
});

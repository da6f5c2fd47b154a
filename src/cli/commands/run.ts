import { basename } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { retry, steer } from "../../engine/actions.ts";
import { Project } from "../../engine/project.ts";
import { createTask, liveStatus, MAX_ATTACHMENT_BYTES, type NewTask, openTask } from "../../engine/tasks.ts";
import { MODES } from "../../task/events.ts";
import type { Task } from "../../task/state.ts";
import { defineCommand, oneOf } from "../command.ts";
import { connect } from "../connect.ts";
import { DRIVE_FLAGS, drive } from "../drive.ts";
import { readGiven, readInput } from "../input.ts";
import { warn } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "run PROMPT | - | --plan FILE",
  maxArgs: 1,
  flags: {
    plan: { value: "FILE", description: "Run this plan file" },
    mode: { value: "MODE", choices: MODES, description: "auto (the default), fast or planned" },
    check: { value: "CMD", multiple: true, description: "A command that passes once the task is done" },
    attach: { value: "FILE", multiple: true, description: "A file that the model may read" },
    "read-only": { description: "Change no file of the project" },
    continue: { description: "Follow up on the latest task" },
    worktree: { description: "Work in a new git worktree, on a branch of its own" },
    ...DRIVE_FLAGS,
  },
  help: `Examples:
  loa run "Round totals to cents" --check "pytest -q tests/test_cart.py"
  loa run --mode planned "Store prices in a currency of their own"
  loa run --read-only "Where are retries configured?"
  loa run --worktree "Upgrade to pydantic 2"
  git show | loa run - --read-only`,
  async run({ root, settings, args: [prompt], flags }) {
    const mode = oneOf("mode", flags.mode, MODES);
    if ((prompt === undefined) === (flags.plan === undefined)) {
      throw new UserError('Give either a request or a plan: loa run "what to do", or loa run --plan FILE.');
    }
    if (flags.plan !== undefined && mode === "fast")
      throw new UserError("--mode fast runs no plan. Leave one of them out.");
    if (flags.worktree && flags.continue)
      throw new UserError("--worktree starts afresh. To follow up in one, use: loa -C WORKTREE run --continue");
    const plan =
      flags.plan === undefined ? undefined : await (await import("../plan-input.ts")).readPlanFile(root, flags.plan);
    const request = plan?.goal ?? (prompt === "-" ? (await readInput()).trim() : (prompt ?? ""));
    const attachments = await Array.fromAsync(flags.attach ?? [], async (path) => ({
      name: basename(path),
      bytes: await readGiven(path, "attachment", MAX_ATTACHMENT_BYTES),
    }));
    const endpoint = await connect(settings, { mayAsk: !flags.yes && !flags.json });

    const given = { request, mode, plan, attachments, checks: flags.check, readOnly: flags["read-only"] };
    if (flags.worktree)
      return (await import("../in-worktree.ts")).runInWorktree(root, settings, given, endpoint, flags);

    using project = Project.open(root, settings);
    const latest = flags.continue ? openTask(project) : undefined;
    if (latest && liveStatus(project, latest.task) === "interrupted" && addsOnlyWords(given, latest.task)) {
      warn(`Task ${latest.task.id} was interrupted, so it goes on, with your words.`);
      retry(project, latest);
      steer(latest, request);
      return await drive(project, latest, endpoint, flags);
    }
    return await drive(project, createTask(project, { ...given, follows: latest?.task.id }), endpoint, flags);
  },
});

/** Whether a follow-up could be a word to `task`, since it asks for nothing that takes a task of its own. */
const addsOnlyWords = ({ plan, attachments = [], readOnly, mode, checks = [] }: NewTask, task: Task): boolean =>
  !plan &&
  attachments.length === 0 &&
  !readOnly &&
  (mode ?? task.mode) === task.mode &&
  checks.every((check) => task.approved.has(check));

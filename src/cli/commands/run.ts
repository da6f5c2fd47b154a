/** The commands that start a task or go on with one. */
import { basename } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { retry, steer } from "../../engine/actions.ts";
import { Project } from "../../engine/project.ts";
import type { TaskLog } from "../../engine/task-log.ts";
import {
  createTask,
  latestInSession,
  liveStatus,
  MAX_ATTACHMENT_BYTES,
  type NewTask,
  openTask,
} from "../../engine/tasks.ts";
import type { Worktree } from "../../git/worktrees.ts";
import type { Endpoint } from "../../model/endpoint.ts";
import { MODES } from "../../task/events.ts";
import { statusOf } from "../../task/report.ts";
import type { Task } from "../../task/state.ts";
import { defineCommand } from "../command.ts";
import { connect } from "../connect.ts";
import { DRIVE_FLAGS, type DriveOptions, drive, report } from "../drive.ts";
import { readGiven, readInput } from "../input.ts";
import { loaIn, type ProjectLocation, projectToChange } from "../open.ts";
import { print, printJson, warn, warnOf } from "../terminal/output.ts";

export const runCommand = defineCommand({
  usage: "run PROMPT | - | --plan FILE",
  args: { most: 1 },
  flags: {
    plan: { value: "FILE", description: "Run this plan file" },
    mode: { value: "MODE", choices: MODES, description: "auto (the default), fast or planned" },
    check: { value: "CMD", multiple: true, description: "A command that passes once the task is done" },
    attach: { value: "FILE", multiple: true, description: "A file that the model may read" },
    "read-only": { description: "Change no file of the project" },
    "allow-edits": { description: "Let a follow-up in a read-only session change files" },
    continue: { description: "Follow up on the latest task" },
    follow: { value: "TASK", description: "Follow up in the session of this task" },
    worktree: { description: "Work in a new git worktree, on a branch of its own" },
    ...DRIVE_FLAGS,
  },
  help: `Examples:
  loa run "Round totals to cents" --check "pytest -q tests/test_cart.py"
  loa run --mode planned "Store prices in a currency of their own"
  loa run --read-only "Where are retries configured?"
  loa run --follow 7 "Fix number 6"
  loa run --worktree "Upgrade to pydantic 2"
  git show | loa run - --read-only`,
  async run({ root, settings, args: [prompt], flags }) {
    const { mode } = flags;
    if ((prompt === undefined) === (flags.plan === undefined)) {
      throw new UserError('Give either a request or a plan: loa run "what to do", or loa run --plan FILE.');
    }
    if (flags.plan !== undefined && mode === "fast")
      throw new UserError("--mode fast runs no plan. Leave one of them out.");
    if (flags.continue && flags.follow !== undefined)
      throw new UserError("--continue follows the latest task, and --follow the one that you name. Leave one out.");
    if (flags["read-only"] && flags["allow-edits"])
      throw new UserError("--read-only and --allow-edits contradict each other. Leave one of them out.");
    const isFollowUp = flags.continue || flags.follow !== undefined;
    if (flags.worktree && isFollowUp)
      throw new UserError("--worktree starts afresh. To follow up in one, use: loa -C WORKTREE run --continue");
    const plan =
      flags.plan === undefined ? undefined : await (await import("../plan-input.ts")).readPlanFile(root, flags.plan);
    const request = plan?.goal ?? (prompt === "-" ? (await readInput()).trim() : (prompt ?? ""));
    const attachments = await Array.fromAsync(flags.attach ?? [], async (path) => ({
      name: basename(path),
      bytes: await readGiven(path, "attachment", MAX_ATTACHMENT_BYTES),
    }));
    const endpoint = await connect(settings, { mayAsk: !flags.yes && !flags.json });

    const readOnly = flags["allow-edits"] ? false : flags["read-only"];
    const given = { request, mode, plan, attachments, checks: flags.check, readOnly };
    if (flags.worktree) return await runInWorktree({ root, settings }, given, endpoint, flags);

    using project = Project.open(root, settings);
    const latest = isFollowUp ? latestInSession(project, flags.follow) : undefined;
    if (latest?.task.readOnly && readOnly === undefined) warn("This session is read-only. --allow-edits lifts that.");
    if (latest && liveStatus(project, latest.task) === "interrupted" && canBeSteering(given, latest.task)) {
      warn(`Task ${latest.task.id} was interrupted, so it goes on, with your words.`);
      retry(project, latest);
      steer(latest, request);
      return await drive(project, latest, endpoint, flags);
    }
    return await drive(project, createTask(project, { ...given, follows: latest?.task.id }), endpoint, flags);
  },
});

/** Whether a follow-up asks for nothing that needs a task of its own, so that it can steer `task` instead. */
const canBeSteering = ({ plan, attachments = [], readOnly, mode, checks = [] }: NewTask, task: Task): boolean =>
  !plan &&
  attachments.length === 0 &&
  (readOnly ?? task.readOnly) === task.readOnly &&
  (mode ?? task.mode) === task.mode &&
  checks.every((check) => task.approved.has(check));

export const resumeCommand = defineCommand({
  usage: "resume [TASK]",
  args: { most: 1, isTask: true },
  flags: {
    step: { value: "ID", description: "Try only this failed step again; for one file, STEP:PATH" },
    hint: { value: "TEXT", description: "Tell the model this before it goes on" },
    ...DRIVE_FLAGS,
  },
  help: "Examples:\n  loa resume\n  loa resume --hint 'The rate is in tax.py'\n  loa resume 7 --step callers:src/api/orders.ts",
  async run(invocation) {
    const { settings, args, flags } = invocation;
    using project = projectToChange(invocation);
    const log = openTask(project, args[0]);
    if (statusOf(log.task) === "done" && flags.step === undefined && !flags.hint)
      return await report(project, log.task, flags.json);
    const endpoint = await connect(settings, { mayAsk: !flags.yes && !flags.json });
    retry(project, log, flags.step);
    if (flags.hint) steer(log, flags.hint);
    return await drive(project, log, endpoint, flags);
  },
});

async function runInWorktree(location: ProjectLocation, given: NewTask, endpoint: Endpoint, options: DriveOptions) {
  const { root, settings } = location;
  const { addWorktree } = await import("../../git/add-worktree.ts");
  const { uncommitted, remove, ...worktree } = addWorktree(root, settings, given.request);
  using project = Project.open(worktree.path, settings);
  let log: TaskLog;
  try {
    log = createTask(project, given);
  } catch (error) {
    remove();
    throw error;
  }
  warn(`Working on the branch ${worktree.branch}. Reach this task with: ${loaIn(worktree)} COMMAND`);
  warnOf("The branch starts from the last commit, without your changes to", uncommitted);
  if (options.json) printJson({ type: "worktree", ...worktree, task: log.task.id });
  const status = await drive(project, log, endpoint, options);
  if (!options.json) print(worktreeHelp(worktree));
  return status;
}

const worktreeHelp = (worktree: Worktree): string => `
The task's files and its record are in a worktree, so every command for it takes the same -C:
  ${loaIn(worktree)} diff
  ${loaIn(worktree)} commit
  git merge ${worktree.branch}`;

/** Making, finding and listing a project's tasks. */
import { UserError } from "../base/user-error.ts";
import { leaseHolder } from "../files/lease.ts";
import type { Mode, TaskEvent, TaskStarted } from "../task/events.ts";
import type { Plan } from "../task/plan.ts";
import { type Status, statusOf } from "../task/report.ts";
import type { Task } from "../task/state.ts";
import { type OwnCommand, recordOwnCommand } from "./own-commands.ts";
import type { Project } from "./project.ts";
import { TaskLog, tasksInSession } from "./task-log.ts";

export const MAX_ATTACHMENT_BYTES = 32 * 2 ** 20;
export const NO_TASKS = 'There are no tasks here yet. Start one with: loa run "what to do"';
const MAX_REQUEST_CHARS = 1_000_000;
const STARTING_MS = 2000;

/** The stream that tells which tasks were deleted, so that no id is given twice and none goes missing unexplained. */
export const UPKEEP = "upkeep";
export type TaskDeleted = { type: "task_deleted"; task: string; head?: string };

export interface Attachment {
  name: string;
  bytes: Uint8Array;
}

export interface NewTask {
  request: string;
  mode?: Mode;
  checks?: string[];
  /** Whether `checks` hold for every request of a conversation. A question then stays a question. */
  hasStandingChecks?: boolean;
  /** If it is left out, a follow-up is as the session's latest task was. */
  readOnly?: boolean;
  /** Whether a person is reading along, so that a reply which changes nothing is an answer, and is not graded. */
  attended?: boolean;
  /** What the person ran before the session had a task to record it in. */
  commands?: OwnCommand[];
  /** A plan to run as it is. */
  plan?: Plan;
  attachments?: Attachment[];
  /** The task whose session this one continues. */
  follows?: string;
}

/** `interrupted`: it was running when its process died. */
export type LiveStatus = Status | "interrupted";

export interface TaskRow {
  id: string;
  request: string;
  session: string;
  startedAt: number;
  status: LiveStatus;
  /** Whether it is done as an ungraded answer. */
  isAnswer?: true;
}

export function createTask(project: Project, given: NewTask): TaskLog {
  const { request, plan, checks = [], hasStandingChecks, attended, attachments = [], commands = [] } = given;
  if (!request.trim()) throw new UserError("The request is empty. Say what Loa should do.");
  if (request.length > MAX_REQUEST_CHARS)
    throw new UserError("The request is over 1 MB. Attach the long part as a file.");
  if (checks.some((check) => !check.trim())) throw new UserError("A check is empty. Give a command, or leave it out.");
  refuseUnfitAttachments(project, attachments);

  const previous = given.follows === undefined ? undefined : latestInSession(project, given.follows).task;
  const readOnly = given.readOnly ?? previous?.readOnly ?? false;
  const mode = plan ? "planned" : (given.mode ?? "auto");

  return project.journal.transaction(() => {
    const used = [...taskIds(project), ...deletedIds(project)];
    const id = String(used.reduce((last, one) => Math.max(last, Number(one)), 0) + 1);
    const log = new TaskLog(project.journal, id);
    const place = { session: previous?.session ?? id, outputsBefore: previous?.commands };
    log.record({ type: "task_started", request, mode, readOnly, checks, hasStandingChecks, attended, ...place });
    for (const command of commands) recordOwnCommand(project, log, command);
    for (const { name, bytes } of attachments) {
      project.writeArtifact(id, name, bytes);
      log.record({ type: "artifact_saved", name, bytes: bytes.length });
    }
    if (plan) log.record({ type: "plan_changed", plan: withCriteria(plan, log.task), by: "person", approved: true });
    return log;
  });
}

export function refuseUnfitAttachments(project: Project, attachments: Attachment[]): void {
  for (const [index, { name, bytes }] of attachments.entries()) {
    project.artifactFile("", name); // Throws for a name that no artifact may have.
    if (bytes.length > MAX_ATTACHMENT_BYTES) throw new UserError(`${name} is over 32 MiB. Attach a part of it.`);
    if (attachments.findIndex((other) => other.name === name) < index) {
      throw new UserError(`Two attachments are named ${name}. Rename one.`);
    }
  }
}

/** A plan's criteria, with any `--check`. With neither, its steps' checks serve if each has one; else its goal does. */
function withCriteria(plan: Plan, task: Task): Plan {
  const given = [...plan.criteria, ...task.plan.criteria.filter(({ check }) => check)];
  if (given.length > 0) return { ...plan, criteria: given };
  const checked = plan.steps.every(({ check, for_each }) => check && !for_each);
  return {
    ...plan,
    criteria: checked ? plan.steps.map(({ goal, check }) => ({ text: goal, check })) : task.plan.criteria,
  };
}

/** Oldest first. */
export const taskIds = ({ journal }: Project): string[] =>
  journal
    .streams()
    .filter((stream) => /^\d+$/.test(stream))
    .sort((a, b) => Number(a) - Number(b));

const deletedIds = ({ journal }: Project): string[] =>
  journal.ofType<TaskDeleted>("task_deleted", UPKEEP).map(({ task }) => task);

/** The task with this id, or the latest. */
export function findTask(project: Project, id?: string): string {
  const ids = taskIds(project);
  const found = id === undefined ? ids.at(-1) : ids.find((known) => known === id);
  if (found) return found;
  if (id && deletedIds(project).includes(id))
    throw new UserError(`Task ${id} was deleted. \`loa tasks\` lists the rest.`);
  if (ids.length === 0) throw new UserError(NO_TASKS);
  throw new UserError(`There is no task ${id}. \`loa tasks\` lists them.`);
}

export const openTask = (project: Project, id?: string): TaskLog => new TaskLog(project.journal, findTask(project, id));

/** The tasks of the session that task `id` is in, oldest first. With no `id`, those of the latest task's session. */
export function sessionIds(project: Project, id?: string): string[] {
  const found = findTask(project, id);
  const started = project.journal.at<TaskStarted>(found, 1);
  return started ? tasksInSession(project.journal, started.session) : [found];
}

export const latestInSession = (project: Project, id?: string): TaskLog =>
  openTask(project, sessionIds(project, id).at(-1));

/** The name under which a running task holds the project's lease. */
export const holderName = (id: string): string => `task ${id}`;

/** A task that runs holds the lease, and one that is queued waits for it. Otherwise its process is gone. */
function statusByLease(project: Project, id: string, status: Status, startedAt: number): LiveStatus {
  if (status === "running") return leaseHolder(project.store) === holderName(id) ? status : "interrupted";
  const isLeft =
    status === "queued" && Date.now() - startedAt > STARTING_MS && leaseHolder(project.store) === undefined;
  return isLeft ? "interrupted" : status;
}

export const liveStatus = (project: Project, task: Task): LiveStatus =>
  statusByLease(project, task.id, statusOf(task), task.startedAt);

/** Every task, newest first. Only one that was undone is folded whole, so a long history lists quickly. */
export function listTasks(project: Project): TaskRow[] {
  const of = <Type extends TaskEvent["type"]>(type: Type) => project.journal.ofType<TaskEvent & { type: Type }>(type);
  const started = project.journal.lastSeqs("run_started");
  const ended = new Map(of("run_ended").map((event) => [event.stream, event]));
  const undone = new Set(
    [...of("reverting").filter(({ by }) => by === "undo"), ...of("redoing")].map(({ stream }) => stream),
  );
  const status = (id: string): Status => {
    if (undone.has(id)) return statusOf(new TaskLog(project.journal, id).task);
    const [start, end] = [started.get(id) ?? 0, ended.get(id)];
    return end && end.seq > start ? end.status : start > 0 ? "running" : "queued";
  };
  const starts = new Map(of("task_started").map((event) => [event.stream, event]));
  return taskIds(project)
    .map((id) => {
      const { request = "(Its first record is damaged.)", session = id } = starts.get(id) ?? {};
      // With no date, a damaged task would count as the oldest, and be deleted by age.
      const time = (starts.get(id) ?? project.journal.read(id).next().value)?.time ?? 0;
      const row = { id, request, session, startedAt: time, status: statusByLease(project, id, status(id), time) };
      return { ...row, isAnswer: row.status === "done" ? ended.get(id)?.isAnswer : undefined };
    })
    .reverse();
}

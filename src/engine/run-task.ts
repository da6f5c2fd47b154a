/** A run from end to end: the lease, the work, and how it ended. */

import { addAbortListener } from "node:events";
import { DISK_FULL, isDiskFull, messageOf, UserError } from "../base/user-error.ts";
import type { Endpoint } from "../model/endpoint.ts";
import { confinementFault } from "../shell/sandbox/confine.ts";
import type { Ending } from "../task/events.ts";
import { projectLayer } from "./instructions.ts";
import { waitForLease } from "./lease.ts";
import type { Project } from "./project.ts";
import { Run } from "./run.ts";
import { type FrontEnd, Halt } from "./run-context.ts";
import { carryOut } from "./scheduler.ts";
import type { TaskLog } from "./task-log.ts";
import { holderName } from "./tasks.ts";
import { holdReserve, keepUnderCap, refuseIfUndoDropped, releaseReserve } from "./upkeep.ts";

const POLL_MS = 100;
const TICKS_A_JOB_CHECK = 5;

/**
 * Runs a task from wherever its journal leaves it, so starting and resuming are the same. The ending is recorded;
 * a fault is thrown as well. A caller whose exit status must say whether the task is done sets `gradesAnswers`.
 */
export async function runTask(
  project: Project,
  log: TaskLog,
  endpoint: Endpoint,
  frontEnd: FrontEnd & { gradesAnswers?: boolean },
): Promise<void> {
  refuseIfUndoDropped(project, log.task.id);
  const run = new Run(project, log, endpoint, frontEnd);
  const { notify } = project.settings;
  await using _notices = notify ? (await import("./notify.ts")).notifyOf(run, notify) : undefined;
  using held = new DisposableStack();
  watch(run, held);
  const end = async (status: Ending, reason?: string) => {
    run.stop("The run has ended.");
    await run.effects.close();
    log.record({
      type: "run_ended",
      status,
      reason,
      isAnswer: status === "done" ? log.task.audit?.isAnswer : undefined,
    });
  };
  try {
    held.use(await waitForLease(project, holderName(log.task.id), run));
    log.syncSession();
    holdReserve(project.root);
    const unconfined = project.settings.sandbox && (await confinementFault());
    if (unconfined) throw new UserError(`The sandbox cannot be used: ${unconfined}`);
    project.memory.start();
    const unattended = (log.task.attended && frontEnd.gradesAnswers) || undefined;
    log.record({ type: "run_started", ...(await projectLayer(run)), unattended });
    const { status, reason } = await carryOut(run);
    const overCap = await run.effects.exclusively(() => keepUnderCap(project));
    if (overCap) log.record({ type: "warned", text: overCap });
    await end(status, reason);
  } catch (thrown) {
    const cause = run.signal.aborted ? run.signal.reason : thrown;
    const error = isDiskFull(cause) ? new Halt("paused", DISK_FULL) : cause;
    if (error !== cause) releaseReserve(project.root);
    await end(error instanceof Halt ? error.status : "error", messageOf(error));
    if (!(error instanceof Halt)) throw error;
  }
}

/** Stops the jobs that a person has asked to, and records those that have ended. */
function tendJobs({ effects: { jobs }, log }: Run): void {
  for (const { id, running } of jobs.list()) {
    const status = log.task.jobs.get(id)?.status;
    if (status === "stopping") jobs.stop(id);
    if (status === "stopping" || (status === "running" && !running)) log.record({ type: "job_ended", job: id });
  }
}

/** Stops the run when a person asks, from here or from another process, or when its time is up. It watches until `held` is disposed. */
function watch(run: Run, held: DisposableStack): void {
  const { frontEnd, log, settings } = run;
  const deadline = Date.now() + (settings.max_minutes ?? Infinity) * 60_000;
  const stop = () => run.stop("Stopped.");
  let ticks = 0;
  const timer = setInterval(() => {
    try {
      log.sync();
      if (++ticks % TICKS_A_JOB_CHECK === 0) tendJobs(run);
    } catch (error) {
      run.endWith(error);
    }
    if (log.task.halt === "stop") stop();
    if (Date.now() > deadline) run.stop(`Stopped at the limit of ${settings.max_minutes} minutes (max_minutes).`);
  }, POLL_MS);
  held.use(timer);
  if (frontEnd.signal?.aborted) stop();
  else if (frontEnd.signal) held.use(addAbortListener(frontEnd.signal, stop));
}

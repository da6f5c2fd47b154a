/** Folds which background jobs were stopped behind the model's back, until it has been told. */
import type { TaskEntry } from "./events.ts";
import { openAttempt, type Task } from "./state.ts";

export function foldStoppedJobs(task: Task, event: TaskEntry): void {
  if (event.type === "noted" && event.jobs) {
    const attempt = task.steps.get(event.step)?.attempts.at(-1);
    if (attempt) attempt.stoppedJobs = attempt.stoppedJobs.filter(({ job }) => !event.jobs?.includes(job));
  }
  if (event.type !== "job_stop_asked" && event.type !== "run_started") return;
  // No job outlives its run, so those that were running when the last one ended are gone when the next begins.
  const byPerson = event.type === "job_stop_asked";
  const stopped = [...task.jobs]
    .filter(([job, { status }]) => status === "running" && (!byPerson || job === event.job))
    .map(([job, { command }]) => ({ job, command, byPerson }));
  for (const step of task.steps.values()) openAttempt(step)?.stoppedJobs.push(...stopped);
}

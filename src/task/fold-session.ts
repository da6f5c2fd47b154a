import type { TaskEntry } from "./events.ts";
import type { Task } from "./state.ts";

/** Folds what ties a task to the others of its session, and to the person who is reading along. */
export function foldSession(task: Task, event: TaskEntry): void {
  switch (event.type) {
    case "task_started":
      task.hasStandingChecks = event.hasStandingChecks ?? false;
      break;
    case "run_started":
      if (event.unattended) task.attended = task.hasStandingChecks = false;
      break;
    case "tests_chosen":
      for (const result of event.reused ?? []) {
        task.baselines.set(result.command, result);
        if (event.commands.includes(result.command)) task.lastRuns.set(result.command, result);
      }
      break;
    case "attempt_started": {
      const attempt = task.steps.get(event.step)?.attempts.at(-1);
      if (!attempt || !event.carried) break;
      attempt.carried = event.carried;
      for (const { path, whole } of event.carried.files) {
        attempt.views.getOrInsert(path, []);
        if (whole) attempt.knownWhole.set(path, whole);
      }
      break;
    }
    case "artifact_saved":
      if (event.ran) task.ownCommands.push({ ...event.ran, seq: event.seq, artifact: event.name });
      break;
    case "step_ended": {
      if (event.isAnswer) task.audit = { verdicts: [], flags: [], isAnswer: true };
      // As with the turns' texts, the journal alone keeps it once the step is over.
      for (const attempt of task.steps.get(event.step)?.attempts ?? []) attempt.carried = undefined;
      break;
    }
    case "reverting":
      if (event.by === "undo") task.revisedAt = event.time;
      break;
    case "redoing":
    case "memory_edited":
      task.revisedAt = event.time;
      break;
  }
}

import type { Journal } from "../journal/journal.ts";
import type { TaskEvent } from "../task/events.ts";
import type { Task } from "../task/state.ts";

/** The reply to a request, then the results of its calls. A task's state keeps only the start of an old reply. */
export function replyEventsOf(journal: Journal, task: Task, request: { seq: number; step?: string }): TaskEvent[] {
  const found: TaskEvent[] = [];
  for (const event of journal.read<TaskEvent>(task.id, request.seq)) {
    if (event.seq > task.seq) break;
    // The final audit belongs to no step.
    const isOwn = "step" in event ? event.step === request.step : event.type === "reply";
    if (!isOwn) continue;
    if (event.type === "request" || event.type === "step_ended") break;
    if (event.type === "reply" || event.type === "call_finished" || event.type === "noted") found.push(event);
  }
  return found;
}

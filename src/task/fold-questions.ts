/** What becomes of a question besides its answer: it is withdrawn, or its answer has to wait for the next run. */
import type { TaskEntry } from "./events.ts";
import { type Asked, type Task, unanswered } from "./state.ts";

export function foldQuestions(task: Task, event: TaskEntry): void {
  if (event.type === "run_started") task.holdsAnswer = false;
  if (event.type === "answered") task.holdsAnswer = task.status !== "running";
  const asked = event.type === "asked" && task.asked.get(event.id);
  if (asked) asked.isWithdrawn = false;
}

/** Takes back the open questions that no longer have a purpose. */
export function withdraw(task: Task, isMoot: (asked: Asked) => boolean): void {
  for (const asked of unanswered(task).filter(isMoot)) asked.isWithdrawn = true;
}

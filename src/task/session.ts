/** A session is the tasks that name the same first task. It has no stream of its own: all of it is folded from theirs. */
import type { ChangeSet, Task } from "./state.ts";

/** The change sets of several tasks in the order that they happened, since an earlier task may have been resumed later. */
export function changeSetsOf(tasks: Pick<Task, "changeSets">[]): ChangeSet[] {
  const all = tasks.flatMap(({ changeSets }) => changeSets);
  // One task's own order is certain, even if the clock was set back.
  return tasks.length > 1 ? all.sort((a, b) => a.time - b.time) : all;
}

/** Whether no plan, and no check of its own, shows that the task is to change something. */
export const mayBeQuestion = ({ planned, checks, hasStandingChecks }: Task): boolean =>
  !planned && (checks.length === 0 || hasStandingChecks);

/** Whether a reply that changes nothing may stand as an answer: a person is reading along, and gave no check for it. */
export const mayBeAnswered = (task: Task): boolean => task.attended && mayBeQuestion(task);

/** The name of the artifact as which the model reads an earlier task whole. */
export const transcriptName = (task: string): string => `task-${task}`;

const SHORT_REQUEST_CHARS = 100;

/** A short follow-up takes its subject from the session, so code that merely shares its words is noise. */
export const leansOnSession = ({ earlier, request }: Task): boolean =>
  earlier.length > 0 && request.length <= SHORT_REQUEST_CHARS;

/** Going back to an earlier session. */
import { advise } from "../../base/advice.ts";
import { UserError } from "../../base/user-error.ts";
import { listTasks, openTask } from "../../engine/tasks.ts";
import { count, headline, localTime } from "../../task/describe.ts";
import type { Chat } from "./chat.ts";
import { isUnfinished, showNextMove, showTurn } from "./turns.ts";

const TURNS_SHOWN = 30;

/** The other sessions, the latest first, each by its first request. */
export function sessionChoices({ project, last }: Chat): { value: string; description: string }[] {
  const others = listTasks(project).filter(({ session }) => session !== last?.task.session);
  return Array.from(Map.groupBy(others, ({ session }) => session).values(), (tasks) => ({
    value: tasks[0]?.id ?? "",
    description: `${localTime(tasks[0]?.startedAt ?? 0).slice(5, 16)}  ${headline(tasks.at(-1)?.request ?? "")}`,
  }));
}

/** Goes on with the latest task if that is unfinished, and no other is named. Else it opens or offers other sessions. */
export async function resume(chat: Chat, task: string): Promise<void> {
  const latest = chat.latest()?.task;
  if (latest && isUnfinished(latest) && [latest.id, ""].includes(task)) return chat.goOn();
  if (task) return resumeSession(chat, task);
  if (sessionChoices(chat).length === 0) throw new UserError("Nothing is unfinished, and there is no other session.");
  chat.terminal.input.suggest("/resume ");
}

/** Shows the last turns of a task's session, and goes on after them. */
export function resumeSession(chat: Chat, task: string): void {
  const { project, terminal } = chat;
  const { session } = openTask(project, task).task;
  const tasks = listTasks(project).filter((row) => row.session === session);
  chat.switchTo(tasks[0]?.id);
  if (tasks.length > TURNS_SHOWN)
    chat.note(`${count(tasks.length - TURNS_SHOWN, "earlier turn")} not shown. ${advise("export TASK")} prints one.`);
  for (const { id } of tasks.slice(0, TURNS_SHOWN).reverse()) showTurn(terminal, project, openTask(project, id).task);
  showNextMove(terminal, chat.needLast().task);
}

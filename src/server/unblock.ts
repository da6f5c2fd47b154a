import type { TaskLog } from "../engine/task-log.ts";
import { unanswered } from "../task/state.ts";
import type { ServerState } from "./server-state.ts";

/**
 * Does something that may settle a task's question, by answering it or by changing its step. If it does, and the process
 * that asked has exited, the server resumes the task. One that a person halted stays halted.
 */
export function unblocking(serverState: ServerState, log: TaskLog, act: () => void): void {
  const isAbandoned = ["waiting", "interrupted"].includes(serverState.statusOf(log.task));
  const [asked] = unanswered(log.task);
  act();
  if (!isAbandoned || !asked || unanswered(log.task).includes(asked)) return;
  serverState.reload();
  if (serverState.loaded.settings.base_url) serverState.queue.add(log);
}

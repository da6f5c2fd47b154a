import { UserError } from "../base/user-error.ts";
import { isRefused, tryLease } from "../files/lease.ts";
import { settleEffect } from "./effects.ts";
import type { Project } from "./project.ts";
import type { RunContext } from "./run-context.ts";
import { TaskLog } from "./task-log.ts";

const RETRY_MS = 100;
const INTENTS = ["command_started", "editing", "reverting", "redoing"];

/** Takes the right to change the project, once its holder lets go. */
export async function waitForLease(project: Project, name: string, { signal, frontEnd }: RunContext) {
  let holder: string | undefined;
  for (;;) {
    const lease = tryLease(project.store, name);
    if (!isRefused(lease)) return settled(project, lease);
    if (lease.heldBy !== holder) frontEnd.onQueued?.(lease.heldBy);
    holder = lease.heldBy;
    await Bun.sleep(RETRY_MS);
    signal.throwIfAborted();
  }
}

/** Takes the right to change the project now, or says who has it. */
export async function takeLease(project: Project, name: string): Promise<Disposable> {
  const lease = tryLease(project.store, name);
  if (!isRefused(lease)) return settled(project, lease);
  throw new UserError(`The project is in use by ${lease.heldBy}. Wait for it, or run \`loa stop\`.`);
}

/** Records what a command did if its process died meanwhile, so that it can be shown and undone before any other run. */
export async function settleCommand(project: Project): Promise<void> {
  if (project.readonly || lastEffect(project)?.type !== "command_started") return;
  const lease = tryLease(project.store, "the recovery from a crash");
  if (!isRefused(lease)) (await settled(project, lease))[Symbol.dispose]();
}

const lastEffect = ({ journal }: Project) => journal.latest([...INTENTS, "command_ended", "applied"]);

/** A new holder first settles the one effect that a process which died may have left unfinished, in any task. */
async function settled(project: Project, lease: Disposable): Promise<Disposable> {
  using guard = new DisposableStack();
  guard.use(lease);
  const last = lastEffect(project);
  const log = last && INTENTS.includes(last.type) ? new TaskLog(project.journal, last.stream) : undefined;
  if (log && !log.damage) await settleEffect(project, log);
  return guard.move();
}

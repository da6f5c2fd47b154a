import { UserError } from "../base/user-error.ts";
import type { ShellCommand } from "./command.ts";

const WATCH_MS = 2000;

interface JobStatus {
  id: string;
  command: string;
  running: boolean;
  /** The shell's exit status, once the job has ended by itself. */
  exit: number | null;
}

/** Commands that run on in the background, such as servers. They end when this is disposed, or when Loa does. */
export class Jobs {
  readonly #commands = new Map<string, ShellCommand>();

  /** Takes over a command that is running already. */
  adopt(command: ShellCommand): string {
    const id = `job${this.#commands.size + 1}`;
    this.#commands.set(id, command);
    command.shell.unref();
    const watch = setInterval(() => {
      // A job that has ended must be forgotten before the system gives its process ids to others.
      if (!isRunning(command)) clearInterval(watch);
      if (command.isUnread) command.read(); // A person follows it in the log file.
    }, WATCH_MS).unref();
    return id;
  }

  list(): JobStatus[] {
    return Array.from(this.#commands, ([id, command]) => {
      const running = isRunning(command);
      return { id, command: command.text, running, exit: running ? null : command.shell.exitCode };
    });
  }

  /** What the job has printed so far. This also brings its log file up to date. */
  read(id: string): string {
    return this.#find(id).read();
  }

  stop(id: string): void {
    const command = this.#find(id);
    command.tree.end();
    command.read();
  }

  #find(id: string): ShellCommand {
    const command = this.#commands.get(id);
    if (command) return command;
    const known = [...this.#commands.keys()].join(", ");
    throw new UserError(`There is no job ${id}. ${known ? `Use one of: ${known}.` : "None has been started."}`);
  }

  [Symbol.dispose](): void {
    for (const id of this.#commands.keys()) this.stop(id);
  }
}

function isRunning({ tree }: ShellCommand): boolean {
  if (tree.members().length > 0) return true;
  tree.end();
  return false;
}

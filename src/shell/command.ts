import { closeSync, mkdirSync, readlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Subprocess } from "bun";
import { messageOf } from "../base/user-error.ts";
import { childEnvironment } from "../config/secrets.ts";
import { Output } from "../files/output.ts";
import { Pipe } from "./pipe.ts";
import { ProcessTree } from "./process-tree.ts";
import { type Confinement, confined } from "./sandbox/confine.ts";

export interface CommandOptions {
  /** Under `confine`, this is the project. */
  cwd: string;
  logFile: string;
  confine?: Confinement;
  mask?: (text: string) => string;
  /** Is given what the command prints, as it comes: neither cleaned nor masked. */
  onOutput?(bytes: Uint8Array): void;
  /** Set for a check, which runs as in the user's shell. */
  check?: {
    /** Variables beside, or in place of, the user's own. */
    env: Record<string, string | undefined>;
    /** A folder outside the project that it may write, also in the sandbox. */
    folder?: string;
    /** Rewrites the output before it is masked and saved. */
    restore(output: string): string;
  };
}

/** Nobody is there to turn a page, close an editor or type a password. */
const UNATTENDED = {
  TERM: "dumb",
  NO_COLOR: "1",
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  EDITOR: "false",
  VISUAL: "false",
  // Git takes the message that it has prepared, as when a rebase goes on. With none, it refuses the commit.
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "false",
  GIT_TERMINAL_PROMPT: "0",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
  // Python holds back what it prints to a pipe, and would lose it to a timeout.
  PYTHONUNBUFFERED: "1",
};
const OF_A_TERMINAL = ["FORCE_COLOR", "CLICOLOR_FORCE", "COLORTERM", "GPG_TTY"];
/** A shell would run these files first, and they may set the variables that are withheld. */
const STARTUP_FILES = ["BASH_ENV", "ENV"];

/** A shell command that has been started. The constructor throws if it cannot be. */
export class ShellCommand {
  readonly tree = new ProcessTree();
  readonly shell: Subprocess;
  /** Whether it has printed something that its log file lacks. */
  isUnread = false;
  readonly #output = new Output();
  readonly #pipe = new Pipe((bytes) => {
    this.#output.add(bytes);
    this.options.onOutput?.(bytes);
    this.isUnread ||= bytes.length > 0;
  });

  constructor(
    readonly text: string,
    private readonly options: CommandOptions,
  ) {
    const { check } = options;
    const { writer } = this.#pipe;
    const env: Record<string, string | undefined> = {
      ...childEnvironment(),
      ...(check ? check.env : UNATTENDED),
      // A test runner's hook compares this with its own output, to learn whether Loa reads it or a pipe in the command does.
      ...(check?.folder && { LOA_OUTPUT: readlinkSync(`/proc/self/fd/${writer}`) }),
      ...this.tree.environment,
      PWD: options.cwd,
    };
    for (const name of [...STARTUP_FILES, ...(check ? [] : OF_A_TERMINAL)]) delete env[name];
    const bash = Bun.which("bash", { PATH: env.PATH });
    const shell = bash ? [bash, "--noprofile", "--norc", "-c", "--", text] : ["/bin/sh", "-c", "--", text];
    const argv = options.confine ? confined(shell, options.cwd, options.confine) : shell;
    if (options.confine && check?.folder) argv.splice(argv.indexOf("--chdir"), 0, "--bind", check.folder, check.folder);

    try {
      this.shell = Bun.spawn(argv, { cwd: options.cwd, env, detached: true, stdio: ["ignore", writer, writer] });
    } finally {
      closeSync(writer);
    }
    this.tree.adopt(this.shell.pid);
  }

  /** The clean, masked output so far, which is also saved to the log file. */
  read(): string {
    this.#pipe.drain();
    this.isUnread = false;
    const output = this.#output.read();
    return saveLog(this.options.check?.restore(output) ?? output, this.options);
  }
}

/** Masks and saves a text, and returns it as saved. */
export function saveLog(text: string, { logFile, mask }: CommandOptions): string {
  const masked = mask ? mask(text) : text;
  try {
    mkdirSync(dirname(logFile), { recursive: true, mode: 0o700 });
    writeFileSync(logFile, masked, { mode: 0o600 });
    return masked;
  } catch (error) {
    // The command has run, so its result must reach the caller even on a full disk.
    return `${masked}\n[This output could not be saved: ${messageOf(error)}]\n`;
  }
}

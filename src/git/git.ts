/** Running the user's git. Nothing else in Loa needs it. */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../base/user-error.ts";

export class Git {
  constructor(
    readonly cwd: string,
    readonly env: Record<string, string> = {},
  ) {
    if (!Bun.which("git")) throw new UserError("This needs git, which is not on PATH. Install it.");
  }

  with(env: Record<string, string>, cwd = this.cwd): Git {
    return new Git(cwd, { ...this.env, ...env });
  }

  attempt(args: string[], input: string | Uint8Array = "") {
    const env = { ...process.env, ...this.env };
    return Bun.spawnSync(["git", ...args], { cwd: this.cwd, env, stdin: Buffer.from(input) });
  }

  bytes(args: string[], input?: string | Uint8Array): Buffer {
    const { success, stdout, stderr } = this.attempt(args, input);
    if (success) return stdout;
    throw new UserError(`git ${args[0]} failed: ${String(stderr).trim()}`);
  }

  text(args: string[], input?: string | Uint8Array): string {
    return String(this.bytes(args, input)).replace(/\n$/, "");
  }

  /** The records of a command that was given `-z`. */
  records(args: string[]): string[] {
    return this.text(args).split("\0").filter(Boolean);
  }

  /** The answer of `git rev-parse`, if it has one. */
  revParse(...args: string[]): string | undefined {
    const { success, stdout } = this.attempt(["rev-parse", ...args]);
    return success ? String(stdout).replace(/\n$/, "") : undefined;
  }
}

/** Git at the top of the repository that holds `root`, and the way from there to `root`, as in "packages/cart/". */
export function repositoryOf(root: string): { git: Git; prefix: string } {
  const here = new Git(root);
  const { success, stdout, stderr } = here.attempt(["rev-parse", "--show-toplevel"]);
  if (!success) throw new UserError(`This needs a git repository, and git says: ${String(stderr).trim()}`);
  return { git: new Git(String(stdout).replace(/\n$/, "")), prefix: here.revParse("--show-prefix") ?? "" };
}

export const temporaryFolder = () => mkdtempDisposableSync(join(tmpdir(), "loa-git-"));

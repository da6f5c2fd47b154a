/** Asks git about the project's repository. Nobody has approved this, so git must run no other program. */
import { childEnvironment } from "../config/secrets.ts";
import { systemProgram } from "./sandbox/toolchains.ts";

const TIMEOUT_MS = 3000;

/** No file monitor, no write to the index with the hook that follows it, and no fetch of a missing object. */
export function queryGit(root: string, args: string[]): Buffer | undefined {
  const git = systemProgram("git", root);
  if (!git || args.some((arg) => arg.includes("\0"))) return undefined;
  const { success, stdout } = Bun.spawnSync([git, "--no-optional-locks", "-c", "core.fsmonitor=", ...args], {
    cwd: root,
    env: { ...childEnvironment(), GIT_ALLOW_PROTOCOL: "none" },
    timeout: TIMEOUT_MS,
  });
  return success ? stdout : undefined;
}

export const gitLines = (root: string, args: string[], separator = "\n"): string[] | undefined =>
  queryGit(root, args)?.toString().split(separator).filter(Boolean);

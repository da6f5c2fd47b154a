import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../config/user-error.ts";
import { isInside } from "./paths.ts";

/**
 * Neither has a network, and both get an empty /tmp of their own.
 * - "project": the project can be written, but not its .git, .loa or .loa.json. The home folder is hidden.
 * - "read-only": nothing can be written. The home folder can be read, since toolchains live there.
 */
export type Confinement = "read-only" | "project";

const PROTECTED = [".git", ".loa", ".loa.json"];
/** A socket takes connections even on a read-only mount, so the folders that hold sockets are hidden. */
const HIDDEN = ["/tmp", "/var/tmp", "/run"];

const realIfThere = (path: string): string[] => (existsSync(path) ? [realpathSync(path)] : []);

/** The command line that runs `argv` in the project under bubblewrap. */
export function confined(argv: string[], root: string, confinement: Confinement): string[] {
  const readOnly = (path: string) => ["--ro-bind", path, path];
  const hidden = (path: string) => ["--tmpfs", path];
  const home = realIfThere(homedir()).filter((folder) => !isInside(root, folder) && folder !== "/");
  const mounts =
    confinement === "read-only"
      ? [...home.filter((folder) => !HIDDEN.includes(folder)), root].flatMap(readOnly)
      : [
          ...home.flatMap(hidden),
          ...["--bind", root, root],
          ...PROTECTED.flatMap((name) => realIfThere(join(root, name)))
            .filter((path) => isInside(root, path))
            .flatMap(readOnly),
        ];
  // The sandbox stays in the command's session, which has no terminal, and so ends with the rest of its tree.
  return [
    ...["bwrap", "--unshare-all", "--cap-drop", "ALL", ...readOnly("/"), "--dev", "/dev", "--proc", "/proc"],
    ...HIDDEN.flatMap(realIfThere).flatMap(hidden),
    ...mounts,
    ...["--setenv", "TMPDIR", "/tmp", "--chdir", root, "--", ...argv],
  ];
}

let fault: Promise<string | undefined> | undefined;

/** Why commands cannot be confined on this machine, or undefined if they can. It is tried once. */
export function confinementFault(): Promise<string | undefined> {
  fault ??= tryConfinement();
  return fault;
}

async function tryConfinement(): Promise<string | undefined> {
  const env = { PATH: process.env.PATH };
  if (!Bun.which("bwrap", env)) return "bubblewrap is not installed. Install the package `bubblewrap`.";
  try {
    const probe = Bun.spawn(confined(["/bin/sh", "-c", ":"], "/usr", "read-only"), {
      env,
      stdio: ["ignore", "ignore", "pipe"],
      timeout: 5000,
    });
    const [exit, complaint] = await Promise.all([probe.exited, probe.stderr.text()]);
    if (exit === 0) return undefined;
    return `bubblewrap cannot make a sandbox here (${complaint.trim()}). Allow user namespaces on this host or container.`;
  } catch (error) {
    return `bubblewrap does not start (${messageOf(error)}). Install the package \`bubblewrap\` again.`;
  }
}

/** Installed dependencies for a new worktree, which git leaves without them. */
import { existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../config/user-error.ts";
import { DEPENDENCY_FOLDERS } from "../workspace/ignore-rules.ts";
import { isInside, statIfThere } from "../workspace/paths.ts";
import { ignoredEntries } from "../workspace/scan.ts";
import { isBinary } from "../workspace/text.ts";

/** The files by which a virtual environment knows its own place, and that of a project installed as editable. */
const KNOW_THEIR_PLACE = ["bin/*", "lib/*/site-packages/{*.pth,*.egg-link,__editable__*.py}"];
const MAX_SCRIPT_BYTES = 2 ** 20;

export function shareDependencies(from: string, to: string): void {
  for (const entry of ignoredEntries(from)) {
    const [source, target] = [resolve(from, entry), resolve(to, entry)];
    const isEnvironment = existsSync(join(source, "pyvenv.cfg"));
    const isWanted = isEnvironment || [...DEPENDENCY_FOLDERS, "vendor"].includes(basename(source));
    if (!isWanted || statIfThere(target) || !existsSync(dirname(target))) continue;
    copyFolder(source, target);
    if (isEnvironment && entry.endsWith("/")) repoint(target, from, to);
  }
  // An environment that the user has activated would otherwise test the code in their own checkout.
  const moved = (path: string) => {
    const there = to + path.slice(from.length);
    return isInside(from, path) && existsSync(there) ? there : path;
  };
  process.env.PATH = process.env.PATH?.split(":").map(moved).join(":");
  if (process.env.VIRTUAL_ENV) process.env.VIRTUAL_ENV = moved(process.env.VIRTUAL_ENV);
}

/**
 * By hard links where the disk allows, which take no room. Unlike a link to the folder, the copy matches the ignore
 * rules, takes an install without passing it on, and leads a workspace's own packages into the worktree.
 */
function copyFolder(source: string, target: string): void {
  if (Bun.spawnSync(["cp", "-al", source, target]).success) return;
  rmSync(target, { recursive: true, force: true });
  const { success, stderr } = Bun.spawnSync(["cp", "-a", source, target]);
  if (!success)
    throw new UserError(`Cannot copy ${source} to the worktree: ${String(stderr).trim()}. Mend that first.`);
}

function repoint(environment: string, from: string, to: string): void {
  const latin1 = (path: string) => Buffer.from(path).toString("latin1");
  const place = new RegExp(`${RegExp.escape(latin1(from))}(?![\\w.-])`, "g");
  for (const pattern of KNOW_THEIR_PLACE) {
    for (const file of [...new Bun.Glob(pattern).scanSync({ cwd: environment, absolute: true })]) {
      const stats = lstatSync(file);
      const bytes = stats.isFile() && stats.size < MAX_SCRIPT_BYTES && readFileSync(file);
      if (!bytes || isBinary(bytes) || !bytes.includes(from)) continue;
      rmSync(file); // Writing through the hard link would change the user's own.
      const text = bytes.toString("latin1").replace(place, () => latin1(to));
      writeFileSync(file, text, { encoding: "latin1", mode: stats.mode });
    }
  }
}

/** Installed dependencies for a new worktree, which git leaves without them. */
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../base/user-error.ts";
import { repointed } from "../checks/scratch-paths.ts";
import { holdsDependencies } from "../files/ignore-rules.ts";
import { isInside, statIfThere } from "../files/paths.ts";
import { scanFolders } from "../files/scan.ts";
import { isBinary } from "../files/text.ts";

/** The files of a virtual environment that hold its own path, or that of a project installed as editable. */
const FILES_WITH_PATHS = ["bin/*", "lib/*/site-packages/{*.pth,*.egg-link,__editable__*.py}"];
const VENV_MARKER = "pyvenv.cfg";
const MAX_SCRIPT_BYTES = 2 ** 20;

export function shareDependencies(from: string, to: string): void {
  const inWorktree = (path: string) => (isInside(from, path) ? to + path.slice(from.length) : path);
  const ignored = scanFolders(from).flatMap(({ path, leftOut }) => leftOut.map(({ name }) => join(path, name)));
  for (const entry of ignored) {
    const [source, target] = [resolve(from, entry), resolve(to, entry)];
    // A conda environment is left out, since its programs hold its path and cannot be repointed.
    if (!holdsDependencies(source, [VENV_MARKER]) || statIfThere(target) || !existsSync(dirname(target))) continue;
    if (!statSync(source, { throwIfNoEntry: false })?.isDirectory()) continue;
    copyFolder(source, target);
    relink(target, inWorktree);
    if (existsSync(join(source, VENV_MARKER))) repoint(target, from, to);
  }
  // An environment that the user has activated would otherwise test the code in their own checkout.
  const moved = (path: string) => (existsSync(inWorktree(path)) ? inWorktree(path) : path);
  process.env.PATH = process.env.PATH?.split(":").map(moved).join(":");
  if (process.env.VIRTUAL_ENV) process.env.VIRTUAL_ENV = moved(process.env.VIRTUAL_ENV);
}

/**
 * A real copy, which shares its blocks where the disk allows. Through a hard link, or a link to the folder, a write
 * would reach the user's own files.
 */
function copyFolder(source: string, target: string): void {
  const copy = (...options: string[]) => Bun.spawnSync(["cp", "-a", ...options, `${source}/.`, target]);
  if (copy("--reflink=auto").success) return;
  // BusyBox does not know that option.
  rmSync(target, { recursive: true, force: true });
  const { success, stderr } = copy();
  if (!success)
    throw new UserError(`Cannot copy ${source} to the worktree: ${String(stderr).trim()}. Mend that first.`);
}

/** A link that names the checkout by its full path, as `npm link` makes it, must lead into the worktree instead. */
function relink(folder: string, moved: (path: string) => string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) relink(path, moved);
    const target = entry.isSymbolicLink() ? readlinkSync(path) : "";
    if (moved(target) === target) continue;
    rmSync(path);
    symlinkSync(moved(target), path);
  }
}

function repoint(environment: string, from: string, to: string): void {
  const latin1 = (path: string) => Buffer.from(path).toString("latin1");
  for (const pattern of FILES_WITH_PATHS) {
    for (const file of [...new Bun.Glob(pattern).scanSync({ cwd: environment, absolute: true })]) {
      const stats = lstatSync(file);
      const bytes = stats.isFile() && stats.size < MAX_SCRIPT_BYTES && readFileSync(file);
      if (!bytes || isBinary(bytes) || !bytes.includes(from)) continue;
      rmSync(file); // It may be read-only.
      const text = repointed(bytes.toString("latin1"), latin1(from), latin1(to));
      writeFileSync(file, text, { encoding: "latin1", mode: stats.mode });
    }
  }
}

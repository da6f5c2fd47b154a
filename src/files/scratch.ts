import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { Pace } from "../base/pace.ts";
import { messageOf, orNothing, UserError } from "../base/user-error.ts";
import { isBlocked, isProjectPath } from "./apply.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { isLinkMode, statInProject } from "./file-state.ts";
import { CACHE_FOLDERS, holdsDependencies } from "./ignore-rules.ts";
import { isInside, isPrivate, pathIn, tolerating } from "./paths.ts";
import { scanFolders } from "./scan.ts";
import type { FileState } from "./types.ts";

const MIB = 1024 * 1024;
const MAX_COPY_BYTES = 1024 * MIB;
/** An ignored file or folder is copied if it is no larger than this. Each file counts for at least a block. */
const MAX_IGNORED_BYTES = 8 * MIB;
const BLOCK_BYTES = 4096;
const PREFIX = "loa-scratch-";
const ABANDONED_MS = 24 * 3600 * 1000;

/** Folders in node_modules that tools write to. */
const PACKAGE_CACHE = /^\.(?:cache|tmp|vite.*|pnpm-task.*)$/;

export interface TemporaryFolder extends Disposable {
  path: string;
}

/** An empty folder outside the project. Disposing removes it. */
export function temporaryFolder(root: string): TemporaryFolder {
  const outside = realpathSync(tmpdir());
  const place = isInside(root, outside) ? "/var/tmp" : outside;
  // Another Loa may be at the same work, and the new copy does not depend on it.
  orNothing(() => removeAbandoned(place));
  const path = mkdtempSync(join(place, PREFIX));
  // On folders nested a thousand deep, `rmSync` takes most of a minute.
  const remove = () =>
    Bun.spawnSync(["rm", "-rf", "--", path], { cwd: "/", env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
  // A test may leave a folder that cannot be emptied. That is no reason to lose its result.
  return { path, [Symbol.dispose]: () => void orNothing(remove) };
}

/**
 * A temporary copy of the project, in which the paths of `overrides` are in those states. Disposing removes it.
 * A path that ends in "/" is an ignored folder to leave out.
 * Installed dependencies are linked; all else is a copy or is missing, so a build there leaves the project alone.
 *
 *     using old = await scratchCopy(root, checkpoints, new Map([["src/cart.ts", change.before]]));
 */
export async function scratchCopy(
  root: string,
  checkpoints: Checkpoints,
  overrides: Map<string, FileState>,
): Promise<TemporaryFolder> {
  using untilFilled = new DisposableStack();
  try {
    const temporary = untilFilled.use(temporaryFolder(root));
    // Some tools take the project's name from its folder.
    const copy = new Copy(root, join(temporary.path, basename(root)), overrides);
    await copy.fill();
    copy.override(checkpoints);
    return Object.assign(untilFilled.move(), { path: copy.path });
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot copy the project: ${messageOf(error)}. Set TMPDIR to a folder with room.`);
  }
}

/** A killed Loa leaves its copy behind. */
function removeAbandoned(place: string): void {
  for (const name of readdirSync(place).filter((name) => name.startsWith(PREFIX))) {
    const { uid, mtimeMs } = lstatSync(join(place, name));
    if (uid === process.getuid?.() && Date.now() - mtimeMs > ABANDONED_MS)
      rmSync(join(place, name), { recursive: true });
  }
}

class Copy {
  #bytes = 0;

  constructor(
    private readonly root: string,
    readonly path: string,
    private readonly overrides: Map<string, FileState>,
  ) {}

  async fill(): Promise<void> {
    const pace = new Pace();
    for (const { path, files, leftOut } of scanFolders(this.root)) {
      mkdirSync(join(this.path, path), { recursive: true });
      for (const { name, stats } of files) {
        this.#copy(pathIn(path, name), stats);
        if (pace.due) await pace.rest();
      }
      for (const { name, stats } of leftOut) {
        this.#addIgnored(pathIn(path, name), stats);
        if (pace.due) await pace.rest();
      }
    }
  }

  override(checkpoints: Checkpoints): void {
    const overrides = new Map([...this.overrides].filter(([path]) => !path.endsWith("/")));
    for (const path of overrides.keys()) {
      const stats = isProjectPath(path) && statInProject(this.path, path);
      if (stats && !stats.isDirectory()) rmSync(join(this.path, path));
    }
    for (const [path, state] of overrides) {
      const file = join(this.path, path);
      // A path below a linked folder leads into the real project, which must not change.
      const isLinked = !statInProject(this.path, path) && existsSync(file);
      if (!isProjectPath(path) || (state ? isBlocked(this.path, path, new Set()) : isLinked)) {
        throw new UserError(`${path} cannot be changed in a copy of the project. Run the test by hand.`);
      }
      if (!state) continue;
      rmSync(file, { recursive: true, force: true });
      mkdirSync(dirname(file), { recursive: true });
      const content = Buffer.from(checkpoints.get(state.hash));
      if (isLinkMode(state.mode)) this.#relink(path, content.toString());
      else writeFileSync(file, content, { mode: state.mode & 0o777 });
    }
  }

  #addIgnored(path: string, stats: Stats): void {
    const name = basename(path);
    const source = join(this.root, path);
    if (CACHE_FOLDERS.includes(name) || this.overrides.has(`${path}/`)) return;
    if (stats.isDirectory() && name === "node_modules") this.#linkPackages(path);
    else if (stats.isDirectory() && holdsDependencies(source)) symlinkSync(source, join(this.path, path));
    else for (const entry of orNothing(() => this.#listIfSmall(path, stats)) ?? []) this.#copy(...entry);
  }

  /** Links package by package, so that a workspace's links to its own packages lead into the copy. */
  #linkPackages(folder: string): void {
    mkdirSync(join(this.path, folder));
    for (const entry of readdirSync(join(this.root, folder), { withFileTypes: true })) {
      const path = pathIn(folder, entry.name);
      if (PACKAGE_CACHE.test(entry.name)) continue;
      if (!entry.isDirectory()) this.#copy(path, lstatSync(join(this.root, path)));
      else if (entry.name.startsWith("@") || entry.name === ".bin") this.#linkPackages(path);
      else symlinkSync(join(this.root, path), join(this.path, path));
    }
  }

  /** An entry and all that is in it, folders first; or nothing, if that is too much. */
  #listIfSmall(top: string, topStats: Stats): [string, Stats][] {
    const entries: [string, Stats][] = [[top, topStats]];
    let bytes = topStats.size;
    for (const [path, stats] of entries) {
      for (const name of stats.isDirectory() ? readdirSync(join(this.root, path)) : []) {
        if (isPrivate(name) || CACHE_FOLDERS.includes(name)) continue;
        const inner = lstatSync(join(this.root, path, name));
        entries.push([pathIn(path, name), inner]);
        bytes += Math.max(inner.size, BLOCK_BYTES);
        if (bytes > MAX_IGNORED_BYTES) return [];
      }
    }
    return bytes > MAX_IGNORED_BYTES ? [] : entries;
  }

  #copy(path: string, stats: Stats): void {
    const [source, target] = [join(this.root, path), join(this.path, path)];
    this.#bytes += stats.size;
    if (this.#bytes > MAX_COPY_BYTES) {
      throw new UserError("The project is too large to copy: over 1 GiB. List its data in .loaignore.");
    }
    // What is gone or cannot be read is of no use to a test in the project either.
    tolerating(/^E(NOENT|ACCES)$/, () => {
      if (stats.isDirectory()) mkdirSync(target);
      else if (stats.isSymbolicLink()) this.#relink(path, readlinkSync(source));
      else if (stats.isFile()) {
        copyFileSync(source, target, constants.COPYFILE_FICLONE);
        // Build tools then see the overrides, and only those, as newer than what was built.
        utimesSync(target, stats.atimeMs / 1000, stats.mtimeMs / 1000);
      }
    });
  }

  /** A link into the project leads into the copy, and any other link to where it did. */
  #relink(path: string, target: string): void {
    const destination = resolve(this.root, dirname(path), target);
    const inCopy = isAbsolute(target) ? join(this.path, relative(this.root, destination)) : target;
    symlinkSync(isInside(this.root, destination) ? inCopy : destination, join(this.path, path));
  }
}

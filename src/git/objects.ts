import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Blobs } from "../files/carry.ts";
import { isLinkMode } from "../files/file-state.ts";
import { foldersAbove } from "../files/paths.ts";
import type { Change, FileState } from "../files/types.ts";
import { type Git, gitWorkFolder, headCommit, readCommit, readIndex, writeIndex } from "./git.ts";

/** A repository's objects, and the way from Loa's checkpoints into them. */
export class Objects implements Blobs {
  readonly #added = new Map<string, FileState>();

  constructor(
    private readonly git: Git,
    private readonly gitFolder: string,
    private readonly checkpoints: Blobs,
  ) {}

  get(hash: string): Uint8Array {
    return this.git.bytes(["cat-file", "blob", hash]);
  }

  put(bytes: Uint8Array): string {
    return this.git.text(["hash-object", "-w", "--no-filters", "--stdin"], bytes);
  }

  /** The changes with each state as `git add` would store it, after the rules for line endings and any filter. */
  convert(changes: Change[]): Change[] {
    for (const side of ["before", "after"] as const) {
      const files = changes.flatMap(({ path, [side]: state }) => (state ? [{ path, state }] : []));
      this.#add(files.filter(({ path, state }) => !this.#added.has(keyOf(path, state))));
    }
    const added = (path: string, state: FileState) => this.#added.get(keyOf(path, state)) ?? null;
    return changes.map(({ path, before, after }) => ({ path, before: added(path, before), after: added(path, after) }));
  }

  /** Adds the files from a working tree and an index of their own, so that the user's are not touched. */
  #add(files: { path: string; state: NonNullable<FileState> }[]): void {
    if (files.length === 0) return;
    using folder = gitWorkFolder();
    const tree = join(folder.path, "tree");
    for (const { path, state } of files) {
      const [file, content] = [join(tree, path), Buffer.from(this.checkpoints.get(state.hash))];
      mkdirSync(dirname(file), { recursive: true });
      if (isLinkMode(state.mode)) symlinkSync(content, file);
      else writeFileSync(file, content, { mode: state.mode & 0o777 });
    }
    const paths = files.map(({ path }) => path);
    const env = { GIT_DIR: this.gitFolder, GIT_WORK_TREE: tree, GIT_INDEX_FILE: join(folder.path, "index") };
    const staging = this.git.with(env, tree);
    // How git stores a file depends on its committed version, and on the attributes of the folders above it.
    const attributes = ["", ...new Set(paths.flatMap(foldersAbove))].map((above) => join(above, ".gitattributes"));
    writeIndex(staging, readCommit(this.git, headCommit(this.git), [...paths, ...attributes]));
    staging.bytes(["update-index", "--no-fsmonitor", "--add", "--replace", "-z", "--stdin"], `${paths.join("\0")}\0`);
    const index = readIndex(staging, paths);
    for (const { path, state } of files) this.#added.set(keyOf(path, state), index.get(path) ?? null);
  }
}

const keyOf = (path: string, state: FileState) => `${state?.hash} ${state?.mode} ${path}`;

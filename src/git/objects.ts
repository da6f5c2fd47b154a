import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isLinkMode } from "../workspace/file-state.ts";
import type { Change, FileState } from "../workspace/types.ts";
import type { Blobs } from "./carry.ts";
import { readIndex } from "./entries.ts";
import { type Git, temporaryFolder } from "./git.ts";

/** A repository's objects, and the way from Loa's checkpoints into them. */
export class Objects implements Blobs {
  readonly #added = new Map<string, FileState>();

  constructor(
    private readonly git: Git,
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
    using folder = temporaryFolder();
    const tree = join(folder.path, "tree");
    for (const { path, state } of files) {
      const [file, content] = [join(tree, path), Buffer.from(this.checkpoints.get(state.hash))];
      mkdirSync(dirname(file), { recursive: true });
      if (isLinkMode(state.mode)) symlinkSync(content, file);
      else writeFileSync(file, content, { mode: state.mode & 0o777 });
    }
    const staging = indexAtHead(this.git, folder.path).with(
      { GIT_DIR: this.git.revParse("--absolute-git-dir") ?? "", GIT_WORK_TREE: tree },
      tree,
    );
    const paths = files.map(({ path }) => `${path}\0`).join("");
    staging.bytes(["update-index", "--no-fsmonitor", "--add", "--replace", "-z", "--stdin"], paths);
    const index = readIndex(staging);
    for (const { path, state } of files) this.#added.set(keyOf(path, state), index.get(path) ?? null);
  }
}

const keyOf = (path: string, state: FileState) => `${state?.hash} ${state?.mode} ${path}`;

/** Git with a new index in `folder`, which holds the last commit. A `seed` index tells it which files are unchanged. */
export function indexAtHead(git: Git, folder: string, seed?: string): Git {
  const [file, head] = [join(folder, "index"), git.revParse("--verify", "HEAD")];
  if (head && seed && existsSync(seed)) cpSync(seed, file, { preserveTimestamps: true });
  const staging = git.with({ GIT_INDEX_FILE: file });
  staging.bytes(["read-tree", ...(head ? ["--reset", head] : ["--empty"])]);
  return staging;
}

import { messageOf, UserError } from "../base/user-error.ts";
import { MAX_STATE_BYTES, writeChanges } from "./apply.ts";
import { contentOf, isFileOrLink, statInProject } from "./file-state.ts";
import type { Found } from "./findings.ts";
import { withFolders } from "./folders.ts";
import { type Limits, maxFileBytes, Rescan } from "./rescan.ts";
import { rememberScans } from "./scan.ts";
import { Store } from "./store.ts";
import type { Change, FileState, FolderChange } from "./types.ts";

export type { Found };

const MIB = 1024 * 1024;
export const MAX_CHECKPOINTED_BYTES = 8 * MIB;

/** A file of which no copy can be taken: it is too large, not permitted, or a pipe or device. */
export class UnreadableFile extends UserError {}

/**
 * Saved states of a project's files, kept apart from its git. Only the holder of the lease may scan or apply.
 *
 *     await checkpoints.scan();
 *     await runCommand("make generate", options);
 *     await checkpoints.scan(({ changes }) => history.push(...changes));
 *     checkpoints.apply(planRevert(checkpoints, history).changes);
 */
export class Checkpoints {
  readonly root: string;
  /** The top-most paths that the latest scan found ignored, too large or a repository. */
  leftOut: string[] = [];
  readonly #store: Store;
  readonly #limits: Limits;
  #lastScan: Promise<unknown> = Promise.resolve();
  #isDisposed = false;

  constructor(
    root: string,
    storeFolder: string,
    {
      readonly = false,
      fileBytes = MAX_CHECKPOINTED_BYTES,
      totalBytes = 1024 * MIB,
    }: { readonly?: boolean } & Partial<Limits> = {},
  ) {
    this.root = root;
    this.#store = new Store(storeFolder, readonly);
    this.#limits = { fileBytes: Math.min(fileBytes, MAX_STATE_BYTES), totalBytes };
  }

  /** Stores content, and returns its hash. A read-only store keeps it in memory. */
  put(bytes: Uint8Array): string {
    return this.#store.put(bytes);
  }

  get(hash: string): Uint8Array {
    return this.#store.get(hash);
  }

  has(hash: string): boolean {
    return this.#store.has(hash);
  }

  /** The largest file that a scan would store now. */
  get maxFileBytes(): number {
    return maxFileBytes(
      this.#limits,
      this.#store.guarded(() => this.#store.size()),
    );
  }

  /** Reads a path from the disk now, ignored or not, and stores its content. A folder counts as no file. */
  stateOf(path: string): FileState {
    let content: Uint8Array;
    let mode: number;
    try {
      const stats = statInProject(this.root, path);
      if (!stats || stats.isDirectory()) return null;
      if (!isFileOrLink(stats)) throw new Error("it is not a regular file");
      if (stats.size > MAX_STATE_BYTES) throw new Error(`it is larger than ${MAX_STATE_BYTES / MIB} MiB`);
      mode = stats.mode;
      content = contentOf(`${this.root}/${path}`, mode);
    } catch (error) {
      throw new UnreadableFile(`Cannot save a copy of ${path}: ${messageOf(error)}. Leave it, or change it by hand.`);
    }
    return { hash: this.put(content), mode };
  }

  /**
   * Compares the project with the last scan, and stores what is new. The very first scan finds no changes.
   * `record` is called before this scan replaces the last: if it throws, or Loa dies, the next scan finds the same.
   */
  scan(record?: (found: Found) => void): Promise<void> {
    rememberScans();
    const scan = this.#lastScan.then(async () => {
      if (this.#isDisposed) return;
      const rescan = this.#store.guarded(() => new Rescan(this.root, this.#store, this.#limits, Boolean(record)));
      const found = await rescan.run(() => this.#isDisposed);
      if (!found || this.#isDisposed) return;
      if (found.changes.length > 0) this.#store.flush();
      record?.(found);
      rescan.commit();
      this.leftOut = rescan.leftOut;
    });
    this.#lastScan = scan.catch(() => {});
    return scan;
  }

  /**
   * Brings each path from its state `before` to its state `after`. One that is at `after` already is fine, so a call that was cut short
   * can be made again. One that is at neither, that something is in the way of, or that Loa may not write, is left
   * alone and named.
   */
  apply(changes: Change[], folders: FolderChange[] = []): { skipped: string[] } {
    const changeFiles = () => writeChanges(this.root, this.#store, changes);
    return { skipped: this.#store.guarded(() => withFolders(this.root, folders, changeFiles)) };
  }

  /** Drops all content but this and the project's as last scanned. */
  keepOnly(hashes: Set<string>): void {
    this.#store.keepOnly(hashes);
  }

  /** A scan that is under way ends quietly, and leaves what it found to the next. */
  [Symbol.dispose](): void {
    this.#isDisposed = true;
    this.#store.db.close();
  }
}

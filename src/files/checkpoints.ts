import { messageOf, UserError } from "../base/user-error.ts";
import { MAX_STATE_BYTES, writeChanges } from "./apply.ts";
import { contentOf, isFileOrLink, statInProject } from "./file-state.ts";
import type { Found } from "./findings.ts";
import { withFolders } from "./folders.ts";
import { maxFileBytes, Rescan } from "./rescan.ts";
import { Store } from "./store.ts";
import type { Change, FileState, FolderChange } from "./types.ts";

export type { Found };

const MIB = 1024 * 1024;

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
  /** The top-most paths that the latest scan found ignored, too large or a repository. */
  leftOut: string[] = [];
  readonly #store: Store;
  readonly #capacity: number;
  #lastScan: Promise<unknown> = Promise.resolve();
  #isDisposed = false;

  constructor(
    readonly root: string,
    storeFolder: string,
    { readonly = false, totalBytes = 1024 * MIB } = {},
  ) {
    this.#store = new Store(storeFolder, readonly);
    this.#capacity = totalBytes;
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
    return this.#store.guarded(() => maxFileBytes(this.#capacity, this.#store.size()));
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
    const scan = this.#lastScan.then(async () => {
      if (this.#isDisposed) return;
      const rescan = this.#store.guarded(() => new Rescan(this.root, this.#store, this.#capacity, Boolean(record)));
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
   * Brings each path from its state `before` to its state `after`. A path that is at `after` already is fine, so a call
   * that was cut short can be made again. A path is skipped if it is at neither state, if something is in its way, or
   * if Loa may not write it.
   */
  apply(changes: Change[], folders: FolderChange[] = []): { skipped: string[] } {
    const changeFiles = () => writeChanges(this.root, this.#store, changes);
    return { skipped: this.#store.guarded(() => withFolders(this.root, folders, changeFiles)) };
  }

  /** Drops all content except that of these hashes and of the last scan. */
  keepOnly(hashes: Set<string>): void {
    this.#store.keepOnly(hashes);
  }

  /** A scan that is under way ends quietly, and leaves what it found to the next. */
  [Symbol.dispose](): void {
    this.#isDisposed = true;
    this.#store.db.close();
  }
}

/** Keeps the tables equal to the disk: a scan queues what has changed, and batches read and store it. */

import { Pace } from "../../base/pace.ts";
import { KINDS, kindOf, listFiles, type ProjectFile, readText } from "../files.ts";
import { termSpacer } from "../terms.ts";
import { type FileUpdate, IndexTables, parse } from "./tables.ts";

const BATCH_CHARS = 500_000;
/** With fewer files, a scan takes next to no time. */
const MANY_FILES = 2000;

export class WordIndex extends IndexTables {
  /** Files indexed, and files to index, since the index last matched the disk. */
  done = 0;
  total = 0;
  /** The latest file that gave trouble. */
  fault: string | undefined;
  /** When the work that is now queued began. */
  behindSince = 0;
  #batches = 0;
  #lastScan = { started: 0, ended: 0 };
  #changedAt = 0;
  readonly #pace = new Pace(this.signal);
  #spaced = termSpacer();
  #queue: ProjectFile[] = [];
  /** The stamps of the files in the batch under way, which a scan must not queue again. */
  readonly #taken = new Map<string, number>();
  /** The latest scan's files, if the index held all of them unchanged. */
  #matched: ProjectFile[] | undefined;
  #working: Promise<void> | undefined;
  #scanning: Promise<void> | undefined;
  #parsing: Promise<void> | undefined;

  get busy(): boolean {
    return this.#queue.length > 0 || this.#working !== undefined || this.#scanning !== undefined;
  }

  /** Lists the project's files as they are now, forgets those that are gone and queues those that changed. */
  async scan(): Promise<void> {
    // A scan that is under way may have passed a file before it changed.
    if (this.#scanning) await this.#scanning;
    return this.#joinScan();
  }

  /** Loa has changed files, so no earlier scan may be reused. */
  noteChange(): void {
    this.#changedAt = performance.now();
  }

  /** Scans, unless the project is large and a scan ended moments ago. That is good enough for a prompt, not for a search. */
  async scanIfOld(): Promise<void> {
    const isShared = this.#scanning !== undefined;
    await this.#scanning;
    const { started, ended } = this.#lastScan;
    const isRecent = isShared || (this.files.length > MANY_FILES && performance.now() - ended < 5 * (ended - started));
    if (!isRecent || started <= this.#changedAt) await this.#joinScan();
  }

  /** For completing a path as a person types. In a large project, it does not wait for a scan that is under way. */
  async recentPaths(): Promise<string[]> {
    if (!this.#scanning || this.files.length <= MANY_FILES) await this.scanIfOld();
    return this.paths;
  }

  #joinScan(): Promise<void> {
    this.#scanning ??= this.#scan().finally(() => {
      this.#scanning = undefined;
    });
    return this.#scanning;
  }

  async #scan(): Promise<void> {
    const started = performance.now();
    if (this.#queue.length === 0) this.behindSince = started;
    const files = await listFiles(this.root, new Pace(this.signal));
    const isSame = Bun.deepEquals(this.#matched, files);
    // While nothing changes, the list stays the same object, so what is derived from it can be kept.
    if (!isSame) {
      this.#queueChanges(files);
      this.files = files;
    }
    this.#lastScan = { started, ended: performance.now() };
  }

  #queueChanges(files: ProjectFile[]): void {
    const stamps = this.stamps();
    const changed = files.filter(({ path, stamp }) => (this.#taken.get(path) ?? stamps.get(path)) !== stamp);
    for (const { path } of files) stamps.delete(path);
    if (stamps.size > 0) this.remove([...stamps.keys()]);
    const byKind = Object.groupBy(changed, ({ path }) => kindOf(path));
    this.#queue = KINDS.flatMap((kind) => byKind[kind] ?? []).reverse();
    if (!this.#working) this.done = 0;
    this.total = this.done + this.#taken.size + changed.length;
    this.#matched = changed.length === 0 && !this.#working ? files : undefined;
  }

  /** Scans, or joins the scan under way, and indexes what has changed. */
  async refresh(): Promise<void> {
    await this.#joinScan();
    await this.catchUp();
  }

  /** Indexes what the scans have queued, or only the source files. Each batch is kept, so a restart goes on from there. */
  async catchUp(only?: "source"): Promise<void> {
    const isWanted = (next?: ProjectFile) => next && (!only || kindOf(next.path) === only);
    while (this.#working || isWanted(this.#queue.at(-1))) {
      this.#working ??= this.#indexBatch().finally(() => {
        this.#working = undefined;
        this.#taken.clear();
      });
      await this.#working;
      if (only && !isWanted(this.#queue.at(-1))) return;
    }
    this.#spaced = termSpacer();
  }

  /** Parses what `catchUp` leaves for later, so that no search has to. */
  async parseRest(): Promise<void> {
    while (this.#parsing) await this.#parsing;
    this.#parsing = this.#parseUnparsed().finally(() => {
      this.#parsing = undefined;
    });
    return this.#parsing;
  }

  async #parseUnparsed(): Promise<void> {
    for (const path of this.unparsed()) {
      if (this.#pace.due) await this.#pace.rest();
      await this.read(path);
    }
  }

  async #indexBatch(): Promise<void> {
    const read: FileUpdate[] = [];
    const touched: ProjectFile[] = [];
    for (let chars = 0; chars < BATCH_CHARS; ) {
      if (this.#pace.due) await this.#pace.rest();
      const file = this.#queue.pop();
      if (!file) break;
      this.#taken.set(file.path, file.stamp);
      const text = readText(this.root, file.path);
      chars += 500 + (text?.length ?? 0);
      if (this.holdsText(file.path, text)) touched.push(file);
      // Tests and examples are often most of the code. They wait for `parseRest`, or for a search that lands on one.
      else read.push({ ...file, text, ...(kindOf(file.path) === "source" && (await parse(file.path, text))) });
    }
    this.update(read, touched, this.#spaced);
    for (const { path, fault } of read) if (fault) this.fault = `${path} ${fault}`;
    this.done = Math.min(this.total, this.done + read.length + touched.length);
    // Left to itself, the collector lets a long run's garbage double the process.
    if (++this.#batches % 6 === 0) Bun.gc(true);
  }
}

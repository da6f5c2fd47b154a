/**
 * A large project's scan is nearly all `stat` calls. A second thread makes them from the far end, and tells which
 * folders' files are as they were. The scan never waits for it, and does itself whatever it has not confirmed.
 */
import { availableParallelism } from "node:os";
import type { Folder } from "./scan.ts";
import { hashOfStats } from "./stamps.ts";

export interface Request {
  root: string;
  folders: Expected[];
  /** One for each folder. */
  states: Int32Array;
}

/** A folder's files as last seen. Their names are joined by "/". */
interface Expected {
  path: string;
  names: string;
  hash: bigint;
}

export const [OPEN, TAKEN, CONFIRMED] = [0, 1, 2];
/** With fewer, the thread's memory costs more than its help is worth. */
const MANY_FILES = 5000;

const expectations = new WeakMap<Folder, Expected>();
let worker: Worker | undefined;

const expectedOf = ({ path, files }: Folder): Expected => ({
  path,
  names: files.map(({ name }) => name).join("/"),
  hash: hashOfStats(files.map(({ stats }) => stats)),
});

/** Starts on the last scan's folders. The result tells whether a folder's files were seen unchanged since this call. */
export function lookAgain(root: string, last: Folder[]): (folder: Folder) => boolean {
  const fileCount = last.reduce((sum, { files }) => sum + files.length, 0);
  if (fileCount < MANY_FILES || availableParallelism() < 2) return () => false;
  const folders = last.filter(({ files }) => files.length > 0).reverse();
  const places = new Map(folders.map((folder, place) => [folder, place]));
  const states = new Int32Array(new SharedArrayBuffer(4 * folders.length));
  const program = Bun.isStandaloneExecutable ? Bun.main : `${import.meta.dir}/second-look-worker.ts`;
  worker ??= new Worker(program, { ref: false, smol: true });
  const expected = folders.map((folder) => expectations.getOrInsertComputed(folder, expectedOf));
  worker.postMessage({ root, folders: expected, states } satisfies Request);
  return (folder) => {
    const place = places.get(folder);
    return place !== undefined && Atomics.exchange(states, place, TAKEN) === CONFIRMED;
  };
}

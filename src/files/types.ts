/** What a path holds, or null if no file is there. `mode` has the type bits; a symlink's content is its target. */
export type FileState = { hash: string; mode: number } | null;

export interface Change {
  path: string;
  before: FileState;
  after: FileState;
}

/** A folder's mode before and after, or null where there is no folder. */
export interface FolderChange {
  path: string;
  before: number | null;
  after: number | null;
}

/** `start` and `end` are UTF-16 offsets into `decode(bytes)`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

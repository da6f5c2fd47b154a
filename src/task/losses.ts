/** What a command's end tells undo, beside its changes. These shapes are stored in the journal. */

/** A file as it was before a command. With no `mtimeMs`, only its removal is of interest. */
export interface Original {
  path: string;
  size: number;
  mtimeMs?: number;
}

export interface Aftermath {
  /** What the command removed or changed, that no checkpoint holds and no build makes again. */
  lost?: Original[];
  /** What the command may have made copies of. */
  sources?: Original[];
  /** The commits of the person's stashes that it popped. What it wrote may be all that is left of them. */
  poppedStashes?: string[];
  /** Paths that git replaced meanwhile, as in a branch switch. They are not among the changes. */
  checkedOut?: string[];
}

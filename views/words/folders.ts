import type { Preview } from "../../src/engine/undo.ts";
import { foldersAbove } from "../../src/workspace/paths.ts";

/** The folders of an undo that are worth listing: those that none of its files implies. Each path ends in a slash. */
export function bareFolders({ changes, folders }: Preview) {
  const implied = new Set(changes.flatMap(({ path }) => foldersAbove(path)));
  return folders.filter(({ path }) => !implied.has(path)).map(({ path, after }) => ({ path: `${path}/`, after }));
}

import type { Preview } from "../../src/engine/changes/undo.ts";
import { foldersAbove } from "../../src/files/paths.ts";
import { count } from "../../src/task/describe.ts";

/** The folders of an undo that are worth listing: those that none of its files implies. Each path ends in a slash. */
export function bareFolders({ changes, folders }: Preview) {
  const implied = new Set(changes.flatMap(({ path }) => foldersAbove(path)));
  return folders.filter(({ path }) => !implied.has(path)).map(({ path, after }) => ({ path: `${path}/`, after }));
}

export const describeLastCopies = ({ keptCopies }: Preview): string[] =>
  keptCopies.map(([copy, original]) => `${copy} (of ${original})`);

const list = (title: string, items: string[]) => (items.length > 0 ? [title, ...items.map((item) => `  ${item}`)] : []);

/** What an undo or a redo did, or would do. `what` names it, as in "undo of task 7". */
export function describeUndo(preview: Preview, what: string, dryRun = false): string {
  const { changes, merged, conflicts, kept, spared, checkedOut, unrestorable, beyondReach, unsure, skipped } = preview;
  if (conflicts.length > 0) {
    const title = `The ${what} is refused: it would lose what was changed since in`;
    return [
      ...list(title, conflicts),
      "Take back or move those later changes, then try again. `loa undo --keep PATH` leaves a file out.",
    ].join("\n");
  }
  const notes = new Map([
    ...unsure.map((path) => [path, " (changed while a command ran)"] as const),
    ...merged.map((path) => [path, " (later edits kept)"] as const),
    ...skipped.map((path) => [path, " (NOT DONE: not permitted, or changed at the last moment)"] as const),
  ]);
  const rows = [...changes, ...bareFolders(preview)].map(
    ({ path, after }) => `${after ? "restore" : "remove "} ${path}${notes.get(path) ?? ""}`,
  );
  const title = `The ${what} ${dryRun ? "would change" : "changed"} ${count(changes.length, "file")}:`;
  const hint = dryRun
    ? "If you saved one of these yourself while a command ran, `--keep PATH` leaves it out."
    : "If you saved one of these yourself while a command ran, run `loa redo`, then `loa undo --keep PATH`.";
  const whyUnrestorable = "ignored, too large, or changed around a crash or a background job";
  return [
    ...(rows.length > 0 ? list(title, rows) : [`The ${what} has no file to change.`]),
    ...(unsure.length > 0 ? [hint] : []),
    ...list("Left as they are, as you asked:", spared),
    ...list("Left as they are, since each may be a last copy:", describeLastCopies(preview)),
    ...list("Left as they are, since git checked them out:", checkedOut),
    ...list("Left as they are, since the change may be yours:", kept),
    ...list(`Not restored, since no checkpoint holds them (${whyUnrestorable}):`, unrestorable),
    ...list("Only the project's files go back. Whatever else these commands did stands:", beyondReach),
  ].join("\n");
}

/** Whether nothing stood in its way. */
export const wentThrough = ({ conflicts, skipped }: Preview): boolean => conflicts.length + skipped.length === 0;

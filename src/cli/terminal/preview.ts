import { bareFolders } from "../../../views/words/folders.ts";
import type { Preview } from "../../engine/undo.ts";
import { count } from "../../task/describe.ts";
import { EXIT } from "../command.ts";
import { print } from "./output.ts";

/** Prints what an undo or a redo did, or would do, and returns the exit status. */
export function showPreview(preview: Preview, what: string, dryRun = false): number {
  const { changes, merged, conflicts, kept, uncovered, beyondReach, unsure, skipped } = preview;
  const list = (title: string, paths: string[]) =>
    paths.length > 0 ? [title, ...paths.map((path) => `  ${path}`)] : [];
  if (conflicts.length > 0) {
    const title = `The ${what} is refused: it would lose what was changed since in`;
    print([...list(title, conflicts), "Take back or move those later changes, then try again."].join("\n"));
    return EXIT.notDone;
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
  print(
    [
      ...(rows.length > 0 ? list(title, rows) : [`The ${what} has no file to change.`]),
      ...(unsure.length > 0 && !dryRun
        ? ["If you saved one of these yourself while a command ran, `loa redo` brings it back."]
        : []),
      ...list("Left as they are, since the change may be yours:", kept),
      ...list(
        "Not restored, since no checkpoint holds them (ignored, too large, or changed around a crash or a background job):",
        uncovered,
      ),
      ...list("Only the project's files go back. Whatever else these commands did stands:", beyondReach),
    ].join("\n"),
  );
  return skipped.length > 0 ? EXIT.notDone : EXIT.done;
}

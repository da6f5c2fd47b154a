import type { Preview } from "../../engine/undo.ts";
import { count } from "../../task/describe.ts";
import { EXIT } from "../command.ts";
import { print } from "./output.ts";

/** Prints what an undo or a redo did, or would do, and returns the exit status. */
export function showPreview(
  { changes, merged, conflicts, kept, uncovered }: Preview,
  what: string,
  dryRun = false,
): number {
  const list = (title: string, paths: string[]) =>
    paths.length > 0 ? [title, ...paths.map((path) => `  ${path}`)] : [];
  if (conflicts.length > 0) {
    const title = `The ${what} is refused: it would lose what was changed since in`;
    print([...list(title, conflicts), "Take back or move those later changes, then try again."].join("\n"));
    return EXIT.notDone;
  }
  const rows = changes.map(
    ({ path, after }) =>
      `${after ? "restore" : "remove "} ${path}${merged.includes(path) ? " (later edits kept)" : ""}`,
  );
  const title = `The ${what} ${dryRun ? "would change" : "changed"} ${count(changes.length, "file")}:`;
  print(
    [
      ...(rows.length > 0 ? list(title, rows) : [`The ${what} has no file to change.`]),
      ...list("Left as they are, since you may have saved them while a check ran:", kept),
      ...list(
        "Not restored, since no checkpoint holds them (ignored, too large, or changed around a crash):",
        uncovered,
      ),
    ].join("\n"),
  );
  return EXIT.done;
}

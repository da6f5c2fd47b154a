import { hunksOf } from "../../files/diff.ts";
import type { Change } from "../../files/types.ts";
import { type Definition, holdsValue, outline } from "../../syntax/outline.ts";
import type { Project } from "../project.ts";
import { fileDiffs } from "./file-diffs.ts";

/** Only the first few are listed, and a function says more than a constant or a private helper. */
const rankOf = (one: Definition) => Number(holdsValue(one) || one.name.startsWith("_"));

/** The names of the definitions that these changes touch. */
export async function changedSymbols(project: Project, changes: Change[]): Promise<string[]> {
  const names = new Set<string>();
  for (const { path, before, after } of fileDiffs(project, changes)) {
    const hunks = hunksOf(before ?? "", after ?? "", 0);
    const definitions = await outline(path, after ?? "");
    for (const { qualified, start, end, depth } of definitions.toSorted((a, b) => rankOf(a) - rankOf(b))) {
      if (depth <= 1 && hunks.some((hunk) => hunk.newStart <= end && hunk.newStart + hunk.newLines > start))
        names.add(qualified);
    }
  }
  return [...names];
}

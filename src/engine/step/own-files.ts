/** The files that a step is about: those that its goal names, and those of a small scope. */

import { pathMeant, pathsIn } from "../../base/paths-in-text.ts";
import { pathsFilter } from "../../files/glob.ts";
import type { Lines } from "../../syntax/folds.ts";
import type { StepState } from "../../task/state.ts";
import type { Run } from "../run.ts";

/** More files than this are a place to search, not a list to read. */
const MOST = { named: 12, inScope: 6 };

/** Each with the lines that the goal names, as in `a.py:10-40`, if it does. */
export async function ownFiles({ project }: Run, { kind, file, spec }: StepState): Promise<Map<string, Lines[]>> {
  // A `for_each` child takes no search, since there may be thousands of them.
  if (file !== undefined || kind !== "work") return new Map(file === undefined ? [] : [[file, []]]);
  const paths = await project.memory.withIndex(async ({ files }) => files.map(({ path }) => path));
  const own = new Map<string, Lines[]>();
  for (const mention of pathsIn(spec.goal, paths)) {
    const path = pathMeant(mention.path, paths);
    if (path)
      own.getOrInsert(path, []).push(...mention.ranges.flatMap(({ start, end }) => (end ? { start, end } : [])));
    if (own.size > MOST.named) return new Map();
  }
  const inScope = spec.scope?.length ? paths.filter(pathsFilter(project.root, spec.scope)) : [];
  if (inScope.length <= MOST.inScope) for (const path of inScope) own.getOrInsert(path, []);
  return own;
}

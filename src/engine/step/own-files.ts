/** The files that a step is about: those that its goal names, and those of a small scope. */

import { pathsFilter } from "../../files/glob.ts";
import type { Lines } from "../../syntax/folds.ts";
import type { StepState } from "../../task/state.ts";
import { parseLines } from "../../tools/files/listing.ts";
import type { Run } from "../run.ts";

/** More files than this are a place to search, not a list to read. */
const MOST = { named: 12, inScope: 6 };
const MENTION = /([\p{L}\p{N}_@./-]{1,300})(?::(\d+-\d+(?:,\d+-\d+)*))?/gu;

/** Each with the lines that the goal names, as in `a.py:10-40`, if it does. */
export async function ownFiles({ project }: Run, { kind, file, spec }: StepState): Promise<Map<string, Lines[]>> {
  // A `for_each` child takes no search, since there may be thousands of them.
  if (file !== undefined || kind !== "work") return new Map(file === undefined ? [] : [[file, []]]);
  const paths = await project.memory.withIndex(async ({ files }) => files.map(({ path }) => path));
  const own = new Map<string, Lines[]>();
  for (const [, word = "", ranges = ""] of spec.goal.matchAll(MENTION)) {
    const path = pathMeant(word.replace(/^@?(\.\/)?|\.+$/g, ""), paths);
    if (path) own.getOrInsert(path, []).push(...ranges.split(",").flatMap((range) => parseLines(range) ?? []));
    if (own.size > MOST.named) return new Map();
  }
  const inScope = spec.scope?.length ? paths.filter(pathsFilter(project.root, spec.scope)) : [];
  if (inScope.length <= MOST.inScope) for (const path of inScope) own.getOrInsert(path, []);
  return own;
}

/** The path itself, or the only one that ends so. A plain word is no file's name. */
function pathMeant(word: string, paths: string[]): string | undefined {
  const fits = /[./]|file$/.test(word) ? paths.filter((path) => path === word || path.endsWith(`/${word}`)) : [];
  return fits.includes(word) ? word : fits.length === 1 ? fits[0] : undefined;
}

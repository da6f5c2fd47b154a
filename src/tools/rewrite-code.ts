import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { wideEncodingOf } from "../base/encoding.ts";
import { UserError } from "../base/user-error.ts";
import { cutLine } from "../config/secrets.ts";
import { applySplices } from "../edit/patch.ts";
import { hunksOf } from "../files/diff.ts";
import { isGlob, pathsFilter } from "../files/glob.ts";
import { isOrdinaryFile, scanFiles } from "../files/scan.ts";
import { decode, isBinary } from "../files/text.ts";
import type { Splice } from "../files/types.ts";
import { hasSyntaxErrors, newSyntaxErrors } from "../syntax/errors.ts";
import { languageOf } from "../syntax/languages.ts";
import { headline } from "../task/describe.ts";
import { type Edited, syntaxNotes } from "./files/edited.ts";
import { missing } from "./files/names.ts";
import { MAX_EDITED_BYTES, projectPath, wideTextAdvice } from "./files/open.ts";
import { byRegex, GaveUp } from "./files/regex.ts";
import { defineTool, type Write } from "./tool.ts";

type Finder = (path: string, text: string) => Promise<Splice[]> | Splice[];

const SAMPLE_LINES = 10;

export const rewriteCode = defineTool({
  name: "rewrite_code",
  description:
    "Replace a syntax pattern in all files, or in paths (globs; !glob excludes). $A is one node, $$$B any number: f($A, $$$B) to g($$$B, $A). With regex, matches any text; use $1.",
  input: z.object({
    pattern: z.string(),
    replacement: z.string(),
    paths: z.optional(z.array(z.string())),
    regex: z.optional(z.boolean()),
  }),
  effect: "edit",
  async run({ pattern, replacement, paths = [], regex }, { root }) {
    const find = regex ? byRegex(pattern, replacement) : await bySyntax(pattern, replacement);
    const writes: Write[] = [];
    const refusals: string[] = [];
    let count = 0;
    // Most files lack some word of a syntax pattern, and need not even be decoded.
    const words = regex ? [] : (await import("../syntax/rewrite.ts")).wordsOf(pattern);
    for (const path of filesIn(root, paths).filter((path) => regex || languageOf(path))) {
      const before = readFileSync(join(root, path));
      const wide = wideEncodingOf(before);
      if (!wide && !words.every((word) => before.includes(word))) continue;
      try {
        const splices = isBinary(before) && !wide ? [] : await find(path, decode(before));
        if (splices.length === 0) continue;
        if (wide) throw new UserError(`it is ${wideTextAdvice(wide)}`);
        const patched = applySplices(before, splices);
        if ("error" in patched) throw new UserError(patched.error);
        if (before.equals(patched.bytes)) continue;
        count += splices.length;
        writes.push({ path: projectPath(root, path, "write"), before, after: patched.bytes });
      } catch (error) {
        if (!(error instanceof UserError) || error instanceof GaveUp) throw error;
        refusals.push(`${path} is unchanged: ${error.message}`);
      }
    }
    if (writes.length === 0)
      throw new UserError(refusals[0] ?? "Nothing matched. Search to see how the code is written.");
    const told = await refuseIfBreaking(writes);
    const [notes, mentions] = [told.flatMap((one) => one.notes), told.flatMap((one) => one.mentions)];
    const brief = `rewrote ${count} matches of ${headline(pattern, 60)} in ${writes.length} files`;
    const names = writes.slice(0, 4).map(({ path }) => path);
    const listed = `${brief}: ${names.join(", ")}${writes.length > names.length ? ", …" : ""}`;
    const unchanged = refusals.length > 0 ? [`${refusals[0]} (${refusals.length} such files)`] : [];
    return { ok: true, text: [listed, ...sample(writes), ...notes, ...unchanged].join("\n"), brief, writes, mentions };
  },
});

function filesIn(root: string, patterns: string[]): string[] {
  const found = scanFiles(root)
    .filter((file) => isOrdinaryFile(file) && file.size <= MAX_EDITED_BYTES)
    .map(({ path }) => path)
    .filter(pathsFilter(root, patterns))
    .toArray()
    .sort();
  const absent = patterns.find(
    (pattern) => !isGlob(pattern) && !pattern.startsWith("!") && !existsSync(resolve(root, pattern)),
  );
  if (found.length === 0 && absent)
    throw missing(root, projectPath(root, absent, "read"), "Give paths from the project's root.");
  return found;
}

/** One call may change a thousand files, which is too many to mend by hand if it breaks them. */
async function refuseIfBreaking(writes: Write[]): Promise<Pick<Edited, "notes" | "mentions">[]> {
  const told = [];
  for (const write of writes) {
    const [path, before] = [write.path, write.before ? decode(write.before) : ""];
    const errors = await newSyntaxErrors(path, before, decode(write.after));
    if (!errors[0]) continue;
    if (!(await hasSyntaxErrors(path, before)))
      throw new UserError(
        `Nothing changed: it would break the syntax of ${path}: ${errors[0].text}\nMend the pattern or the replacement, or leave that file out.`,
      );
    if (told.length < 3) told.push(syntaxNotes(write, errors.slice(0, 1)));
  }
  return told;
}

async function bySyntax(pattern: string, replacement: string): Promise<Finder> {
  const { rewrite } = await import("../syntax/rewrite.ts");
  return (path, text) => rewrite(path, text, pattern, replacement);
}

/** The new lines, each distinct one once, spread over all the files. */
function sample(writes: Write[]): string[] {
  const spread = <T>(items: T[], most: number) =>
    items.filter((_, index) => index % Math.ceil(items.length / most) === 0);
  const hunks = spread(writes, 50).flatMap(({ before, after }) => hunksOf(decode(before ?? after), decode(after), 0));
  const results = hunks.flatMap(({ lines, newLines }) =>
    lines.filter((line) => newLines === 0 || line.startsWith("+")),
  );
  const distinct = [...new Set(results.map((line) => line.slice(0, 1) + cutLine(line.slice(1).trim(), 160)))];
  const shown = spread(distinct, SAMPLE_LINES);
  return shown.length < distinct.length ? [...shown, `(${shown.length} of the changed lines)`] : shown;
}

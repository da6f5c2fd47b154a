import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { cutLine } from "../config/secrets.ts";
import { UserError } from "../config/user-error.ts";
import { languageOf } from "../syntax/languages.ts";
import { headline } from "../task/describe.ts";
import { covers } from "../task/plan.ts";
import { hunksOf } from "../workspace/diff.ts";
import { applySplices, type Splice } from "../workspace/patch/patch.ts";
import { isOrdinaryFile, scanFiles } from "../workspace/scan.ts";
import { decode, isBinary } from "../workspace/text.ts";
import { syntaxNotes } from "./files/edited.ts";
import { MAX_FILE_BYTES, projectPath } from "./files/open.ts";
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
    const notes: string[] = [];
    const refusals: string[] = [];
    let count = 0;
    // Most files lack some word of a syntax pattern, and need not even be decoded.
    const words = regex ? [] : (await import("../syntax/rewrite.ts")).wordsOf(pattern);
    for (const path of filesIn(root, paths).filter((path) => regex || languageOf(path))) {
      const before = readFileSync(join(root, path));
      if (!words.every((word) => before.includes(word))) continue;
      try {
        const splices = isBinary(before) ? [] : await find(path, decode(before));
        if (splices.length === 0) continue;
        const patched = applySplices(before, splices);
        if ("error" in patched) throw new UserError(patched.error);
        if (before.equals(patched.bytes)) continue;
        count += splices.length;
        writes.push({ path: projectPath(root, path, "write"), before, after: patched.bytes });
        if (notes.length < 3) notes.push(...(await syntaxNotes(path, decode(before), decode(patched.bytes))));
      } catch (error) {
        if (!(error instanceof UserError) || error instanceof GaveUp) throw error;
        refusals.push(`${path} is unchanged: ${error.message}`);
      }
    }
    if (writes.length === 0)
      throw new UserError(refusals[0] ?? "Nothing matched. Search to see how the code is written.");
    const brief = `rewrote ${count} matches of ${headline(pattern, 60)} in ${writes.length} files`;
    const names = writes.slice(0, 4).map(({ path }) => path);
    const listed = `${brief}: ${names.join(", ")}${writes.length > names.length ? ", …" : ""}`;
    const unchanged = refusals.length > 0 ? [`${refusals[0]} (${refusals.length} such files)`] : [];
    return { ok: true, text: [listed, ...sample(writes), ...notes, ...unchanged].join("\n"), brief, writes };
  },
});

function filesIn(root: string, given: string[]): string[] {
  const patterns = given.map((pattern) => pattern.replace(`${root}/`, ""));
  const wanted = patterns.filter((pattern) => !pattern.startsWith("!"));
  const unwanted = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  // As in .gitignore, a glob with no folder in it applies at any depth.
  const has = (path: string) => (glob: string) =>
    covers(glob, path) || (/^[^/]*\*[^/]*$/.test(glob) && covers(`**/${glob}`, path));
  return scanFiles(root)
    .filter((file) => isOrdinaryFile(file) && file.size <= MAX_FILE_BYTES)
    .map(({ path }) => path)
    .filter((path) => (wanted.length === 0 || wanted.some(has(path))) && !unwanted.some(has(path)))
    .toArray()
    .sort();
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

/** `rewrite_code`: replaces a syntax pattern or a regular expression in many files at once. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { wideEncodingOf } from "../base/encoding.ts";
import { messageOf, UserError } from "../base/user-error.ts";
import { cutLine } from "../config/secrets.ts";
import { applySplices } from "../edit/patch.ts";
import { hunksOf } from "../files/diff.ts";
import { isGlob, pathsFilter } from "../files/glob.ts";
import { isOrdinaryFile, scanFiles } from "../files/scan.ts";
import { decode, isBinary, withLf } from "../files/text.ts";
import type { Splice } from "../files/types.ts";
import { hasSyntaxErrors, newSyntaxErrors } from "../syntax/errors.ts";
import { languageOf } from "../syntax/languages.ts";
import { headline } from "../task/describe.ts";
import { type Edited, syntaxNotes } from "./files/edited.ts";
import { existsIn, MAX_EDITED_BYTES, noSuchFile, projectPath, wideTextAdvice } from "./files/open.ts";
import { defineTool, pathsOf, type Write } from "./tool.ts";
import { ESCAPES_FREELY, endsInQuotes } from "./wrappers/unwrap.ts";

const SAMPLE_LINES = 10;
const LONGEST_LEAD = 500;
const ESCAPED_BREAK = /(?<!\\)(\\\\?n)/;

export const rewriteCode = defineTool({
  name: "rewrite_code",
  description:
    "Replace a syntax pattern in your files, or in paths (globs; !glob excludes). $A is one node, $$$B any number: f($A, $$$B) to g($$$B, $A). With regex, matches any text; use $1.",
  input: z.object({
    pattern: z.string(),
    replacement: z.string(),
    paths: z.optional(z.array(z.string())),
    regex: z.optional(z.boolean()),
  }),
  effect: "edit",
  async run({ pattern, replacement, paths = [], regex }, { root, isInScope }) {
    const scope = paths.length === 0 ? isInScope : undefined;
    const syntax = regex ? undefined : await import("../syntax/rewrite.ts");
    const find = syntax
      ? (path: string, text: string) => syntax.rewrite(path, text, pattern, replacement)
      : byRegex(pattern, replacement);
    const writes: Write[] = [];
    const refusals: string[] = [];
    let count = 0;
    // Most files lack some word of a syntax pattern, and need not even be decoded.
    const words = syntax?.wordsOf(pattern) ?? [];
    const files = filesIn(root, paths).filter((path) => scope?.(path) ?? true);
    for (const path of files.filter((path) => regex || languageOf(path))) {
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
    if (writes.length === 0) {
      const where = scope ? " in this step's files" : "";
      throw new UserError(refusals[0] ?? `Nothing matched${where}. Search to see how the code is written.`);
    }
    const warnings = await refuseIfBreaking(writes);
    const [notes, mentions] = [warnings.flatMap((one) => one.notes), warnings.flatMap((one) => one.mentions)];
    const brief = `rewrote ${count} matches of ${headline(pattern, 60)} in ${writes.length} files`;
    const names = pathsOf(writes.slice(0, 4));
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
  const absent = patterns.find((pattern) => !isGlob(pattern) && !pattern.startsWith("!") && !existsIn(root, pattern));
  if (found.length === 0 && absent)
    throw noSuchFile(root, projectPath(root, absent, "read"), "Give paths from the project's root.");
  return found;
}

/** One call may change a thousand files, which is too many to mend by hand if it breaks them. */
async function refuseIfBreaking(writes: Write[]): Promise<Pick<Edited, "notes" | "mentions">[]> {
  const warnings = [];
  for (const write of writes) {
    const [path, before] = [write.path, write.before ? decode(write.before) : ""];
    const errors = await newSyntaxErrors(path, before, decode(write.after));
    if (!errors[0]) continue;
    if (!(await hasSyntaxErrors(path, before)))
      throw new UserError(
        `Nothing changed: it would break the syntax of ${path}: ${errors[0].text}\nMend the pattern or the replacement, or leave that file out.`,
      );
    if (warnings.length < 3) warnings.push(syntaxNotes(write, errors.slice(0, 1)));
  }
  return warnings;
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

/** The engine stopped before the end of a file, so nobody knows what it holds. */
class GaveUp extends UserError {}

/** Finds what a regular expression replaces in a file. */
function byRegex(pattern: string, replacement: string): (path: string, text: string) => Splice[] {
  let sticky: RegExp;
  try {
    sticky = new RegExp(pattern, "my");
  } catch (error) {
    throw new UserError(`${messageOf(error)}. Use JavaScript's syntax.`);
  }
  // An engine that gives up only says "no match". This also matches at the end of any text, to show that it got there.
  const expression = new RegExp(`(?:${pattern})|(?![^])`, "gm");
  return (path, original) => {
    // JavaScript sees an empty line between CR and LF, where ^ and $ would match.
    const text = /\\r|\r/.test(pattern) ? original : withLf(original);
    const offsetOf = text === original ? (offset: number) => offset : crlfCursor(original);
    const hasDollarZero = languageOf(path) === "bash" || text.includes("$0");
    // A replacement that has real line breaks means its `\n` as text, and so does one for a format such as LaTeX.
    const parts =
      replacement.includes("\n") || ESCAPES_FREELY.test(path) ? [replacement] : replacement.split(ESCAPED_BREAK);
    const splices: Splice[] = [];
    let isComplete = false;
    for (const match of text.matchAll(expression)) {
      isComplete = match.index === text.length;
      sticky.lastIndex = match.index;
      if (isComplete && !sticky.test(text)) break;
      const [start, end] = [match.index, match.index + match[0].length];
      if ([start, end].some((at) => (text.codePointAt(at - 1) ?? 0) > 0xffff))
        throw new UserError("a match holds half of a character, such as an emoji. Match all of it.");
      const expanded = parts.map((part) => expand(part, match, hasDollarZero));
      splices.push({ start: offsetOf(start), end: offsetOf(end), text: withLineBreaks(expanded, match) });
    }
    if (isComplete) return splices;
    throw new GaveUp(`Nothing changed: the pattern backtracks too much to search all of ${path}. Use a simpler one.`);
  };
}

/** Every second part is an escape. Outside quotes, `\n` becomes a line break and `\\n` becomes `\n`. */
function withLineBreaks(parts: string[], { input, index }: RegExpExecArray): string {
  return parts.reduce((text, part, at) => {
    if (at % 2 === 0) return text + part;
    const lines = (input.slice(Math.max(0, index - LONGEST_LEAD), index) + text).split("\n");
    // In a line that began too far back to look at, only the replacement's own quotes count.
    const line = lines.length > 1 || index <= LONGEST_LEAD ? (lines.at(-1) ?? "") : text;
    return text + (endsInQuotes(line) ? part : part === "\\n" ? "\n" : "\\n");
  });
}

/** The ways in which regex tools name a group. */
const GROUP = /\$\{(\w+)\}|(?:\$|\\g)<(\w+)>|\$(\d\d?|&)|\\([1-9])/g;

/** What names no group of the pattern is text, and so is `$0` in a file whose own language has it. */
function expand(replacement: string, match: RegExpExecArray, hasDollarZero: boolean): string {
  const groupOf = (name: string): string | undefined => {
    if (name === "&") return match[0];
    if (match.groups && name in match.groups) return match.groups[name] ?? "";
    const isGroup = /^(0|[1-9]\d*)$/.test(name) && Number(name) < match.length && !(name === "0" && hasDollarZero);
    return isGroup ? (match[Number(name)] ?? "") : undefined;
  };
  return replacement.replace(GROUP, (whole, braced, angled, bare, slashed) => {
    // With fewer than ten groups, `$10` is the first and a zero.
    const first = /^\$[1-9]\d$/.test(whole) ? groupOf(whole.charAt(1))?.concat(whole.charAt(2)) : undefined;
    return groupOf(braced ?? angled ?? bare ?? slashed) ?? first ?? whole;
  });
}

/** Turns offsets into `withLf(text)`, asked in rising order, into offsets into `text`. */
function crlfCursor(text: string): (offset: number) => number {
  let passed = 0;
  let next = text.indexOf("\r\n");
  return (offset) => {
    for (; next >= 0 && next < offset + passed; next = text.indexOf("\r\n", next + 2)) passed += 1;
    return offset + passed;
  };
}

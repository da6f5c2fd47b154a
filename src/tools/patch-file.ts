/**
 * `patch_file`: a script of edits by line or symbol, or one replacement of exact text. A script's header costs the model
 * a few tokens, where a call of its own costs over twenty.
 */

import * as z from "zod/mini";
import { UserError } from "../base/user-error.ts";
import { indentOf } from "../edit/indent.ts";
import { findMatches } from "../edit/match.ts";
import { asSent, type Edit, replaceText } from "../edit/patch.ts";
import { decode, joinLines, splitLines } from "../files/text.ts";
import type { Lines } from "../syntax/folds.ts";
import { outline } from "../syntax/outline.ts";
import type { PlainCall } from "./aliases.ts";
import { type Edited, editOf, reportEdits, unwrappedAt } from "./files/edited.ts";
import { listParts, mergeRanges, widened } from "./files/listing.ts";
import { artifactName, existsIn, noSuchFile, projectPath, readProjectText, readTextBytes } from "./files/open.ts";
import { applyAll, type Placed, placeEdit } from "./files/place.ts";
import { LinesNotSeen, whatBecameOf } from "./files/seen.ts";
import { briefly, defineTool, failure, pathsOf, refusalText, type ToolContext, type ToolResult } from "./tool.ts";
import { insideFence, unescaped, unwrapBoth } from "./wrappers/unwrap.ts";

const CONTEXT_LINES = 2;

export const patchFile = defineTool({
  name: "patch_file",
  description: `Edit files. Put all changes to all files in one edits, like this:
@@ a.py 12-14
lines that replace these (none deletes)
@@ 20
the same for one line, in that file
@@ b.py after 30
lines to insert

A place can also be a symbol or "end". Use line numbers as shown, even after other edits. Or replace the exact text old in path (all: every match).`,
  input: z.object({
    edits: z.optional(z.string()),
    path: z.optional(z.string()),
    old: z.optional(z.string()),
    new: z.optional(z.string()),
    all: z.optional(z.boolean()),
  }),
  effect: "edit",
  async run(input, context) {
    const script = scriptIn(input, context.root);
    if (script) return runScript(script, context);
    const { edits, path: named, old, new: text, all } = input;
    if (!named || text === undefined || (edits && !old))
      throw new UserError("Nothing changed. Give either edits, or path, old and new.");
    const artifact = artifactName(named);
    if (artifact !== undefined) return patchArtifact(artifact, asSent(old ?? ""), asSent(text), all, context);
    const { path, before } = openToEdit(named, context);
    const [from, to] = await unwrapped(path, decode(before), asSent(old ?? ""), asSent(text));
    const patched = replaceText(before, from, to, { all });
    if ("error" in patched) {
      const hash = context.checkpoints.put(before);
      const mentions = patched.lines?.map((line) => ({ path, hash, start: line, end: line }));
      return { ...failure("patch_file", `${path} is unchanged: ${patched.error}`), mentions };
    }
    let edited = await editOf(path, before, patched);
    const indented = edited.parses ? undefined : indentedLike(from, to, decode(before));
    if (indented) {
      const retried = await editOf(path, before, replaceText(before, from, indented, { all }));
      if (retried.parses) edited = retried;
    }
    // A small model fills in every argument. Of the two, only the old text can be checked against the file.
    const saysMore = edits && splitLines(edits).some((line) => !restates(line, `${old}\n${text}`));
    return reportEdits([edited], saysMore ? ["edits, which cannot stand beside old."] : []);
  },
});

/** A long report need not be typed again for one wrong line. */
function patchArtifact(
  name: string,
  old: string,
  text: string,
  all: boolean | undefined,
  context: ToolContext,
): ToolResult {
  const named = `artifact:${name}`;
  const before = readTextBytes(context.artifactFile(name), named);
  if (!before) throw new UserError(`${named} does not exist. Use write_file to create it.`);
  const patched = replaceText(before, old, text, { all });
  if ("error" in patched) return failure("patch_file", `${named} is unchanged: ${patched.error}`);
  context.saveArtifact(name, decode(patched.bytes));
  return { ok: true, text: `saved ${named}`, ...briefly("saved", named) };
}

/** The call's script, unless it replaces exact text instead. */
function scriptIn({ edits, path, old, new: text }: Record<string, unknown>, root: string): ScriptEdit[] | undefined {
  if (typeof edits !== "string" || !edits || (text !== undefined && (old || text))) return undefined;
  return parseEdits(edits, path?.toString(), (name) => /[./]/.test(name) && existsIn(root, name));
}

/** The files that a call of `patch_file` or `write_file` names to be changed. Throws if its script cannot be read. */
export function editedPaths(input: Record<string, unknown>, root: string): string[] {
  const script = scriptIn(input, root);
  return script ? [...new Set(pathsOf(script))] : typeof input.path === "string" ? [input.path] : [];
}

const restates = (line: string, said: string) =>
  line.startsWith("@@") || said.includes(line.replace(/^[-+]/, "").trim());

/** The old and the new text, without what was wrapped around them. */
async function unwrapped(path: string, file: string, old: string, text: string): Promise<[string, string]> {
  const [from, to] = unwrapBoth(file, old, text);
  const [match] = findMatches(file, from, from);
  if (file && !match) return [from, to];
  const { start = 0, end = 0 } = match ?? {};
  const spot = { path, above: file.slice(0, start), replaced: file.slice(start, end), below: file.slice(end) };
  return [from, await unwrappedAt(spot, to)];
}

/** The new text with its later lines indented as the old text is in the file, if the model sent that with no indentation. */
function indentedLike(old: string, text: string, file: string): string | undefined {
  const indent = indentOf(splitLines(file).find((line) => line.includes(old.split("\n", 1)[0] ?? "")) ?? "");
  return indent && !indentOf(old) ? text.replace(/\n(?=.)/g, `\n${indent}`) : undefined;
}

interface OpenFile {
  before: Uint8Array;
  placed: Placed[];
  /** The lines that the model must see before it sends the refused edits again. */
  toShow: Lines[];
}

function openToEdit(named: string, { root }: ToolContext): { path: string; before: Uint8Array } {
  if (artifactName(named) !== undefined) throw new UserError("To change an artifact, give path, old and new.");
  const path = projectPath(root, named, "write");
  const before = readProjectText(root, path);
  if (!before) throw noSuchFile(root, path, "Use write_file to create it.");
  return { path, before };
}

/** Makes every edit that can be made, so that the model need only send the others again. */
async function runScript(edits: ScriptEdit[], context: ToolContext): Promise<ToolResult> {
  const refusals: string[] = [];
  const files = new Map<string, OpenFile>();
  /** An edit whose header may really be a line of the edit above it. */
  let doubted: ScriptEdit | undefined;
  let isFileInDoubt = false;
  for (const [index, edit] of edits.entries()) {
    isFileInDoubt = edit === doubted || (isFileInDoubt && !edit.isNamed);
    let file: OpenFile | undefined;
    try {
      if (isFileInDoubt) throw new UserError("its file is in doubt. Name it.");
      const { path, before } = openToEdit(edit.path, context);
      const text = decode(before);
      file = files.getOrInsert(path, { before, placed: [], toShow: [] });
      const [next, afterNext] = edits.slice(index + 1, index + 3);
      if (next && (await mayBeText(next, afterNext, { ...edit, text }))) {
        doubted = next;
        throw new UserError(
          `"${next.header}" could be a line of it or a header. Use old and new, or a call for each edit.`,
        );
      }
      file.placed.push(await placeEdit({ ...edit, path }, text, file.placed, context.seen(path)));
    } catch (error) {
      refusals.push(`${headerOf(edit)}: ${refusalText(error)}`);
      if (error instanceof LinesNotSeen) file?.toShow.push(...error.ranges);
      // What was taken for a symbol may be a misspelt file, which the edits below it were meant for.
      isFileInDoubt ||= isBareSymbol(edit);
    }
  }

  const done: Edited[] = [];
  for (const [path, { before, placed }] of files) {
    try {
      const edited = await editOf(path, before, await applyAll(path, before, placed));
      if (placed.length > 0) context.refuseIfForbidden(edited);
      done.push({ ...edited, notes: [...placed.flatMap(({ notes = [] }) => notes), ...edited.notes] });
    } catch (error) {
      refusals.push(refusalText(error));
    }
  }
  const report = reportEdits(done, refusals);
  const listed = [...files].filter(([, { toShow }]) => toShow.length > 0);
  for (const [path, { before, toShow }] of listed) {
    // The lines are shown with the numbers that they have once the other edits are made.
    const after = decode(done.find((edited) => edited.path === path)?.after ?? before);
    const lines = splitLines(after);
    const ranges = toShow.map((old) => widened(whatBecameOf(decode(before), after, old), CONTEXT_LINES, lines.length));
    const { text, shown } = listParts(lines, mergeRanges(ranges), context.maxChars / listed.length);
    report.text += `\n# ${path}\n${text}`;
    report.shown = [...(report.shown ?? []), ...shown.map((range) => ({ path, ...range }))];
  }
  return report;
}

const isBareSymbol = ({ isNamed, range, place }: ScriptEdit) => !isNamed && !range && place !== "end";

/** Whether what was read as the header of `edit` may be a line of the edit above it, as `@@ index` is in Sinatra. */
async function mayBeText(edit: ScriptEdit, next: ScriptEdit | undefined, above: { path: string; text: string }) {
  const isElsewhere = edit.path !== above.path;
  if (!isElsewhere && !isBareSymbol(edit)) return false;
  if (splitLines(above.text).some(looksLikeHeader)) return true;
  if (isElsewhere || edit.inserts) return false;
  const [name = "", body] = [edit.place.split(/\W+/).findLast(Boolean), joinLines(edit.lines)];
  const definitions = await outline(edit.path, above.text);
  if (body.trim())
    return !(definitions.length > 0 && body.includes(name)) && (await outline(edit.path, body)).length === 0;
  // With nothing but another place below it, it is a misspelt file.
  return !definitions.some((one) => one.name === name) && (!next || next.isNamed || isBareSymbol(next));
}

interface ScriptEdit extends Edit {
  /** The line that began it, as written. */
  header: string;
  /** Whether its own header named the file. */
  isNamed: boolean;
}

/** Without its space, `@@` may begin a line of Ruby, unless that ends as only a header does. */
const IS_HEADER = /^@@( |$)|^@@(\S+[ :])?(after )?(\d+(-\d+)?|end) *$/;
const HEADER =
  /^@@ *(?:(?<path>.+?)[ :] *)??(?<after>after +)?(?<place>(?<first>\d+)(?: *[-–] *(?<last>\d+))?|[^\s:/@+-](?:[^\s:/]|::)*?)(?: *@@)? *$/;

const ESCAPED_HEADER = /^@@ [^\n\\]+\\n/;

const looksLikeHeader = (line: string): boolean => line.length < 1000 && IS_HEADER.test(line);

/** The start of a call, as JSON, whose `edits` is no script, nor a diff or SEARCH/REPLACE blocks. */
export const MALFORMED_OPENING = /["']edits["']: ?["'](?!\[|.{0,80}(@@|---|\*\*\*|<<<<|diff --git))(\\.|[^"\\]){90}/;

const malformed = (cause: string) =>
  new UserError(
    `Nothing changed: ${cause}. Start each edit with a line such as "@@ src/a.py 12-14" or "@@ src/a.py after 30", then give only the new lines.`,
  );

const placeless = (line: string) =>
  malformed(`"${line.slice(0, 80)}" names no place. If it is a line of the file, use old and new`);

/**
 * A header with no path means the file of the header before it, or at first `path`. One with only a path switches files.
 *
 *     parseEdits("@@ a.py 3-4\nx = 1\n@@ after end\nprint(x)", undefined, existsSync)
 */
function parseEdits(script: string, path: string | undefined, isFile: (name: string) => boolean): ScriptEdit[] {
  const edits: ScriptEdit[] = [];
  let [file, open] = [path, undefined as ScriptEdit | undefined];
  /** A header with only a path, until an edit follows it. */
  let pathHeader: string | undefined;
  const plain = insideFence(script) ?? (ESCAPED_HEADER.test(script) ? unescaped(script) : undefined) ?? script;
  for (const line of splitLines(plain)) {
    const isHeader = looksLikeHeader(line);
    if (!isHeader && (open || !line.trim())) open?.lines.push(line);
    else if (isHeader && isFile(line.slice(2).trim())) {
      if (pathHeader) throw placeless(pathHeader);
      [file, open, pathHeader] = [line.slice(2).trim(), undefined, line];
    } else {
      const header = isHeader && !/^@@ -\d/.test(line) ? HEADER.exec(line)?.groups : undefined;
      file = header?.path ?? file;
      if (!header?.place || !file) throw malformed(`"${line.slice(0, 80)}" names no file and place`);
      if (pathHeader && header.path !== undefined && header.path !== pathHeader.slice(2).trim())
        throw placeless(pathHeader);
      pathHeader = undefined;
      const { place, after, first, last = first } = header;
      const range = first ? { start: Number(first), end: Number(last) } : undefined;
      const inserts = Boolean(after) || place === "end";
      open = { header: line, path: file, isNamed: header.path !== undefined, place, range, inserts, lines: [] };
      edits.push(open);
    }
  }
  if (pathHeader) throw placeless(pathHeader);
  if (edits.length === 0) throw malformed("no edit was given");
  return edits;
}

export const headerOf = ({ path, place, inserts }: Edit): string => `@@ ${path} ${inserts ? "after " : ""}${place}`;

/** The call that makes these edits. */
export const patchCall = (edits: Edit[]): PlainCall => ({
  name: patchFile.name,
  input: { edits: edits.flatMap((edit) => [headerOf(edit), ...edit.lines]).join("\n") },
});

/** `patch_file`: a script of edits by line or symbol, or one replacement of exact text. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod/mini";
import { messageOf, UserError } from "../base/user-error.ts";
import { indentOf } from "../edit/indent.ts";
import { findMatches } from "../edit/match.ts";
import { asSent, replaceText } from "../edit/patch.ts";
import { decode, joinLines, splitLines } from "../files/text.ts";
import type { Lines } from "../syntax/folds.ts";
import { outline } from "../syntax/outline.ts";
import { type Edit, headerOf, looksLikeHeader, parseEdits } from "./files/edit-script.ts";
import { checked, type Edited, editOf, reportEdits } from "./files/edited.ts";
import type { Placed } from "./files/layout.ts";
import { listParts, mergeRanges, parseLines } from "./files/listing.ts";
import { missing } from "./files/names.ts";
import { artifactName, projectPath, readProjectText } from "./files/open.ts";
import { applyAll, place } from "./files/placed.ts";
import { NeedsALook, whatBecameOf } from "./files/seen.ts";
import { defineTool, failure, isRefusal, type ToolContext, type ToolResult } from "./tool.ts";
import { unwrapBoth } from "./wrappers/unwrap.ts";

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
  async run({ edits, path: named, old, new: text, all }, context) {
    const isFile = (name: string) => /[./]/.test(name) && existsSync(resolve(context.root, name));
    if (edits && (text === undefined || (!old && !text))) return runEdits(parseEdits(edits, named, isFile), context);
    if (!named || text === undefined || (edits && !old))
      throw new UserError("Nothing changed. Give either edits, or path, old and new.");
    const { path, before } = openToEdit(named, context);
    const [from, to] = await unwrapped(path, decode(before), asSent(old ?? ""), asSent(text));
    const patched = replaceText(before, from, to, { all });
    if ("error" in patched) {
      const hash = context.checkpoints.put(before);
      const mentions = patched.lines?.map((line) => ({ path, hash, start: line, end: line }));
      return { ...failure("patch_file", `${path} is unchanged: ${patched.error}`), mentions };
    }
    const asGiven = await editOf(path, before, patched);
    const edited = asGiven.parses ? asGiven : ((await indented(path, before, from, to, all)) ?? asGiven);
    // A small model fills in every argument. Of the two, only the old text can be checked against the file.
    const saysMore = edits && splitLines(edits).some((line) => !restates(line, `${old}\n${text}`));
    return reportEdits([edited], saysMore ? ["edits, which cannot stand beside old."] : []);
  },
});

const restates = (line: string, said: string) =>
  line.startsWith("@@") || said.includes(line.replace(/^[-+]/, "").trim());

/** The old and the new text, without what was wrapped around them. */
async function unwrapped(path: string, file: string, old: string, text: string): Promise<[string, string]> {
  const [from, to] = unwrapBoth(file, old, text);
  const [match] = findMatches(file, from, from);
  if (file && !match) return [from, to];
  const { start = 0, end = 0 } = match ?? {};
  const spot = { path, above: file.slice(0, start), replaced: file.slice(start, end), below: file.slice(end) };
  return [from, await checked(to, spot)];
}

/** New lines that come with no indentation get that of the line which they follow, if only then the file parses. */
async function indented(
  path: string,
  before: Uint8Array,
  old: string,
  text: string,
  all?: boolean,
): Promise<Edited | undefined> {
  const indent = indentOf(splitLines(decode(before)).find((line) => line.includes(old.split("\n", 1)[0] ?? "")) ?? "");
  if (!indent || indentOf(old)) return undefined;
  const edited = await editOf(path, before, replaceText(before, old, text.replace(/\n(?=.)/g, `\n${indent}`), { all }));
  return edited.parses ? edited : undefined;
}

interface OpenFile {
  before: Uint8Array;
  placed: (Placed & { notes: string[] })[];
  /** The lines that its refused edits must be shown. */
  looks: Lines[];
}

function openToEdit(named: string, { root }: ToolContext): { path: string; before: Uint8Array } {
  if (artifactName(named) !== undefined) throw new UserError("An artifact is written whole. Use write_file.");
  const path = projectPath(root, named, "write");
  const before = readProjectText(root, path);
  if (!before) throw missing(root, path, "Use write_file to create it.");
  return { path, before };
}

/** Each edit that can land does, since typing them all again would cost the most. */
async function runEdits(edits: Edit[], context: ToolContext): Promise<ToolResult> {
  const refusals: string[] = [];
  const refusalOf = async (lead: string, work: () => Promise<unknown>): Promise<unknown> => {
    try {
      await work();
      return undefined;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      refusals.push(lead + messageOf(error));
      return error;
    }
  };

  const files = new Map<string, OpenFile>();
  let [isAstray, doubted] = [false, undefined as Edit | undefined];
  for (const [index, edit] of edits.entries()) {
    isAstray = edit === doubted || (isAstray && !edit.isNamed);
    let file = undefined as OpenFile | undefined;
    const refusal = await refusalOf(`${headerOf(edit)}: `, async () => {
      if (isAstray) throw new UserError("its file is in doubt. Name it.");
      const { path, before } = openToEdit(edit.path, context);
      const text = decode(before);
      file = files.getOrInsert(path, { before, placed: [], looks: [] });
      const [next, afterNext] = edits.slice(index + 1, index + 3);
      if (next && (await mayBeText(next, afterNext, { ...edit, text }))) {
        doubted = next;
        throw new UserError(
          `"${next.header}" could be a line of it or a header. Use old and new, or a call for each edit.`,
        );
      }
      file.placed.push(await place({ ...edit, path }, text, file.placed, context.seen(path)));
    });
    if (refusal instanceof NeedsALook) file?.looks.push(...refusal.ranges);
    // What was taken for a symbol may be a misspelt file, which the edits below it were meant for.
    isAstray ||= Boolean(refusal) && isBareSymbol(edit);
  }

  const done: Edited[] = [];
  for (const [path, { before, placed }] of files) {
    await refusalOf("", async () => {
      const edited = await editOf(path, before, await applyAll(path, before, placed));
      if (placed.length > 0) context.refuseUnfit(edited);
      done.push({ ...edited, notes: [...placed.flatMap(({ notes }) => notes), ...edited.notes] });
    });
  }
  const report = reportEdits(done, refusals);
  const looked = [...files].filter(([, { looks }]) => looks.length > 0);
  for (const [path, file] of looked) {
    const after = done.find((edited) => edited.path === path)?.after ?? file.before;
    const { text, shown } = listLooks(file, decode(after), context.maxChars / looked.length);
    report.text += `\n# ${path}\n${text}`;
    report.shown = [...(report.shown ?? []), ...shown.map((range) => ({ path, ...range }))];
  }
  return report;
}

const isBareSymbol = ({ isNamed, place }: Edit) => !isNamed && !parseLines(place) && place !== "end";

/** Whether what was read as the header of `edit` may be a line of the edit above it, as `@@ index` is in Sinatra. */
async function mayBeText(edit: Edit, next: Edit | undefined, above: { path: string; text: string }): Promise<boolean> {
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

/** The lines that refused edits need, with the numbers that they have once the other edits have landed. */
function listLooks({ before, looks }: OpenFile, after: string, maxChars: number) {
  const lines = splitLines(after);
  const ranges = looks
    .map((look) => whatBecameOf(decode(before), after, look))
    .map(({ start, end }) => ({
      start: Math.max(1, start - CONTEXT_LINES),
      end: Math.min(lines.length, end + CONTEXT_LINES),
    }));
  return listParts(lines, mergeRanges(ranges), maxChars);
}

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod/mini";
import { UserError } from "../config/user-error.ts";
import { indentOf } from "../workspace/patch/indent.ts";
import { findMatches } from "../workspace/patch/match.ts";
import { asSent, replaceText } from "../workspace/patch/patch.ts";
import { decode, splitLines } from "../workspace/text.ts";
import { parseEdits } from "./files/edit-script.ts";
import { checked, type Edited, editOf, reportEdits } from "./files/edited.ts";
import { openToEdit, runEdits } from "./files/run-edits.ts";
import { defineTool, failure } from "./tool.ts";
import { unwrapBoth } from "./wrappers/unwrap.ts";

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

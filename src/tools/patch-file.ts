import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod/mini";
import { messageOf, UserError } from "../config/user-error.ts";
import { indentOf } from "../workspace/patch/indent.ts";
import { replaceText } from "../workspace/patch/patch.ts";
import { decode, splitLines } from "../workspace/text.ts";
import { type Edit, headerOf, parseEdits } from "./files/edit-script.ts";
import { type Edited, editOf, reportEdits } from "./files/edited.ts";
import { parseLines } from "./files/listing.ts";
import { artifactName, missing, projectPath, readProjectText } from "./files/open.ts";
import { applyAll, type Placed, place } from "./files/placed.ts";
import { defineTool, isRefusal, type ToolContext } from "./tool.ts";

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
    const { path, before } = open(named, context);
    const edited = await replace(path, before, old ?? "", text, all);
    // A small model fills in every argument. Of the two, only the old text can be checked against the file.
    const saysMore = edits && splitLines(edits).some((line) => !restates(line, `${old}\n${text}`));
    return reportEdits([edited], saysMore ? ["edits, which cannot stand beside old."] : []);
  },
});

const restates = (line: string, said: string) =>
  line.startsWith("@@") || said.includes(line.replace(/^[-+]/, "").trim());

/** New lines that come with no indentation get that of the line which they follow, if only then the file parses. */
async function replace(path: string, before: Uint8Array, old: string, text: string, all?: boolean): Promise<Edited> {
  const attempt = (replacement: string) => editOf(path, before, replaceText(before, old, replacement, { all }));
  const asSent = await attempt(text);
  const indent = indentOf(splitLines(decode(before)).find((line) => line.includes(old.split("\n", 1)[0] ?? "")) ?? "");
  if (asSent.parses || !indent || indentOf(old)) return asSent;
  const indented = await attempt(text.replace(/\n(?=.)/g, `\n${indent}`));
  return indented.parses ? indented : asSent;
}

function open(named: string, { root }: ToolContext): { path: string; before: Uint8Array } {
  if (artifactName(named) !== undefined) throw new UserError("An artifact is written whole. Use write_file.");
  const path = projectPath(root, named, "write");
  const before = readProjectText(root, path);
  if (!before) throw missing(root, path, "Use write_file to create it.");
  return { path, before };
}

/** Each edit that can land does, since typing them all again would cost the most. */
async function runEdits(edits: Edit[], context: ToolContext) {
  const refusals: string[] = [];
  const succeeds = async (lead: string, work: () => Promise<unknown>): Promise<boolean> => {
    try {
      await work();
      return true;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      refusals.push(lead + messageOf(error));
      return false;
    }
  };

  const files = new Map<string, { before: Uint8Array; placed: Placed[] }>();
  let isAstray = false;
  for (const edit of edits) {
    isAstray &&= !edit.isNamed;
    const isPlaced = await succeeds(`${headerOf(edit)}: `, async () => {
      if (isAstray) throw new UserError("its file is in doubt. Name it.");
      const { path, before } = open(edit.path, context);
      const { placed } = files.getOrInsert(path, { before, placed: [] });
      placed.push(await place({ ...edit, path }, decode(before), placed, context));
    });
    // What was taken for a symbol may be a misspelt file, which the edits below it were meant for.
    isAstray ||= !isPlaced && !edit.isNamed && !parseLines(edit.place) && edit.place !== "end";
  }

  const done: Edited[] = [];
  for (const [path, { before, placed }] of files) {
    await succeeds("", async () => {
      const edited = await editOf(path, before, applyAll(before, placed));
      if (placed.length > 0) context.refuseUnfit(edited);
      done.push(edited);
    });
  }
  return reportEdits(done, refusals);
}

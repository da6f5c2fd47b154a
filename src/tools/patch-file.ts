import * as z from "zod/mini";
import { UserError } from "../config/user-error.ts";
import { languageOf } from "../syntax/languages.ts";
import { insertAfterLine, type Patched, replaceLines, replaceText } from "../workspace/patch/patch.ts";
import { decode, splitLines } from "../workspace/text.ts";
import { type Edit, headerOf, parseEdits } from "./files/edit-script.ts";
import { type Edited, editOf, reportEdits } from "./files/edited.ts";
import { artifactName, projectPath, readProjectText } from "./files/open.ts";
import { locate } from "./files/places.ts";
import { defineTool, type ToolContext } from "./tool.ts";

export const patchFile = defineTool({
  name: "patch_file",
  description: `Edit files. Put all changes to all files in one edits, like this:
@@ src/a.py 12-14
lines that replace these (none deletes)
@@ 20
the same for one line, in that file
@@ src/b.py after 30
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
    if (edits && !old && !text) return runEdits(parseEdits(edits, named), context);
    if (edits || !named || text === undefined)
      throw new UserError("Nothing changed. Give either edits, or path, old and new.");
    const { path, before } = open(named, context);
    return reportEdits([await editOf(path, before, replaceText(before, old ?? "", text, { all }))]);
  },
});

function open(named: string, { root }: ToolContext): { path: string; before: Uint8Array } {
  if (artifactName(named) !== undefined) throw new UserError("An artifact is written whole. Use write_file.");
  const path = projectPath(root, named, "write");
  const before = readProjectText(root, path);
  if (!before) throw new UserError(`${path} does not exist. Use write_file to create it.`);
  return { path, before };
}

/** Each edit that can land does, since typing them all again would cost the most. */
async function runEdits(edits: Edit[], context: ToolContext) {
  const refusals = new Set<string>();
  const attempt = async <T>(work: () => Promise<T> | T, lead = ""): Promise<T[]> => {
    try {
      return [await work()];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      refusals.add(lead + error.message);
      return [];
    }
  };
  const files = new Map<string, { before: Uint8Array; placed: Placed[] }>();
  for (const edit of edits) {
    await attempt(
      async () => {
        const { path, before } = open(edit.path, context);
        const { placed } = files.getOrInsert(path, { before, placed: [] });
        placed.push(await place({ ...edit, path }, decode(before), placed, context));
      },
      `${headerOf(edit)}: `,
    );
  }
  const done: Edited[] = [];
  for (const [path, { before, placed }] of files) {
    if (placed.length === 0) continue;
    const edited = await attempt(async () => {
      const one = await editOf(path, before, applyAll(before, placed));
      context.refuseUnfit(one);
      return one;
    });
    done.push(...edited);
  }
  return reportEdits(done, [...refusals]);
}

/** An insertion is the empty range before line `start`. */
interface Placed {
  start: number;
  end: number;
  text: string;
}

async function place(edit: Edit, text: string, others: Placed[], context: ToolContext): Promise<Placed> {
  const { path, lines, inserts } = edit;
  const isDiff = lines.some((line) => /^[-+]/.test(line)) && lines.every((line) => /^([-+ ]|$)/.test(line));
  if (isDiff && languageOf(path))
    throw new UserError("this is a diff. Give only the new lines, with no + or - before them.");
  if (inserts && lines.length === 0) throw new UserError("no lines follow it.");
  const { start, end, isSymbol } = await locate(edit, text, context);
  const gap = inserts && isSymbol && lines[0] ? gapBelow(text, end) : "";
  const placed = { start: inserts ? end + 1 : start, end, text: gap + lines.map((line) => `${line}\n`).join("") };
  if (!inserts && start > end) throw new UserError("the first line comes after the last.");
  if (others.some((other) => other.start <= placed.end && placed.start <= other.end))
    throw new UserError("it overlaps an earlier edit.");
  return placed;
}

/** From the bottom up, so that each leaves the places of the rest as they are. */
function applyAll(before: Uint8Array, placed: Placed[]): Patched {
  let bytes = before;
  for (const { start, end, text } of placed.toSorted((a, b) => a.start - b.start || a.end - b.end).reverse()) {
    const patched = start > end ? insertAfterLine(bytes, end, text) : replaceLines(bytes, start, end, text);
    if ("error" in patched) return patched;
    bytes = patched.bytes;
  }
  return { bytes, count: 1 };
}

/** The blank lines that this file keeps after the definition that ends at line `end`. */
function gapBelow(text: string, end: number): string {
  const blanks = splitLines(text)
    .slice(end)
    .findIndex((line) => line.trim() !== "");
  return "\n".repeat(Math.min(2, Math.max(1, blanks)));
}

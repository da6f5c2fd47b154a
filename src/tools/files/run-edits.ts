/** Carries out the edits of one `patch_file` call. */
import { messageOf, UserError } from "../../config/user-error.ts";
import type { Lines } from "../../syntax/folds.ts";
import { outline } from "../../syntax/outline.ts";
import { decode, joinLines, splitLines } from "../../workspace/text.ts";
import { isRefusal, type ToolContext, type ToolResult } from "../tool.ts";
import { type Edit, headerOf, looksLikeHeader } from "./edit-script.ts";
import { type Edited, editOf, reportEdits } from "./edited.ts";
import type { Placed } from "./layout.ts";
import { listParts, parseLines } from "./listing.ts";
import { missing } from "./names.ts";
import { artifactName, projectPath, readProjectText } from "./open.ts";
import { applyAll, place } from "./placed.ts";
import { NeedsALook, whatBecameOf } from "./seen.ts";

const CONTEXT_LINES = 2;

interface OpenFile {
  before: Uint8Array;
  placed: (Placed & { notes: string[] })[];
  /** The lines that its refused edits must be shown. */
  looks: Lines[];
}

export function openToEdit(named: string, { root }: ToolContext): { path: string; before: Uint8Array } {
  if (artifactName(named) !== undefined) throw new UserError("An artifact is written whole. Use write_file.");
  const path = projectPath(root, named, "write");
  const before = readProjectText(root, path);
  if (!before) throw missing(root, path, "Use write_file to create it.");
  return { path, before };
}

/** Each edit that can land does, since typing them all again would cost the most. */
export async function runEdits(edits: Edit[], context: ToolContext): Promise<ToolResult> {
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
  const ranges: Lines[] = [];
  for (const look of looks.map((one) => whatBecameOf(decode(before), after, one)).sort((a, b) => a.start - b.start)) {
    const [start, end] = [Math.max(1, look.start - CONTEXT_LINES), Math.min(lines.length, look.end + CONTEXT_LINES)];
    const last = ranges.at(-1);
    if (last && start <= last.end + 1) last.end = Math.max(last.end, end);
    else ranges.push({ start, end });
  }
  return listParts(lines, ranges, maxChars);
}

import * as z from "zod/mini";
import { UserError } from "../config/user-error.ts";
import { followLines } from "../workspace/diff.ts";
import { insertAfterLine, replaceLines, replaceText } from "../workspace/patch/patch.ts";
import { decode, splitLines } from "../workspace/text.ts";
import { artifactName, edited, findSymbol, projectPath, readProjectText } from "./files.ts";
import { defineTool, type ToolContext } from "./tool.ts";

export const patchFile = defineTool({
  name: "patch_file",
  description:
    'Put new text in a file. Say where with one of: at (replaces whole lines "12-14" or a symbol), after (inserts after a line number, a symbol or "end"), old (replaces exact text; all: every match). Use line numbers as they were shown, even after your other edits.',
  input: z.object({
    path: z.string(),
    at: z.optional(z.string()),
    after: z.optional(z.string()),
    old: z.optional(z.string()),
    new: z.string(),
    all: z.optional(z.boolean()),
  }),
  effect: "edit",
  async run({ path: named, at, after, old, new: text, all }, context) {
    if (artifactName(named) !== undefined) throw new UserError("An artifact is written whole. Use write_file.");
    const path = projectPath(context.root, named, "write");
    const before = readProjectText(context.root, path);
    if (!before) throw new UserError(`${path} does not exist. Use write_file to create it.`);
    if (after && (old || at)) throw new UserError(`${path} is unchanged: give only one of at, after and old.`);
    const place = after || at;
    if (old || !place) return edited(path, before, replaceText(before, old ?? "", text, { all }));

    const { start, end, symbol } = await locate(path, decode(before), place, !after, context);
    if (!after) return edited(path, before, replaceLines(before, start, end, text));
    const gap = symbol && !text.startsWith("\n") ? gapBelow(decode(before), end) : "";
    return edited(path, before, insertAfterLine(before, end, gap + text));
  },
});

/** Where a symbol, or lines by the numbers that the model was shown, are in the file now. */
async function locate(path: string, text: string, place: string, replacing: boolean, context: ToolContext) {
  const last = splitLines(text).length;
  if (!replacing && place === "end") return { start: last, end: last, symbol: false };
  const numbers = place.match(/^\s*(\d+)(?:\s*[-–:,]\s*(\d+))?\s*$/);
  if (numbers) {
    const end = Number(numbers[2] ?? numbers[1]);
    const start = replacing ? Number(numbers[1]) : end;
    return { ...(end === 0 ? { start, end } : asShown(path, text, { start, end, replacing }, context)), symbol: false };
  }
  const [found, ...others] = await findSymbol(path, text, place);
  if (!found || others.length > 0) {
    const places = [found, ...others].map((one) => `${one?.qualified} (${one?.start}-${one?.end})`);
    throw new UserError(`${path} is unchanged: "${place}" could be ${places.join(" or ")}. Name one, or its lines.`);
  }
  if (replacing && isStale(path, text, found, context))
    throw new UserError(`${path} is unchanged: ${place} changed after you saw that. Read there again, or use old.`);
  return { start: found.start, end: found.end, symbol: true };
}

/** Whether someone else has changed these lines since the model was shown the file. */
function isStale(path: string, text: string, { start, end }: { start: number; end: number }, context: ToolContext) {
  const known = context.known(path).reverse();
  const lines = splitLines(text)
    .slice(start - 1, end)
    .join("\n");
  const holdsThem = (hash: string) =>
    splitLines(decode(context.checkpoints.get(hash)))
      .join("\n")
      .includes(lines);
  return known.length > 0 && !known.some(holdsThem);
}

function asShown(
  path: string,
  text: string,
  { start, end, replacing }: { start: number; end: number; replacing: boolean },
  context: ToolContext,
) {
  const seen = context.views(path);
  const shows = (hash: string, line: number) => seen.some((v) => v.hash === hash && v.start <= line && line <= v.end);
  const original = context.original(path);
  // The numbers may also come from a command such as `grep -n`, or for an insertion, which destroys nothing, an outline.
  const isOfOriginal = (hash: string) => {
    const lines = splitLines(decode(context.checkpoints.get(hash)));
    const wasPrinted = (line: number) => {
      const numbered = new RegExp(`(^|\\D)${line}[:|\\t-]${RegExp.escape(lines[line - 1] ?? "\0")}\\r?$`, "m");
      return context.printed().some((output) => numbered.test(output));
    };
    return replacing ? wasPrinted(start) && wasPrinted(end) : seen.every((view) => view.hash === hash);
  };
  const viewed = seen.findLast(({ hash }) => shows(hash, start) && shows(hash, end))?.hash;
  const hash = viewed ?? (original && isOfOriginal(original) ? original : undefined);
  const lines = start === end ? `line ${start}` : `lines ${start}-${end}`;
  if (!hash) throw new UserError(`${path} is unchanged: you were not shown ${lines}. Read there first, or use old.`);
  const now = followLines(decode(context.checkpoints.get(hash)), text, start, end);
  if (now) return now;
  throw new UserError(`${path} is unchanged: ${lines} changed after you saw that. Read there again, or use old.`);
}

/** The blank lines that this file keeps after the definition that ends at line `end`. */
function gapBelow(text: string, end: number): string {
  const blanks = splitLines(text)
    .slice(end)
    .findIndex((line) => line.trim() !== "");
  return "\n".repeat(Math.min(2, Math.max(1, blanks)));
}

/** Where an edit's place is in a file now: a symbol, or lines by the numbers that the model was shown. */
import { UserError } from "../../config/user-error.ts";
import type { Lines } from "../../syntax/folds.ts";
import { outline } from "../../syntax/outline.ts";
import { isNumbered } from "../../task/state.ts";
import { followLines } from "../../workspace/diff.ts";
import { decode, splitLines } from "../../workspace/text.ts";
import type { ToolContext } from "../tool.ts";
import type { Edit } from "./edit-script.ts";
import { parseLines, spellLines } from "./listing.ts";
import { findSymbol } from "./open.ts";

const spell = (lines: Lines) => `${lines.start === lines.end ? "line" : "lines"} ${spellLines(lines)}`;
const changed = (what: string) => new UserError(`${what} changed after you saw that. Read there again, or use old.`);

/** The lines to replace; for an insertion, `end` is the line that it follows. */
export async function locate(edit: Edit, text: string, context: ToolContext): Promise<Lines & { isSymbol?: true }> {
  if (edit.place === "end") return { start: 0, end: splitLines(text).length };
  const numbered = parseLines(edit.place);
  if (!numbered) return { ...(await bySymbol(edit, text, context)), isSymbol: true };
  const lines = edit.inserts ? { start: numbered.end, end: numbered.end } : numbered;
  if (lines.end === 0) return lines;
  const hash = versionNumbered(edit, lines, context);
  if (!hash) throw new UserError(`you were not shown ${spell(lines)}. Read there first, or use old.`);
  refuseIfHidden(edit, hash, lines, context);
  const now = followLines(decode(context.checkpoints.get(hash)), text, lines.start, lines.end);
  if (!now) throw changed(spell(lines));
  return now;
}

async function bySymbol(edit: Edit, text: string, context: ToolContext): Promise<Lines> {
  const { path, place } = edit;
  const definitions = await outline(path, text);
  const all = findSymbol(path, definitions, place);
  const [found] = all;
  if (!found || all.length > 1) {
    const places = all.map(({ qualified, start, end }) => `${qualified} (${start}-${end})`);
    throw new UserError(`"${place}" could be ${places.join(" or ")}. Name one, or its lines.`);
  }
  if (edit.inserts) return found;
  const neighbour = definitions.find(
    (other) =>
      other !== found &&
      other.depth <= found.depth &&
      [other.start, other.end].some((line) => line >= found.start && line <= found.end) &&
      (other.depth === found.depth || other.start === other.end),
  );
  if (neighbour) throw new UserError(`${place} shares a line with ${neighbour.name}. Use old.`);
  const code = splitLines(text)
    .slice(found.start - 1, found.end)
    .join("\n");
  const known = context.known(path);
  const holdsIt = (hash: string) =>
    splitLines(decode(context.checkpoints.get(hash)))
      .join("\n")
      .includes(code);
  if (known.length > 0 && !known.findLast(holdsIt)) throw changed(place);
  for (const hash of new Set(
    context
      .views(path)
      .filter(isNumbered)
      .map(({ hash }) => hash)
      .reverse(),
  )) {
    const shown = (await outline(path, decode(context.checkpoints.get(hash)))).find(
      ({ qualified }) => qualified === found.qualified,
    );
    if (shown && refuseIfHidden(edit, hash, shown, context)) break;
  }
  return found;
}

/** The version of the file that the model's numbers are of. */
function versionNumbered({ path, inserts }: Edit, { start, end }: Lines, context: ToolContext): string | undefined {
  const seen = context.views(path).filter(isNumbered);
  const shows = (hash: string, line: number) => seen.some((v) => v.hash === hash && v.start <= line && line <= v.end);
  const viewed = seen.findLast(({ hash }) => shows(hash, start) && shows(hash, end))?.hash;
  if (viewed) return viewed;
  // The numbers may also come from a command such as `grep -n`, or for an insertion, which destroys nothing, an outline.
  const original = context.original(path);
  if (inserts && original && seen.every(({ hash }) => hash === original)) return original;
  const wasPrinted = (hash: string) => {
    const lines = splitLines(decode(context.checkpoints.get(hash)));
    return [start, end].every((line) => {
      const numbered = new RegExp(`(^|\\D)${line}[:|\\t-]${RegExp.escape(lines[line - 1] ?? "\0")}\\r?$`, "m");
      return context.printed().some((output) => numbered.test(output));
    });
  };
  return [original, context.checkpoints.stateOf(path)?.hash].find((hash) => hash && wasPrinted(hash));
}

/**
 * Code that is written anew from a listing would silently lose what the listing had left out of its middle.
 * Returns whether this version was shown with both ends of the lines.
 */
function refuseIfHidden(edit: Edit, hash: string, { start, end }: Lines, { views }: ToolContext): boolean {
  const seen = views(edit.path).filter((view) => view.hash === hash);
  const isShown = (line: number) => seen.some((view) => view.start <= line && line <= view.end);
  if (!isShown(start) || !isShown(end)) return false;
  const gap = seen.find((view) => start <= view.end && view.end < end && !isShown(view.end + 1));
  if (!gap || edit.lines.length === 0) return true;
  const next = Math.min(...seen.map((view) => view.start).filter((line) => line > gap.end));
  throw new UserError(
    `you were not shown ${spell({ start: gap.end + 1, end: next - 1 })}. Edit around that, or read it.`,
  );
}

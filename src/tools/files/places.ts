/** Where an edit's place is in a file now: a symbol, or lines by the numbers that the model was shown. */
import { UserError } from "../../config/user-error.ts";
import type { Lines } from "../../syntax/folds.ts";
import { outline } from "../../syntax/outline.ts";
import { isNumbered } from "../../task/state.ts";
import { followLines } from "../../workspace/diff.ts";
import { decode, joinLines, splitLines } from "../../workspace/text.ts";
import type { ToolContext } from "../tool.ts";
import type { Edit } from "./edit-script.ts";
import { IMPORTS, importsEnd } from "./imports.ts";
import { parseLines } from "./listing.ts";
import { findSymbol } from "./open.ts";
import { agreedPlace, NeedsALook, readingOf, spell } from "./readings.ts";

const changed = (what: string) => new UserError(`${what} changed after you saw that. Read there again, or use old.`);

/** The lines to replace; for an insertion, `end` is the line that it follows. */
export async function locate(edit: Edit, text: string, context: ToolContext): Promise<Lines & { isSymbol?: true }> {
  if (edit.place === "end") return { start: 0, end: splitLines(text).length };
  if (edit.place === IMPORTS) return { start: 0, end: importsEnd(splitLines(text), await outline(edit.path, text)) };
  const numbered = parseLines(edit.place);
  if (!numbered) return { ...(await bySymbol(edit, text, context)), isSymbol: true };
  const lines = edit.inserts ? { start: numbered.end, end: numbered.end } : numbered;
  if (lines.end === 0 || lines.start > lines.end) return lines;
  return byNumber(edit, lines, text, context);
}

async function bySymbol(edit: Edit, text: string, context: ToolContext): Promise<Lines> {
  const { path, place } = edit;
  const definitions = await outline(path, text);
  const all = findSymbol(path, definitions, place);
  const [found] = all;
  if (!found || all.length > 1) {
    const names = [...new Set(all.map(({ qualified }) => qualified))];
    if (names.length === all.length) throw new UserError(`"${place}" could be ${names.join(" or ")}. Name one.`);
    throw new NeedsALook(`"${place}" is defined ${all.length} times. Name its lines.`, all);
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

function byNumber(edit: Edit, lines: Lines, text: string, context: ToolContext): Lines {
  const { path, inserts } = edit;
  const load = (hash: string) => context.checkpoints.get(hash);
  const { hashes, isSeen } = readingOf(path, lines, context.showings(path), load);
  // An insertion destroys nothing, so it may also go by the first prompt's outline, while nothing has moved the lines.
  const original = inserts && hashes.length === 0 ? context.original(path) : undefined;
  if (original && context.views(path).every((view) => !isNumbered(view) || view.hash === original))
    hashes.push(original);
  if (inserts ? hashes.length === 0 : !isSeen)
    throw new UserError(`you were not shown ${spell(lines)}. Read there first, or use old.`);
  const versions = hashes.map((hash) => decode(load(hash)));
  const now = agreedPlace(versions, text, lines);
  if (!now) throw changed(spell(lines));
  hashes.some((hash) => refuseIfHidden(edit, hash, lines, context));
  return now;
}

/** Whether the prompt that the model answered holds an attribute, in a listing or in what a command printed. */
export function wasShown(path: string, lines: string[], { start, end }: Lines, context: ToolContext): boolean {
  const withNextLine = lines.slice(start - 1, end + 1).join("\n");
  if (context.showings(path).some((one) => one.kind === "output" && one.text.includes(withNextLine))) return true;
  const held = context.inPrompt(path);
  const views = context.views(path).filter((view) => held.some((one) => Bun.deepEquals(one, view)));
  return [...Map.groupBy(views, ({ hash }) => hash)].some(([hash, parts]) => {
    const then = followLines(joinLines(lines), decode(context.checkpoints.get(hash)), start, end);
    return then && parts.some((part) => part.start <= then.start && then.end <= part.end);
  });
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

/** Turns edits that were written as text into calls, where their file and place are certain. */

import { isTestPath } from "../../checks/test-runs/path.ts";
import { findMatches } from "../../edit/match.ts";
import { joinLines, splitLines } from "../../files/text.ts";
import { languageOf } from "../../syntax/languages.ts";
import type { PlainCall } from "../aliases.ts";
import { headerOf, type PlainEdit } from "../files/edit-script.ts";
import type { Text } from "../files/listing.ts";
import { holdsRows, isListing, stripNumbers } from "../wrappers/unwrap.ts";
import { placeBlock, withWhatWasLeftOut } from "./code-block.ts";
import type { WrittenEdit } from "./parse.ts";

export interface Candidates {
  /** The files that the model has been shown, as they are now. */
  shown: Text[];
  /** Any file of the project; undefined if there is none to edit at that path. */
  open(path: string): Text | undefined;
  /** Files that the task names and that do not exist yet. */
  missing: string[];
  /** What the task says. */
  wanted: string;
}

export interface Understood {
  calls: PlainCall[];
  /** Whether something that looks like an edit became no call. */
  isIncomplete: boolean;
  /** The definitions that were retyped, changed or not. */
  retyped: { path: string; symbol: string }[];
}

const UNKNOWN_TYPE = "application/octet-stream";
const OUTPUT_OR_COMMAND = /^(sh|bash|shell|zsh|console|text|output|plaintext)$/;

export async function callsFor(edits: WrittenEdit[], candidates: Candidates): Promise<Understood> {
  const found: Understood = { calls: [], isIncomplete: false, retyped: [] };
  // A reply often gives a function twice, and means the later one.
  const script = new Map<string, PlainEdit>();
  for (const edit of edits) {
    if (edit.kind === "unclear") found.isIncomplete = true;
    else if (edit.kind === "replacement") {
      if (!isMade(edit, candidates)) add(found, replacementCall(edit, candidates));
    } else if (!edit.code.trim()) continue;
    else if (edit.path || !OUTPUT_OR_COMMAND.test(edit.language ?? "")) {
      for (const one of await placeCode(edit, candidates, found))
        script.set(`${headerOf(one)} ${one.inserts ? one.lines[0] : ""}`, one);
    }
  }
  const text = [...script.values()].flatMap((edit) => [headerOf(edit), ...edit.lines]).join("\n");
  if (text) found.calls.unshift({ name: "patch_file", input: { edits: text } });
  return found;
}

function add(found: Understood, call: PlainCall | undefined): void {
  if (call) found.calls.push(call);
  else found.isIncomplete = true;
}

/** The file that a path means: itself, or the only shown one that ends so, in any case. */
function fileNamed(path: string, { open, shown }: Candidates): Text | undefined {
  const namesakes = shown.filter((file) => `/${file.path.toLowerCase()}`.endsWith(`/${path.toLowerCase()}`));
  return open(path) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}

/** A model that sums up its work may quote the change that it has made. */
function isMade(edit: WrittenEdit & { kind: "replacement" }, candidates: Candidates): boolean {
  const files = edit.path === undefined ? candidates.shown : [fileNamed(edit.path, candidates) ?? []].flat();
  const isHeld = (text: string) => text.trim() && files.some((file) => findMatches(file.text, text, "").length > 0);
  return Boolean(isHeld(edit.new) && (!isHeld(edit.old) || edit.new.includes(edit.old)));
}

function replacementCall(edit: WrittenEdit & { kind: "replacement" }, candidates: Candidates): PlainCall | undefined {
  const named = edit.path === undefined ? undefined : fileNamed(edit.path, candidates);
  if (!edit.old.trim())
    return edit.path && !named ? { name: "write_file", input: { path: edit.path, content: edit.new } } : undefined;
  const holders = candidates.shown.filter(({ text }) => findMatches(text, edit.old, edit.new).length > 0);
  const path = named?.path ?? edit.path ?? (holders.length === 1 ? holders[0]?.path : undefined);
  return path ? { name: "patch_file", input: { path, old: edit.old, new: edit.new } } : undefined;
}

/** Adds the call for a block that is a whole file. For one that holds definitions, returns their edits. */
async function placeCode(
  { path: label, code: given }: WrittenEdit & { kind: "code" },
  candidates: Candidates,
  found: Understood,
): Promise<PlainEdit[]> {
  const named = label === undefined ? undefined : fileNamed(label, candidates);
  // A heading such as `Cart.total` looks like a path, and is none.
  const path =
    label && (named || label.includes("/") || Bun.file(label).type !== UNKNOWN_TYPE || languageOf(label))
      ? label
      : undefined;
  const write = (path: string, content: string) => {
    add(found, { name: "write_file", input: { path, content } });
    return [];
  };
  if (path && !named) return write(path, given);
  const isRows = named && holdsRows({ path: named.path, above: "", replaced: named.text, below: "" });
  const code = isListing(given) && !isRows ? stripNumbers(given) : given;
  // A test is changed only by a block that names it: a model often retypes the failing test to explain it.
  const files = named ? [named] : candidates.shown.filter((file) => !isTestPath(file.path));
  const isQuotation = [...candidates.shown, ...files].some(
    ({ text }) => findMatches(text, code.trimEnd(), "").length > 0,
  );
  const placements = await Promise.all(
    files
      .filter((file) => languageOf(file.path))
      .map(async (file) => ({ file, ...(await placeBlock(file, code, candidates.wanted)) })),
  );
  const byName = placements.filter(({ retyped }) => retyped.length > 0);
  const [only, other] = byName.length > 0 ? byName : placements.filter(({ edits }) => edits.length > 0);
  const [missing, otherMissing] = candidates.missing;
  if (!named && !isQuotation && byName.length === 0 && missing && !otherMissing) return write(missing, code);

  const symbols = byName.flatMap(({ retyped }) => retyped);
  if (other && byName.length > 0 && new Set(symbols).size === symbols.length) {
    // The block has functions of several files, and each has one home.
    found.retyped.push(
      ...byName.flatMap(({ file, retyped }) => retyped.map((symbol) => ({ path: file.path, symbol }))),
    );
    const own = await Promise.all(byName.map(({ file }) => placeBlock(file, code, "", symbols)));
    return own.flatMap(({ edits }) => edits);
  }
  if (only && !other) {
    const { file, retyped, hasAll, leftOver, edits } = only;
    found.retyped.push(...retyped.map((symbol) => ({ path: file.path, symbol })));
    if (named && hasAll && leftOver.length > 0)
      return write(
        file.path,
        joinLines(await withWhatWasLeftOut(file, { start: 1, end: file.lines.length }, splitLines(code))),
      );
    found.isIncomplete ||= leftOver.length > 0;
    return edits;
  }
  if (named && !isQuotation && isNewVersionOf(named, code)) return write(named.path, code);
  found.isIncomplete ||= !isQuotation && (files.length > 0 || path !== undefined);
  return [];
}

/** Whether a block is all of a file rather than a part: it is no shorter, or it begins and ends as the file does. */
function isNewVersionOf({ lines }: Text, code: string): boolean {
  const [old, fresh] = [lines, splitLines(code)].map((all) => all.filter((line) => line.trim()));
  if (!old || !fresh) return false;
  const kept = new Set(old).intersection(new Set(fresh)).size;
  const hasSameEnds = old[0] === fresh[0] && old.at(-1) === fresh.at(-1);
  return (hasSameEnds || fresh.length >= old.length) && kept >= Math.floor(new Set(old).size / 2);
}

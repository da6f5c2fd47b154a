/**
 * Turns edits that were written as text into calls, where their file and place are certain. For a block of code, that
 * means working out which definitions it replaces and which it adds.
 */

import { isTestPath } from "../../checks/test-runs/path.ts";
import { indentOf } from "../../edit/indent.ts";
import { findMatches } from "../../edit/match.ts";
import type { Edit } from "../../edit/patch.ts";
import { hunksOf } from "../../files/diff.ts";
import { joinLines, splitLines, wordsIn } from "../../files/text.ts";
import { droppedAttributes, withAttributes } from "../../syntax/attributes.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import type { Lines } from "../../syntax/folds.ts";
import { languageOf } from "../../syntax/languages.ts";
import { type Definition, holdsValue, isType, outline } from "../../syntax/outline.ts";
import type { PlainCall } from "../aliases.ts";
import { linesIn, type Text } from "../files/listing.ts";
import { codeMovedTo, IMPORT, IMPORTS, REMARK } from "../files/place.ts";
import { headerOf, patchCall } from "../patch-file.ts";
import { holdsRows, isListing, stripNumbers } from "../wrappers/unwrap.ts";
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

interface Understood {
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
  const script = new Map<string, Edit>();
  for (const edit of edits) {
    if (edit.kind === "unclear") found.isIncomplete = true;
    else if (edit.kind === "replacement") {
      if (isMade(edit, candidates)) continue;
      const call = replacementCall(edit, candidates);
      if (call) found.calls.push(call);
      else found.isIncomplete = true;
    } else if (edit.code.trim() && (edit.path || !OUTPUT_OR_COMMAND.test(edit.language ?? ""))) {
      for (const one of await placeCode(edit, candidates, found))
        script.set(`${headerOf(one)} ${one.inserts ? one.lines[0] : ""}`, one);
    }
  }
  if (script.size > 0) found.calls.unshift(patchCall([...script.values()]));
  return found;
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
): Promise<Edit[]> {
  const named = label === undefined ? undefined : fileNamed(label, candidates);
  // A heading such as `Cart.total` looks like a path, and is none.
  const path =
    label && (named || label.includes("/") || Bun.file(label).type !== UNKNOWN_TYPE || languageOf(label))
      ? label
      : undefined;
  const write = (path: string, content: string) => {
    found.calls.push({ name: "write_file", input: { path, content } });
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

  const retyped = byName.flatMap(({ file, retyped }) => retyped.map((symbol) => ({ path: file.path, symbol })));
  const symbols = retyped.map(({ symbol }) => symbol);
  if (other && byName.length > 0 && new Set(symbols).size === symbols.length) {
    // The block has functions of several files, and each is defined in only one.
    found.retyped.push(...retyped);
    const own = await Promise.all(byName.map(({ file }) => placeBlock(file, code, "", symbols)));
    return own.flatMap(({ edits }) => edits);
  }
  if (only && !other) {
    const { file, hasAll, leftOver, edits } = only;
    found.retyped.push(...retyped);
    const all = { start: 1, end: file.lines.length };
    if (named && hasAll && leftOver.length > 0)
      return write(file.path, joinLines(await withWhatWasLeftOut(file, all, splitLines(code))));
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

interface Placement {
  edits: Edit[];
  /** The file's definitions that the block gives, changed or not. */
  retyped: string[];
  /** Whether the block gives all of the file's definitions. */
  hasAll: boolean;
  /** The block's lines that are new to the file, and are neither a definition that is wanted nor an import. */
  leftOver: string[];
}

const WRAPPER = "LoaWrapper";

const membersOf = (owner: Lines, definitions: Definition[]) =>
  definitions.filter(({ depth, start }) => depth === 1 && owner.start < start && start <= owner.end);

/**
 * `wanted` is the text of the task. A new definition that neither it nor the changed code names is only an example.
 * `elsewhere` are the block's definitions that belong to other files.
 */
export async function placeBlock(
  file: Text,
  code: string,
  wanted: string,
  elsewhere: string[] = [],
): Promise<Placement> {
  const { path } = file;
  const existing = await outline(path, file.text);
  const { lines, definitions } = await parseBlock(path, code);
  const namesakeOf = ({ name, qualified }: Definition) => {
    const exact = existing.filter((one) => one.qualified === qualified);
    const found = exact.length > 0 || name !== qualified ? exact : existing.filter((one) => one.name === name);
    return found.length === 1 ? found[0] : undefined;
  };
  // A class that exists is taken member by member, so that the members which the block leaves out stay.
  const units = definitions
    .filter(({ depth }) => depth === 0)
    .flatMap((outer) => {
      const members = membersOf(outer, definitions);
      const owner = isType(outer) && members.length > 0 ? namesakeOf(outer) : undefined;
      return (owner ? members : [outer]).map((given) => ({ given, owner, old: namesakeOf(given) }));
    });

  const replaced = new Map<Definition, string[]>();
  const indentedAs = (sibling: Definition | undefined, given: Definition) => {
    const old = sibling ? linesIn(file.lines, sibling) : [];
    return codeMovedTo(path, indentOf(old[0] ?? ""), linesIn(lines, given), old);
  };
  for (const { given, old } of units)
    if (old) replaced.set(old, await withWhatWasLeftOut(file, old, await indentedAs(old, given)));
  const changed = [...replaced].filter(
    ([old, fresh]) => !Bun.deepEquals(codeOf(linesIn(file.lines, old)), codeOf(fresh)),
  );
  const used = wordsIn(changed.flatMap(([, fresh]) => fresh).join("\n"));
  const named = wordsIn(wanted);
  const fresh = units.filter(({ given }) => !existing.some(({ qualified }) => qualified === given.qualified));
  const added = new Set<(typeof units)[number]>();
  // A new definition may use another one, so this repeats until no more are added.
  for (let size = -1; size < added.size; ) {
    size = added.size;
    for (const unit of fresh.filter(({ old, given }) => !old && !elsewhere.includes(given.qualified))) {
      if (!used.has(unit.given.name) && (holdsValue(unit.given) || !named.has(unit.given.name))) continue;
      added.add(unit);
      for (const word of wordsIn(linesIn(lines, unit.given).join("\n"))) used.add(word);
    }
  }

  const known = new Set(file.lines.map((line) => line.trim()));
  const taken = units.filter((unit) => unit.old || added.has(unit)).map(({ given }) => given);
  const rest = lines.filter(
    (line, index) =>
      !known.has(line.trim()) &&
      !REMARK.test(line) &&
      !taken.some(({ start, end }) => start <= index + 1 && index < end),
  );
  // An import is wanted if the new code uses something that it names.
  const imports = rest.filter((line) => IMPORT.test(line) && importedNames(line).some((name) => used.has(name)));
  const [anchor] = replaced.keys();
  const edits = [
    ...(imports.length > 0 ? [{ path, place: IMPORTS, inserts: true, lines: imports }] : []),
    ...changed.map(([old, lines]) => ({ path, place: old.qualified, inserts: false, lines })),
    ...(await Array.fromAsync(added, async ({ given, owner }) => {
      const members = owner ? membersOf(owner, existing) : [];
      const isMember = anchor && anchor.depth > 0 && definitions.every((one) => !isType(one)) && !holdsValue(given);
      const after = members.at(-1) ?? (isMember ? anchor : existing.findLast(({ depth }) => depth === 0));
      return { path, place: after?.qualified ?? "end", inserts: true, lines: await indentedAs(after, given) };
    })),
  ];
  return {
    edits,
    retyped: [...replaced.keys()].map(({ qualified }) => qualified),
    hasAll: existing.every(
      ({ qualified, depth }) => depth > 1 || definitions.some((one) => one.qualified === qualified),
    ),
    leftOver: rest.filter((line) => line.trim() && !IMPORT.test(line)),
  };
}

/** In many languages a method parses only inside a class, so a block that does not parse is tried inside one. */
async function parseBlock(path: string, code: string): Promise<{ lines: string[]; definitions: Definition[] }> {
  const lines = await codeMovedTo(path, "", splitLines(code));
  const text = `${lines.join("\n")}\n`;
  const definitions = await outline(path, text);
  if (definitions.length > 0 && (await newSyntaxErrors(path, "", text)).length === 0) return { lines, definitions };
  const wrapped = `class ${WRAPPER} { ${text}}\n`;
  if ((await newSyntaxErrors(path, "", wrapped)).length > 0) return { lines, definitions };
  const members = (await outline(path, wrapped)).filter(({ depth }) => depth === 1);
  return { lines, definitions: members.map((one) => ({ ...one, qualified: one.name, depth: 0 })) };
}

/** Which lines are comments, docstrings, decorators or blank. */
export function remarksIn(lines: string[]): boolean[] {
  let isInDocstring = false;
  return lines.map((line, index) => {
    const follows = lines.slice(0, index).findLast((above) => above.trim()) ?? ":";
    const opens = !isInDocstring && /^\s*[ru]?("""|''')/.test(line) && !/[(,=[\\]\s*$/.test(follows);
    const quotes = line.match(/"""|'''/g)?.length ?? 0;
    const isRemark = isInDocstring || opens || REMARK.test(line) || !line.trim();
    if (isInDocstring || opens) isInDocstring = isInDocstring ? quotes === 0 : quotes === 1;
    return isRemark;
  });
}

function codeOf(lines: string[]): string[] {
  const remarks = remarksIn(lines);
  return lines.filter((line, index) => !remarks[index] || /^\s*(@|#\[)/.test(line)).map((line) => line.trimEnd());
}

/**
 * A model that retypes code leaves out its comments, docstrings and decorators. They are put back where they stood,
 * but for the decorators of a definition that has been given others.
 */
async function withWhatWasLeftOut({ path, lines }: Text, range: Lines, fresh: string[]): Promise<string[]> {
  const dropped = await droppedAttributes(path, lines, range, fresh);
  const forgotten = dropped.filter(({ rivals }) => rivals.length === 0);
  return withRemarks(linesIn(lines, range), withAttributes(fresh, forgotten));
}

function withRemarks(old: string[], fresh: string[]): string[] {
  const [wasRemark, isRemark] = [remarksIn(old), remarksIn(fresh)];
  const result = [...fresh];
  for (const hunk of hunksOf(`${old.join("\n")}\n`, `${fresh.join("\n")}\n`, 0).reverse()) {
    const [from, to] = [hunk.oldStart - 1, hunk.newStart - 1];
    const isRetyped = fresh.slice(to, to + hunk.newLines).some((line, index) => isRemark[to + index] && line.trim());
    const firstCode = wasRemark.indexOf(false, from);
    const leading = old.slice(from, Math.min(from + hunk.oldLines, firstCode < 0 ? old.length : firstCode));
    const isGoneWithItsCode = hunk.newLines === 0 && leading.length < hunk.oldLines;
    if (!isRetyped && !isGoneWithItsCode) result.splice(to, 0, ...leading);
  }
  return result;
}

const importedNames = (line: string): string[] =>
  [...wordsIn(line.replace(/^from \S+/, ""))].filter(
    (word) => !/^(import|from|as|const|let|var|require|use)$/.test(word),
  );

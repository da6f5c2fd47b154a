/** Works out what a block of code changes in a source file: the definitions that it replaces, and those that it adds. */

import { indentOf } from "../../edit/indent.ts";
import { hunksOf } from "../../files/diff.ts";
import { splitLines, wordsIn } from "../../files/text.ts";
import { droppedAttributes, withAttributes } from "../../syntax/attributes.ts";
import { newSyntaxErrors } from "../../syntax/errors.ts";
import type { Lines } from "../../syntax/folds.ts";
import { type Definition, holdsValue, isType, outline } from "../../syntax/outline.ts";
import type { PlainEdit } from "../files/edit-script.ts";
import { IMPORT, IMPORTS, REMARK } from "../files/imports.ts";
import { codeMovedTo } from "../files/layout.ts";
import type { Text } from "../files/listing.ts";

export interface Placement {
  edits: PlainEdit[];
  /** The file's definitions that the block gives, changed or not. */
  retyped: string[];
  /** Whether the block gives all of the file's definitions. */
  hasAll: boolean;
  /** The block's lines that are new to the file, and are neither a definition that is wanted nor an import. */
  leftOver: string[];
}

const WRAPPER = "LoaWrapper";

const linesOf = (lines: string[], { start, end }: Lines) => lines.slice(start - 1, end);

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
      const members = definitions.filter(
        ({ depth, start }) => depth === 1 && outer.start < start && start <= outer.end,
      );
      const owner = isType(outer) && members.length > 0 ? namesakeOf(outer) : undefined;
      return (owner ? members : [outer]).map((given) => ({ given, owner, old: namesakeOf(given) }));
    });

  const replaced = new Map<Definition, string[]>();
  const indentedAs = (model: Definition | undefined, given: Definition) =>
    codeMovedTo(
      path,
      indentOf(file.lines[(model?.start ?? 0) - 1] ?? ""),
      linesOf(lines, given),
      model && linesOf(file.lines, model),
    );
  for (const { given, old } of units)
    if (old) replaced.set(old, await withWhatWasLeftOut(file, old, await indentedAs(old, given)));
  const changed = [...replaced].filter(
    ([old, fresh]) => !Bun.deepEquals(codeOf(linesOf(file.lines, old)), codeOf(fresh)),
  );
  const used = wordsIn(changed.flatMap(([, fresh]) => fresh).join("\n"));
  const named = wordsIn(wanted);
  const fresh = units.filter(({ given }) => !existing.some(({ qualified }) => qualified === given.qualified));
  const added = new Set<(typeof units)[number]>();
  for (let size = -1; size < added.size; ) {
    size = added.size;
    for (const unit of fresh.filter(({ old, given }) => !old && !elsewhere.includes(given.qualified))) {
      if (!used.has(unit.given.name) && (holdsValue(unit.given) || !named.has(unit.given.name))) continue;
      added.add(unit);
      for (const word of wordsIn(linesOf(lines, unit.given).join("\n"))) used.add(word);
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
      const members = existing.filter(
        ({ depth, start }) => owner && depth === 1 && owner.start < start && start <= owner.end,
      );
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
export async function withWhatWasLeftOut({ path, lines }: Text, range: Lines, fresh: string[]): Promise<string[]> {
  const dropped = await droppedAttributes(path, lines, range, fresh);
  const forgotten = dropped.filter(({ rivals }) => rivals.length === 0);
  return withRemarks(linesOf(lines, range), withAttributes(fresh, forgotten));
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

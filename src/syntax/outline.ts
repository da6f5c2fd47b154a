/** What a source file defines and uses. `wasm/queries/README.md` explains the captures that this reads. */
import type { Node, Query, QueryMatch } from "web-tree-sitter";
import { grammars } from "../../wasm/grammars.ts";
import { type LanguageName, languageOf } from "./languages.ts";
import { treeSitter, withTree } from "./parser.ts";

export interface Definition {
  name: string;
  /** With what encloses or receives it: `Cart.total`. */
  qualified: string;
  kind: string;
  /** First and last line, from 1, with decorators, attributes and `export`, without the comments above. */
  start: number;
  end: number;
  depth: number;
  signature: string;
  /** The first line of its documentation, or "". */
  doc: string;
}

export interface Reference {
  name: string;
  line: number;
}

export interface Symbols {
  definitions: Definition[];
  references: Reference[];
}

/** A definition as a query reports it. */
interface Found {
  kind: string;
  node: Node;
  name: Node;
  owner: Node | undefined;
  pattern: number;
}

/** Something that may stand before a definition: a comment, or a part of it such as a decorator. */
interface Lead {
  node: Node;
  isComment: boolean;
}

const MAX_LINE = 160;
const TYPE_KINDS = new Set(["class", "interface", "struct", "trait", "impl", "enum", "object"]);
const queries: Partial<Record<LanguageName, Query>> = {};

/** The definitions of a file in source order; none if Loa has no grammar for it. */
export async function outline(path: string, text: string): Promise<Definition[]> {
  return (await symbols(path, text)).definitions;
}

/** A file's definitions, and the names that it calls, imports, extends or uses as types. */
export async function symbols(path: string, text: string): Promise<Symbols> {
  const none = { definitions: [], references: [] };
  const language = languageOf(path);
  if (!language) return none;
  const { Query } = await treeSitter();
  const found = await withTree(language, text, (root) => {
    queries[language] ??= new Query(root.tree.language, grammars[language].queries.join("\n"));
    return readMatches(queries[language].matches(root), text);
  });
  return found ?? none;
}

function readMatches(matches: QueryMatch[], text: string): Symbols {
  const byName = new Map<number, Found>();
  const leadsByEnd = new Map<number, Lead>();
  const uses = new Map<number, Node>();
  for (const { captures, patternIndex: pattern } of matches) {
    let name: Node | undefined;
    let owner: Node | undefined;
    let whole: { kind: string; node: Node } | undefined;
    for (const { name: role, node } of captures) {
      if (role === "reference") uses.set(node.startIndex, node);
      else if (role === "name") name = node;
      else if (role === "owner") owner = node;
      else if (role === "prefix" || role === "comment") {
        leadsByEnd.set(skipSpaceBack(text, node.endIndex), { node, isComment: role === "comment" });
      } else if (!role.startsWith("_")) whole = { kind: role, node };
    }
    if (name && whole && pattern < (byName.get(name.startIndex)?.pattern ?? Infinity)) {
      byName.set(name.startIndex, { ...whole, name, owner, pattern });
    }
  }
  const references = [...uses.values()]
    .filter((node) => !byName.has(node.startIndex))
    .sort((a, b) => a.startIndex - b.startIndex)
    .map((node) => ({ name: text.slice(node.startIndex, node.endIndex), line: node.startPosition.row + 1 }));
  return { definitions: describe([...byName.values()], leadsByEnd, text), references };
}

function describe(all: Found[], leadsByEnd: Map<number, Lead>, text: string): Definition[] {
  const open: { definition: Definition; node: Node; endIndex: number }[] = [];
  all.sort((a, b) => a.node.startIndex - b.node.startIndex || a.name.startIndex - b.name.startIndex);
  return all.map((found) => {
    const { node } = found;
    const endIndex = node.endIndex;
    // `int a, b;` defines two names with one node, and neither encloses the other.
    for (let top = open.at(-1); top && (top.endIndex < endIndex || top.node.id === node.id); top = open.at(-1))
      open.pop();
    const parent = open.at(-1)?.definition;
    const name = text.slice(found.name.startIndex, found.name.endIndex);
    const owner = found.owner?.text;
    const isMember = owner !== undefined || TYPE_KINDS.has(parent?.kind ?? "");
    const { first, comment } = leadsOf(node, leadsByEnd, text);
    const { row, column } = node.endPosition;
    const body = node.childForFieldName("body");
    const definition = {
      name,
      qualified: [parent?.qualified, owner, name].filter(Boolean).join("."),
      kind: found.kind === "function" && isMember ? "method" : found.kind,
      start: first.startPosition.row + 1,
      end: column === 0 ? row : row + 1,
      depth: open.length,
      signature: signatureOf(found.name, first.startIndex, body?.startIndex, endIndex, text),
      doc: firstLine(docstring(body, text) ?? comment),
    };
    open.push({ definition, node, endIndex });
    return definition;
  });
}

/** Walks back from a definition to its first decorator or keyword, and to the comments that touch it. */
function leadsOf(node: Node, leadsByEnd: Map<number, Lead>, text: string): { first: Node; comment: string } {
  let first = node;
  let comment = "";
  for (let at = node; ; ) {
    const end = skipSpaceBack(text, at.startIndex);
    const lead = leadsByEnd.get(end);
    if (!lead || lead.node.startIndex >= at.startIndex) return { first, comment };
    if (lead.isComment) {
      const { startIndex, startPosition } = lead.node;
      const trailsCode = skipSpaceBack(text, startIndex) > startIndex - startPosition.column;
      if (trailsCode || /\n\s*\n/.test(text.slice(end, at.startIndex))) return { first, comment };
      comment = `${text.slice(startIndex, end)}\n${comment}`;
    } else first = lead.node;
    at = lead.node;
  }
}

function skipSpaceBack(text: string, from: number): number {
  let index = from;
  while (index > 0 && text.charCodeAt(index - 1) <= 32) index--;
  return index;
}

/** From the line that holds the name up to the body, or to the end of that line. */
function signatureOf(name: Node, start: number, bodyStart: number | undefined, end: number, text: string): string {
  const from = Math.max(start, name.startIndex - name.startPosition.column, name.startIndex - MAX_LINE);
  const head = text.slice(from, Math.min(bodyStart ?? end, from + 4 * MAX_LINE));
  const line = bodyStart === undefined ? (head.split("\n", 1)[0] ?? "") : head.replace(/\s(#|\/\/) .*/g, "");
  return shorten(
    line
      .replace(/\s+/g, " ")
      .replace(/\( /g, "(")
      .replace(/,? \)/g, ")")
      .replace(/ ?[{:;]? ?$/, "")
      .trim(),
  );
}

/** Python documents a definition with a string at the start of its body. */
function docstring(body: Node | null, text: string): string | undefined {
  if (body?.type !== "block") return undefined;
  return /^[ru]?("""|'''|"|')([\s\S]*?)(\1|$)/i.exec(text.slice(body.startIndex, body.startIndex + 4 * MAX_LINE))?.[2];
}

function firstLine(comment: string): string {
  for (const line of comment.split("\n")) {
    const words = line.replace(/^[\s/*#!]+|\*\/|<\/?summary>/g, "").trim();
    if (/\p{L}/u.test(words)) return shorten(words);
  }
  return "";
}

const shorten = (line: string) => (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE - 1).toWellFormed()}…` : line);

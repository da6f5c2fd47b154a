/** What a source file defines. `wasm/queries/README.md` explains the captures that this reads. */
import type { Node, Query, QueryMatch } from "web-tree-sitter";
import { grammars } from "../../wasm/grammars.ts";
import { cutLine } from "../config/secrets.ts";
import { type Header, headerOf } from "./imports.ts";
import { type LanguageName, languageOf } from "./languages.ts";
import { timeLimit, treeSitter, withTree } from "./parser.ts";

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

/** A definition as a query reports it. */
interface Found {
  kind: string;
  node: Node;
  name: Node;
  owner: string | undefined;
  pattern: number;
}

/** Something that may stand before a definition: a comment, or a part of it such as a decorator. */
interface Lead {
  node: Node;
  isComment: boolean;
}

const MAX_LINE = 160;
const MAX_DEPTH = 20;
const NOT_A_KIND = /^(name|declarator|owner|import|_.*)$/;
const DATA_KINDS = new Set(["variable", "constant", "field", "prototype"]);
const TYPE_KINDS = new Set(["class", "interface", "struct", "trait", "impl", "enum", "object"]);
const queries: Partial<Record<LanguageName, Query>> = {};

export const holdsValue = ({ kind }: Definition): boolean => /^(variable|constant|field)$/.test(kind);

export const isType = ({ kind }: { kind: string }): boolean => TYPE_KINDS.has(kind);

/** All that one parse tells of a file. */
export interface Survey {
  definitions: Definition[];
  header: Header;
}

/** Empty if Loa has no grammar for the file. */
export async function survey(path: string, text: string): Promise<Survey> {
  const language = languageOf(path);
  const nothing = { definitions: [], header: { imports: [] } };
  if (!language) return nothing;
  const { Query } = await treeSitter();
  const found = await withTree(language, text, (root) => {
    queries[language] ??= new Query(root.tree.language, grammars[language].queries.join("\n"));
    const matches = queries[language].matches(root, { progressCallback: timeLimit(text) });
    return { definitions: readMatches(matches, text), header: headerOf(language, matches, text) };
  });
  return found ?? nothing;
}

/** The definitions of a file in source order. */
export const outline = async (path: string, text: string): Promise<Definition[]> =>
  (await survey(path, text)).definitions;

function readMatches(matches: QueryMatch[], text: string): Definition[] {
  const byName = new Map<number, Found>();
  const leadsByEnd = new Map<number, Lead>();
  for (const match of matches) {
    for (const { name: role, node } of match.captures) {
      if (role !== "prefix" && role !== "comment") continue;
      const end = skipSpaceBack(text, node.endIndex);
      // In Python, a comment at the end of a decorator's line is part of the decorator.
      if (role === "prefix" || !leadsByEnd.has(end)) leadsByEnd.set(end, { node, isComment: role === "comment" });
    }
    const found = match.captures.length > 1 ? definitionIn(match) : undefined;
    if (found && found.pattern < (byName.get(found.name.startIndex)?.pattern ?? Infinity)) {
      byName.set(found.name.startIndex, found);
    }
  }
  return describe([...byName.values()], leadsByEnd, text);
}

function definitionIn({ captures, patternIndex: pattern }: QueryMatch): Found | undefined {
  const part = (role: string) => captures.find(({ name }) => name === role)?.node;
  const whole = captures.find(({ name }) => !NOT_A_KIND.test(name));
  if (!whole) return undefined;
  const { name: kind, node } = whole;
  const declarator = part("declarator");
  if (declarator) {
    const { name, owner, isFunction } = readDeclarator(declarator);
    return { kind: isFunction && DATA_KINDS.has(kind) ? "prototype" : kind, node, name, owner, pattern };
  }
  const name = part("name");
  return name && { kind, node, name, owner: part("owner")?.text, pattern };
}

/** C and C++ bury a name under any number of pointers, brackets and scopes, deeper than a query can follow. */
function readDeclarator(declarator: Node): { name: Node; owner: string | undefined; isFunction: boolean } {
  const scopes: string[] = [];
  let name = declarator;
  let isFunction = false;
  for (let inner = innerOf(name); inner; inner = innerOf(name)) {
    // The wrapper nearest the name decides: `*f()` is a function, `(*f)()` a pointer.
    if (/^(function|pointer|array)_declarator$/.test(name.type)) isFunction = name.type === "function_declarator";
    const scope = name.childForFieldName("scope");
    if (scope) scopes.push((scope.childForFieldName("name") ?? scope).text);
    name = inner;
  }
  return { name, owner: scopes.join(".") || undefined, isFunction };
}

function innerOf(node: Node): Node | null {
  if (node.type === "operator_cast") return null;
  if (/^(parenthesized|reference|attributed)_declarator$/.test(node.type)) return node.firstNamedChild;
  return node.childForFieldName("declarator") ?? node.childForFieldName("name");
}

function describe(all: Found[], leadsByEnd: Map<number, Lead>, text: string): Definition[] {
  const definitions: Definition[] = [];
  const open: { definition: Definition; id: number; endIndex: number }[] = [];
  all.sort((a, b) => a.node.startIndex - b.node.startIndex || a.name.startIndex - b.name.startIndex);
  for (const { kind, node, name: nameNode, owner } of all) {
    const { endIndex, id } = node;
    // `int a, b;` defines two names with one node, and neither encloses the other.
    open.length = open.findLastIndex((outer) => outer.endIndex >= endIndex && outer.id !== id) + 1;
    const parent = open.at(-1)?.definition;
    const name = text.slice(nameNode.startIndex, nameNode.endIndex);
    const isLocal = DATA_KINDS.has(kind) && /^(function|method)$/.test(parent?.kind ?? "");
    // `typedef struct a { … } a;` is one definition.
    const isEcho = parent?.kind === "type" && parent.name === name;
    if (isLocal || isEcho || name === "" || name === "_" || name.length > MAX_LINE || open.length > MAX_DEPTH) continue;
    const isMember = owner !== undefined || TYPE_KINDS.has(parent?.kind ?? "");
    const { first, comment } = leadsOf(node, leadsByEnd, text);
    const { row, column } = node.endPosition;
    const body = DATA_KINDS.has(kind) ? null : node.childForFieldName("body");
    const definition = {
      name,
      qualified: [parent?.qualified, owner, name].filter(Boolean).join("."),
      kind: kind === "function" && isMember ? "method" : kind,
      start: first.startPosition.row + 1,
      end: column === 0 ? row : row + 1,
      depth: open.length,
      signature: signatureOf(nameNode, first.startIndex, body?.startIndex, endIndex, text),
      doc: firstLine(docstring(body, text) ?? comment),
    };
    open.push({ definition, id, endIndex });
    definitions.push(definition);
  }
  return definitions;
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
      if (trailsCode && leadsByEnd.get(skipSpaceBack(text, startIndex))?.isComment === false) {
        at = lead.node;
        continue;
      }
      // Some styles leave a blank line below a /** comment */, but one that opens the file is a licence.
      const mayStandApart = at === first && startIndex > 0 && text.startsWith("/**", startIndex);
      if (trailsCode || (!mayStandApart && /\n\s*\n/.test(text.slice(end, at.startIndex)))) return { first, comment };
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
  // A typedef's name comes after its fields.
  if (/^\s*\}/.test(head)) {
    const [opening = ""] = text.slice(start, start + MAX_LINE).split(/[{\r\n]/, 1);
    return shorten(`${opening.trim()} { … } ${name.text}`);
  }
  const line = bodyStart === undefined ? (head.split("\n", 1)[0] ?? "") : head.replace(/\s(#|\/\/)( .*|$)/gm, "");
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
    const words = line.replace(/^\s*(\/\*+!?|\/\/+!?|\*|#+)|\*\/|<\/?summary>/g, "").trim();
    if (/\p{L}/u.test(words)) return shorten(words);
  }
  return "";
}

const shorten = (line: string) => (line.length > MAX_LINE ? `${cutLine(line, MAX_LINE - 1)}…` : line);

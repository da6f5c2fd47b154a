/** Finds the syntax errors that an edit brought. Grammars reject some valid code, so old errors do not count. */
import type { Node } from "web-tree-sitter";
import { newDataFaults } from "./data.ts";
import { type LanguageName, languageOf } from "./languages.ts";
import { lineStartBefore, type SyntaxFault, withTree } from "./parser.ts";

export interface SyntaxProblem {
  line: number;
  /** What is wrong, then the code of that line. */
  text: string;
}

const MAX_REPORTED = 10;

export async function newSyntaxErrors(path: string, before: string, after: string): Promise<SyntaxProblem[]> {
  if (before === after) return [];
  const language = languageOf(path);
  const faults = await (language ? newFaults(language, before, after) : newDataFaults(path, before, after));
  const edit = sharedPrefix(before, after);
  const problems = new Map<number, SyntaxProblem>();
  for (const { start, end, message } of faults.slice(0, MAX_REPORTED)) {
    // One slip can make the parser give up on a long stretch. The edit is then the place to look.
    const at = Math.min(start < edit && edit < end ? edit : start, after.trimEnd().length);
    const line = after.slice(0, at).split("\n").length;
    if (!problems.has(line)) problems.set(line, { line, text: `${message}: ${lineAround(after, at)}` });
  }
  return [...problems.values()];
}

/** Whether a source file has a syntax error, or code that its grammar does not know. */
export async function hasSyntaxErrors(path: string, text: string): Promise<boolean> {
  const language = languageOf(path);
  return Boolean(language && (await faultsOf(language, text))?.length);
}

async function newFaults(language: LanguageName, before: string, after: string): Promise<SyntaxFault[]> {
  const now = await faultsOf(language, after);
  if (!now?.length) return [];
  const old = await faultsOf(language, before);
  if (!old) return [];
  // An old error is known again by its line, or failing that, since the line may have been edited, by its own text.
  const byLine = (text: string, fault: SyntaxFault) => lineAround(text, fault.start);
  const byText = (text: string, { start, end, message }: SyntaxFault) =>
    message + text.slice(start, Math.min(end, start + 40));
  let [fresh, unmatched] = [now, old];
  for (const key of [byLine, byText]) {
    const waiting = Map.groupBy(unmatched, (fault) => key(before, fault));
    fresh = fresh.filter((fault) => !waiting.get(key(after, fault))?.pop());
    unmatched = [...waiting.values()].flat();
  }
  return fresh;
}

function faultsOf(language: LanguageName, text: string): Promise<SyntaxFault[] | undefined> {
  return withTree(language, text, (root) => {
    if (language !== "python") return treeFaults(root);
    // The Python grammar lets most wrong indentation pass.
    const indentation = indentationError(text);
    return indentation ? [indentation] : root.hasError ? treeFaults(root) : strayReturns(root);
  });
}

/** A comment, a string, a joined line, a run of ordinary characters, or any single one. */
const PYTHON_TOKEN = /#[^\n]*|("""|''')(?:\\.|[^\\])*?\1|(["'])(?:\\\r\n|\\.|[^\\\n])*?\2|\\\r?\n|[\w.]+|[^\s]|\n/gs;

/** Checks Python's rules for indentation. */
function indentationError(text: string): SyntaxFault | undefined {
  const open = [""];
  let lineStart: number | undefined = 0;
  let brackets = 0;
  let last = "";
  const fault = (at: number, message: string) => ({ start: at, end: at, message });
  for (const { 0: token, index } of text.matchAll(PYTHON_TOKEN)) {
    if (token === "\n" && brackets === 0) lineStart = index + 1;
    if (token === "\n" || token.startsWith("#")) continue;
    // A stray quote or bracket hides where lines end; the grammar reports those.
    if (token === '"' || token === "'" || brackets < 0) return undefined;
    if (lineStart !== undefined) {
      const indent = text.slice(lineStart, index).replace(/[^ \t]/g, "");
      const current = open.at(-1) ?? "";
      const deeper = indent.length > current.length;
      if (last === ":" && !deeper) return fault(index, "expected an indented block");
      if (last !== ":" && deeper) return fault(index, "unexpected indent");
      if (deeper && !indent.startsWith(current)) return fault(index, "tabs and spaces are mixed");
      if (deeper) open.push(indent);
      else if (open.includes(indent)) open.length = open.indexOf(indent) + 1;
      else return fault(index, "indentation matches no outer block");
      lineStart = undefined;
    }
    if ("([{".includes(token)) brackets++;
    else if (")]}".includes(token)) brackets--;
    last = token;
  }
  return last === ":" && brackets === 0 ? fault(text.length, "expected an indented block") : undefined;
}

function strayReturns(root: Node): SyntaxFault[] {
  const isInFunction = ({ parent }: Node): boolean =>
    parent !== null && (parent.type === "function_definition" || isInFunction(parent));
  return root
    .descendantsOfType("return_statement")
    .filter((node) => !isInFunction(node))
    .map(({ startIndex, endIndex }) => ({ start: startIndex, end: endIndex, message: "return outside a function" }));
}

function treeFaults(root: Node): SyntaxFault[] {
  const faults: SyntaxFault[] = [];
  const waiting = root.hasError ? [root] : [];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    const broken = node.children.filter((child) => child.hasError);
    if (node.isError || broken.length === 0) {
      const message = node.isMissing ? `missing ${node.type}` : "cannot be parsed";
      faults.push({ start: node.startIndex, end: node.endIndex, message });
    }
    for (const child of broken.reverse()) if (!(node.isError && child.childCount === 0)) waiting.push(child);
  }
  return faults;
}

function sharedPrefix(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function lineAround(text: string, at: number): string {
  const head = lineStartBefore(text, at, 100);
  return `${head}${text.slice(at, at + 100).split("\n", 1)[0]}`.trim().toWellFormed();
}

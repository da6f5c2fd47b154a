/** Rewrites code by its shape: `old($A, $$$REST)` to `fresh($$$REST, $A)`. ast-grep finds the matches. */
import type { SgNode } from "@ast-grep/wasm";
import astGrepWasm from "@ast-grep/wasm/wasm_bg.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { grammars } from "../../wasm/grammars.ts";
import { UserError } from "../base/user-error.ts";
import { type LanguageName, languageOf } from "./languages.ts";
import { lineStartBefore, type Span, treeSitter, withTree } from "./parser.ts";

/** Replaces a span with `text`. */
type TextSplice = Span & { text: string };

interface PatternMatch extends Span {
  /** By variable name. A `$$$LIST` that matched nothing is absent. */
  captures: Map<string, Span>;
}

/** `$NAME` and `$_` stand for one node; `$$$NAME` and `$$$` for any number. */
const PATTERN_VARIABLE = /\$\$\$(?:[A-Z_][A-Z\d_]*)?|\$(?:[A-Z][A-Z\d_]*|_)(?!\w)/g;
const variableName = (variable: string) => variable.replaceAll("$", "");

const TRAILING_LIST = /,\s*\$\$\$\w*(?=\s*[)\]}])/g;

/** Takes the place of `$`, which most languages do not allow in a name. */
const EXPANDO = "µ";

const MAX_NESTING = 200;
/** Stands for a line break inside a string literal, whose next line must keep its indentation. */
const FIXED_BREAK = "\0";

let library: ReturnType<typeof loadLibrary> | undefined;
let uncollected = 0;
const registered: Partial<Record<LanguageName, Promise<void>>> = {};

/** The words that any text with a match must hold. */
export const wordsOf = (pattern: string): string[] =>
  pattern.replace(PATTERN_VARIABLE, " ").match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The splices that rewrite every match, in order and without overlaps. A match inside a captured part is rewritten too. */
export async function rewrite(path: string, text: string, pattern: string, replacement: string): Promise<TextSplice[]> {
  const shape = pattern.replaceAll("\r\n", "\n").trim();
  checkVariables(shape, replacement);
  const language = languageOf(path);
  if (!language || text.includes(FIXED_BREAK)) return [];
  const { matches, strings, comments } = await findMatches(language, text, shape);
  const whole = { start: 0, end: text.length };
  const fixBreaks = (span: Span) => ({ ...span, text: text.slice(span.start, span.end).replaceAll("\n", FIXED_BREAK) });
  const source = spliced(text, whole, strings.map(fixBreaks));
  const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  const template = replacement.trim().split(/\r?\n/);
  const lineCommentEnds = new Set(comments.filter(({ end }) => !text.endsWith("*/", end)).map(({ end }) => end));

  function splicesIn(span: Span): TextSplice[] {
    const splices: TextSplice[] = [];
    for (const match of spansWithin(matches, span)) {
      if (match.start < (splices.at(-1)?.end ?? 0)) continue;
      // A statement keeps its semicolon when the pattern was written without one.
      const keepsSemicolon = source[match.end - 1] === ";" && !shape.endsWith(";") && /[^;]$/.test(replacement.trim());
      splices.push({ start: match.start, end: match.end - (keepsSemicolon ? 1 : 0), text: render(match) });
    }
    return splices;
  }

  let nesting = 0;
  function codeOf(span: Span): string {
    if (++nesting > MAX_NESTING)
      throw new UserError(`Matches in ${path} nest more than ${MAX_NESTING} deep. Use a narrower pattern.`);
    const code = spliced(source, span, splicesIn(span));
    nesting--;
    return code;
  }

  function render(match: PatternMatch): string {
    const base = lineBefore(source, match.start).indent;
    const lines = template.map((written) => {
      const line = dropEmptyLists(written, match);
      const indent = base + lineBefore(line, line.length).indent;
      return line.replace(PATTERN_VARIABLE, (variable, at: number) => {
        const span = match.captures.get(variableName(variable));
        return span ? place(span, line.slice(0, at), line.slice(at + variable.length), base, indent) : "";
      });
    });
    return lines.map((line, index) => (index > 0 && line.trim() ? base + line : line)).join(lineBreak);
  }

  /** Captured code, moved between `before` and `after` on a line that has the given indent. */
  function place(span: Span, before: string, after: string, base: string, indent: string): string {
    const home = lineBefore(source, span.start);
    const fillsBrackets = /[([{]$/.test(before) && /^[)\]}]/.test(after);
    const inside = home.isBlank && fillsBrackets ? insideBrackets(source, span) : undefined;
    let code = codeOf(inside ?? span);
    if (!inside && after.trim()) {
      if (lineCommentEnds.has(span.end)) code += lineBreak + base;
      else if (after.trimStart().startsWith(",")) code = code.replace(/,$/, "");
    }
    const from = home.isBlank && before.trim() ? base : home.indent;
    return code.replace(/\n([ \t]*)(?=[^\r\n]|$)/g, (all, old: string) =>
      old.startsWith(from) ? `\n${indent}${old.slice(from.length)}` : all,
    );
  }

  return splicesIn(whole)
    .map((splice) => ({ ...splice, text: splice.text.replaceAll(FIXED_BREAK, "\n") }))
    .filter((splice) => splice.text !== text.slice(splice.start, splice.end));
}

function checkVariables(pattern: string, replacement: string): void {
  const bound = (pattern.match(PATTERN_VARIABLE) ?? []).filter((variable) => !/^_?$/.test(variableName(variable)));
  const unbound = replacement
    .match(PATTERN_VARIABLE)
    ?.find((variable) => !bound.map(variableName).includes(variableName(variable)));
  if (!unbound) return;
  const offer = bound.length > 0 ? `Use ${[...new Set(bound)].join(", ")}, or name` : "Name";
  throw new UserError(
    `The replacement uses ${unbound}, which the pattern does not capture. ${offer} that part in the pattern.`,
  );
}

/** A list that matched nothing takes one comma with it: `f($$$ARGS, x)` gives `f(x)`. */
function dropEmptyLists(line: string, { captures }: PatternMatch): string {
  const marked = line.replace(PATTERN_VARIABLE, (variable) => (captures.has(variableName(variable)) ? variable : "\0"));
  return marked.replace(/\0, ?|(, ?)?\0/g, "");
}

/** The indent of the line at `index`, and whether nothing else comes before `index` on it. */
function lineBefore(text: string, index: number): { indent: string; isBlank: boolean } {
  // A line longer than this is generated, and its layout does not matter.
  const head = lineStartBefore(text, index, 1000);
  const indent = /^[ \t]*/.exec(head)?.[0] ?? "";
  return { indent, isBlank: indent === head };
}

/** A span widened to the brackets around it, so that a list laid out over several lines stays so. */
function insideBrackets(text: string, span: Span): Span | undefined {
  let { start, end } = span;
  while (/\s/.test(text[start - 1] ?? "")) start--;
  while (/[\s,]/.test(text[end] ?? "")) end++;
  return /[([{]/.test(text[start - 1] ?? "") && /[)\]}]/.test(text[end] ?? "") ? { start, end } : undefined;
}

async function loadLibrary() {
  await treeSitter();
  const glue = await import("@ast-grep/wasm/wasm_bg.js");
  const { instance } = await WebAssembly.instantiate(await Bun.file(astGrepWasm).bytes(), {
    "./wasm_bg.js": glue as unknown as Bun.WebAssembly.ModuleImports,
  });
  glue.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  await glue.initializeTreeSitter();
  return glue;
}

/** The matches in source order, outer before inner, and the text's string literals. */
async function findMatches(language: LanguageName, text: string, pattern: string) {
  const found = await searchAsWritten(language, text, pattern);
  // To ast-grep the comma of `f($A, $$$REST)` must be there, so it would pass over `f(a)`.
  const bare = pattern.replace(TRAILING_LIST, "");
  if (bare === pattern) return found;
  const known = new Set(found.matches.map(({ start, end }) => `${start} ${end}`));
  const more = (await searchAsWritten(language, text, bare)).matches.filter(
    ({ start, end }) => !known.has(`${start} ${end}`),
  );
  return { ...found, matches: [...found.matches, ...more].sort((a, b) => a.start - b.start || b.end - a.end) };
}

async function searchAsWritten(language: LanguageName, text: string, pattern: string) {
  // Each use of a variable gets a name of its own, so that every captured span is known.
  const variables = pattern.match(PATTERN_VARIABLE) ?? [];
  let count = 0;
  const numbered = pattern.replace(
    PATTERN_VARIABLE,
    (variable) => `${EXPANDO.repeat(variable.startsWith("$$$") ? 3 : 1)}V${count++}`,
  );
  const rule = { rule: { pattern: await frame(language, numbered, pattern) } };

  library ??= loadLibrary();
  const astGrep = await library;
  registered[language] ??= astGrep.registerDynamicLanguage({
    [language]: { libraryPath: grammars[language].wasm, expandoChar: EXPANDO },
  });
  await registered[language];
  // ast-grep parses with no time limit, so Loa's own parser goes first.
  const literals = await withTree(language, text, literalsOf);
  if (!literals)
    throw new UserError("The file is too large or too tangled to parse. Change it with a plain edit instead.");

  await freeOldTrees(text);
  using parsed = astGrep.parse(language, text);
  using root = parsed.root();
  const skeleton = essence(pattern.replace(PATTERN_VARIABLE, ""));
  const matches = root.findAll(rule).flatMap((found) => {
    using node = found;
    const spans = variables.map((variable, index) => captured(node, variable, `V${index}`));
    const match = bind(spanOf(node), variables, spans, text);
    if (!match) return [];
    // ast-grep overlooks what a pattern leaves out, such as `async` or an `else`, and a rewrite would drop it.
    const holes = [...spans.filter((span) => span !== undefined), ...spansWithin(literals.comments, match)];
    const cuts = holes.sort((a, b) => a.start - b.start).map((hole) => ({ ...hole, text: "" }));
    return essence(spliced(text, match, cuts)) === skeleton ? [match] : [];
  });
  return { matches, ...literals };
}

/** ast-grep leaves its trees to finalizers, which need a collection and then a turn of the event loop. */
async function freeOldTrees(next: string): Promise<void> {
  // A parser and a pattern are left behind for even the smallest file.
  uncollected += next.length + 5000;
  if (uncollected < 200_000) return;
  uncollected = 0;
  Bun.gc(true);
  await new Promise(setImmediate);
}

/** Finds the surroundings in which the pattern parses as one node. */
async function frame(language: LanguageName, numbered: string, pattern: string) {
  for (const around of pattern.replace(PATTERN_VARIABLE, "").trim() ? grammars[language].frames : []) {
    const start = around.indexOf("…");
    const end = start + numbered.length;
    const context = around.replace("…", () => numbered);
    const selector = await withTree(language, context, (root) => {
      const node = root.namedDescendantForIndex(start, end);
      if (!node || node.id === root.id || node.text.trim() !== numbered || !parses(root)) return undefined;
      // ast-grep takes the first node of the selector's kind.
      return root.descendantsOfType(node.type)[0]?.startIndex === start ? node.type : undefined;
    });
    if (selector) return { context, selector };
  }
  throw new UserError(
    `The pattern is not one complete piece of ${language} code: ${pattern}\nWrite one whole expression, statement or definition, with $A for a part that varies and $$$ARGS for a list, as in old($A, $$$ARGS).`,
  );
}

/** A variable may stand where a name may not, as for a list of statements or parameters. */
function parses(node: Node): boolean {
  if (!node.hasError || /^µ+V\d+$/.test(node.text)) return true;
  return !node.isError && !node.isMissing && node.children.every(parses);
}

function literalsOf(root: Node): { strings: Span[]; comments: Span[] } {
  const spans = (kinds: RegExp) =>
    root
      .descendantsOfType(root.tree.language.types.filter((type) => kinds.test(type)))
      .map((node) => ({ start: node.startIndex, end: node.endIndex }));
  return {
    strings: spans(/^(?!concatenated).*string(_literal|_expression)?$|^(here|now)doc/),
    comments: spans(/comment$/),
  };
}

function spanOf(node: SgNode): Span {
  using range = node.range();
  using start = range.start;
  using end = range.end;
  return { start: start.index, end: end.index };
}

function captured(match: SgNode, variable: string, name: string): Span | undefined {
  const nodes = variable.startsWith("$$$") ? match.getMultipleMatches(name) : [match.getMatch(name)];
  const spans = nodes.flatMap((found) => {
    using node = found;
    return node ? [spanOf(node)] : [];
  });
  return spans[0] && { start: spans[0].start, end: spans.at(-1)?.end ?? spans[0].end };
}

/** Gives undefined if a variable that is used twice stands for different code. */
function bind(whole: Span, variables: string[], spans: (Span | undefined)[], text: string): PatternMatch | undefined {
  const captures = new Map<string, Span>();
  const codeOf = (span: Span | undefined) => (span ? text.slice(span.start, span.end) : "");
  for (const [index, variable] of variables.entries()) {
    const span = spans[index];
    if (/^_?$/.test(variableName(variable))) continue;
    if (codeOf(span) !== codeOf(spans[variables.indexOf(variable)])) return undefined;
    if (span) captures.set(variableName(variable), span);
  }
  return { ...whole, captures };
}

/** Those of the spans, sorted by start, that lie inside `outer`. */
function spansWithin<T extends Span>(spans: T[], outer: Span): T[] {
  const firstFrom = (index: number) => {
    let [low, high] = [0, spans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((spans[middle]?.start ?? 0) < index) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return spans.slice(firstFrom(outer.start), firstFrom(outer.end)).filter((span) => span.end <= outer.end);
}

/** The text of `whole` with the splices made. They are sorted by start, and one that lies inside another is skipped. */
function spliced(text: string, whole: Span, splices: TextSplice[]): string {
  let result = "";
  let at = whole.start;
  for (const splice of splices) {
    if (splice.start < at) continue;
    result += text.slice(at, splice.start) + splice.text;
    at = splice.end;
  }
  return result + text.slice(at, whole.end);
}

/** Code without what is only style. */
const essence = (code: string) => code.replace(/[\s,;]|\\\r?\n/g, "").replaceAll("'", '"');

/** Finds the code that has the shape of a pattern, with ast-grep. */
import type { SgNode } from "@ast-grep/wasm";
import astGrepWasm from "@ast-grep/wasm/wasm_bg.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { grammars } from "../../wasm/grammars.ts";
import { UserError } from "../base/user-error.ts";
import type { LanguageName } from "./languages.ts";
import { treeSitter, withTree } from "./parser.ts";

export interface Span {
  start: number;
  end: number;
}

export interface Match extends Span {
  /** By variable name. A `$$$LIST` that matched nothing is absent. */
  captures: Map<string, Span>;
}

/** `$NAME` and `$_` stand for one node; `$$$NAME` and `$$$` for any number. */
export const VARIABLE = /\$\$\$(?:[A-Z_][A-Z\d_]*)?|\$(?:[A-Z][A-Z\d_]*|_)(?!\w)/g;
export const nameOf = (variable: string) => variable.replaceAll("$", "");

const TRAILING_LIST = /,\s*\$\$\$\w*(?=\s*[)\]}])/g;

/** Takes the place of `$`, which most languages do not allow in a name. */
const EXPANDO = "µ";

let library: ReturnType<typeof loadLibrary> | undefined;
let uncollected = 0;
const registered: Partial<Record<LanguageName, Promise<void>>> = {};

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
export async function search(language: LanguageName, text: string, pattern: string) {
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
  const variables = pattern.match(VARIABLE) ?? [];
  let count = 0;
  const numbered = pattern.replace(
    VARIABLE,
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
  const skeleton = essence(pattern.replace(VARIABLE, ""));
  const matches = root.findAll(rule).flatMap((found) => {
    using node = found;
    const spans = variables.map((variable, index) => captured(node, variable, `V${index}`));
    const match = bind(spanOf(node), variables, spans, text);
    // ast-grep overlooks what a pattern leaves out, such as `async` or an `else`, and a rewrite would drop it.
    const holes = [...spans.filter((span) => span !== undefined), ...within(literals.comments, match)];
    return match && essence(outside(holes, match, text)) === skeleton ? [match] : [];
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
  for (const around of pattern.replace(VARIABLE, "").trim() ? grammars[language].frames : []) {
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
function bind(whole: Span, variables: string[], spans: (Span | undefined)[], text: string): Match | undefined {
  const captures = new Map<string, Span>();
  const codeOf = (span: Span | undefined) => (span ? text.slice(span.start, span.end) : "");
  for (const [index, variable] of variables.entries()) {
    const span = spans[index];
    if (/^_?$/.test(nameOf(variable))) continue;
    if (codeOf(span) !== codeOf(spans[variables.indexOf(variable)])) return undefined;
    if (span) captures.set(nameOf(variable), span);
  }
  return { ...whole, captures };
}

/** Those of the spans, sorted by start, that lie inside `outer`. */
export function within<T extends Span>(spans: T[], outer: Span | undefined): T[] {
  if (!outer) return [];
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

function outside(holes: Span[], whole: Span, text: string): string {
  let rest = "";
  let at = whole.start;
  for (const hole of holes.sort((a, b) => a.start - b.start)) {
    rest += text.slice(at, Math.max(at, hole.start));
    at = Math.max(at, hole.end);
  }
  return rest + text.slice(at, whole.end);
}

/** Code without what is only style. */
const essence = (code: string) => code.replace(/[\s,;]|\\\r?\n/g, "").replaceAll("'", '"');

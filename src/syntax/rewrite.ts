/** Rewrites code by its shape: `old($A, $$$REST)` to `fresh($$$REST, $A)`. */
import { UserError } from "../base/user-error.ts";
import { languageOf } from "./languages.ts";
import { type Match, nameOf, type Span, search, VARIABLE, within } from "./structural-search.ts";

/** Replaces `start` to `end`, in UTF-16 indexes, with `text`. */
export interface Splice extends Span {
  text: string;
}

const MAX_NESTING = 200;
/** Stands for a line break inside a string literal, whose next line must keep its indentation. */
const FIXED_BREAK = "\0";

/** The words that any text with a match must hold. */
export const wordsOf = (pattern: string): string[] => pattern.replace(VARIABLE, " ").match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The splices that rewrite every match, in order and apart. A match inside a captured part is rewritten too. */
export async function rewrite(path: string, text: string, pattern: string, replacement: string): Promise<Splice[]> {
  const shape = pattern.replaceAll("\r\n", "\n").trim();
  checkVariables(shape, replacement);
  const language = languageOf(path);
  if (!language || text.includes(FIXED_BREAK)) return [];
  const { matches, strings, comments } = await search(language, text, shape);
  const source = fixBreaks(text, strings);
  const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  const template = replacement.trim().split(/\r?\n/);
  const lineCommentEnds = new Set(comments.filter(({ end }) => !text.endsWith("*/", end)).map(({ end }) => end));

  function splicesIn(span: Span): Splice[] {
    const splices: Splice[] = [];
    for (const match of within(matches, span)) {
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
    let code = "";
    let at = span.start;
    for (const splice of splicesIn(span)) {
      code += source.slice(at, splice.start) + splice.text;
      at = splice.end;
    }
    nesting--;
    return code + source.slice(at, span.end);
  }

  function render(match: Match): string {
    const base = lineBefore(source, match.start).indent;
    const lines = template.map((written) => {
      const line = dropEmptyLists(written, match);
      const indent = base + lineBefore(line, line.length).indent;
      return line.replace(VARIABLE, (variable, at: number) => {
        const span = match.captures.get(nameOf(variable));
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

  return splicesIn({ start: 0, end: text.length })
    .map((splice) => ({ ...splice, text: splice.text.replaceAll(FIXED_BREAK, "\n") }))
    .filter((splice) => splice.text !== text.slice(splice.start, splice.end));
}

function checkVariables(pattern: string, replacement: string): void {
  const bound = (pattern.match(VARIABLE) ?? []).filter((variable) => !/^_?$/.test(nameOf(variable)));
  const unbound = replacement.match(VARIABLE)?.find((variable) => !bound.map(nameOf).includes(nameOf(variable)));
  if (!unbound) return;
  const offer = bound.length > 0 ? `Use ${[...new Set(bound)].join(", ")}, or name` : "Name";
  throw new UserError(
    `The replacement uses ${unbound}, which the pattern does not capture. ${offer} that part in the pattern.`,
  );
}

function fixBreaks(text: string, strings: Span[]): string {
  let fixed = "";
  for (const { start, end } of strings) {
    if (start >= fixed.length)
      fixed += text.slice(fixed.length, start) + text.slice(start, end).replaceAll("\n", FIXED_BREAK);
  }
  return fixed + text.slice(fixed.length);
}

/** A list that matched nothing takes one comma with it: `f($$$ARGS, x)` gives `f(x)`. */
function dropEmptyLists(line: string, { captures }: Match): string {
  const marked = line.replace(VARIABLE, (variable) => (captures.has(nameOf(variable)) ? variable : "\0"));
  return marked.replace(/\0, ?|(, ?)?\0/g, "");
}

/** The indent of the line at `index`, and whether nothing else comes before `index` on it. */
function lineBefore(text: string, index: number): { indent: string; isBlank: boolean } {
  // A line longer than this is generated, and its layout does not matter.
  const head =
    text
      .slice(Math.max(0, index - 1000), index)
      .split("\n")
      .at(-1) ?? "";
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

import type { Node } from "web-tree-sitter";
import { withFileTree } from "./parser.ts";

/** Whether an offset of a source file lies within a string, a comment or a here-document, where any text may stand. */
export async function isInLiteral(path: string, text: string, offset: number): Promise<boolean> {
  const found = await withFileTree(path, text, (root) => {
    for (let node = root.descendantForIndex(offset, offset + 1); node; node = node.parent) {
      if (/^(heredoc_body|nowdoc_body|jsx_text|uninterpreted)$/.test(node.type)) return true;
      // In a shell, any apostrophe of a sentence would open a string.
      if (node.type === "raw_string" && root.hasError) return false;
      if (/string|comment/.test(node.type) && node.startIndex < offset) return true;
    }
    return false;
  });
  return found ?? false;
}

/** The text of a source file without its regular expressions, if its language has literals for them. */
export async function withoutRegexes(path: string, text: string): Promise<string> {
  const regexes = await withFileTree(path, text, (root) => root.descendantsOfType("regex").map((node) => node.text));
  return (regexes ?? []).reduce((rest, regex) => rest.replace(regex, ""), text);
}

const STRINGS = ["string", "template_string", "string_literal", "raw_string_literal", "heredoc_body"];

/** The rows, from 0, whose indentation is part of a string's value. A docstring stands alone, and has no such rows. */
export async function rowsInStrings(path: string, text: string): Promise<number[]> {
  const rowsIn = (root: Node) =>
    root
      .descendantsOfType(STRINGS)
      .filter(({ parent }) => !/^(expression_statement|block|module)$/.test(parent?.type ?? ""))
      .flatMap(({ startPosition: { row }, endPosition }) =>
        Array.from({ length: endPosition.row - row }, (_, index) => row + 1 + index),
      );
  return (await withFileTree(path, text, rowsIn)) ?? [];
}

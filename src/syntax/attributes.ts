/** The decorators, annotations and attributes that lead a definition, and those that retyping it would lose. */
import type { Node } from "web-tree-sitter";
import type { Lines } from "./folds.ts";
import { type Definition, outline } from "./outline.ts";
import { withFileTree } from "./parser.ts";

export interface Attribute extends Lines {
  /** Without its arguments: `@app.route`. */
  name: string;
  text: string;
  /** Its code, without what may differ when it is retyped: space, comments, and the kind of quotes. */
  key: string;
}

export interface Dropped extends Attribute {
  /** The qualified name of the definition that it led. */
  owner: string;
  /** The index of the new line that it belongs above. Undefined if no new definition takes its owner's place. */
  row?: number;
  /** The attributes that the new definition has and the old one had not. */
  rivals: Attribute[];
}

type Attributed = Definition & { attributes: Attribute[] };

const ATTRIBUTE = /^(decorator|(marker_)?annotation|attribute_(item|list|declaration|specifier))$/;
const OPENS_ATTRIBUTE = /^\s*(@|#?\[|__attribute__)/;

const isSame = (one: Attribute) => (other: Attribute) => one.key === other.key;

/** What the definitions in `range` of a file's `lines` would lose, if `fresh` took the place of that range. */
export async function droppedAttributes(
  path: string,
  lines: string[],
  range: Lines,
  fresh: string[],
): Promise<Dropped[]> {
  if (!lines.slice(range.start - 1, range.end).some((line) => OPENS_ATTRIBUTE.test(line))) return [];
  const old = await definitionsIn(path, lines, range);
  const after = [...lines.slice(0, range.start - 1), ...fresh, ...lines.slice(range.end)];
  const now = await definitionsIn(path, after, { start: range.start, end: range.start + fresh.length - 1 });
  const outermost = (all: Attributed[]) => all.filter(({ depth }) => depth === old[0]?.depth);
  const namesakes = (all: Attributed[], { qualified }: Attributed) => all.filter((one) => one.qualified === qualified);

  return old.flatMap((definition) => {
    const isTheReplaced = definition === old[0] && outermost(old).length === 1;
    const renamed = isTheReplaced && outermost(now).length === 1 ? outermost(now)[0] : undefined;
    const successor = namesakes(now, definition)[namesakes(old, definition).indexOf(definition)] ?? renamed;
    // A member that is left out takes its attributes with it.
    if (!successor && !isTheReplaced) return [];
    const retyped = successor?.attributes ?? [];
    const rivals = retyped.filter((one) => !definition.attributes.some(isSame(one)));
    let line = successor?.start;
    return definition.attributes.flatMap((attribute) => {
      const twin = retyped.find(isSame(attribute));
      // The order of decorators matters, so the next one goes below this, unless the definition begins on its line.
      if (twin) line = after[twin.end - 1]?.includes(successor?.signature ?? "") ? twin.start : twin.end + 1;
      return twin ? [] : { ...attribute, owner: definition.qualified, row: line && line - range.start, rivals };
    });
  });
}

/** The new lines, with each attribute above its row and indented as that is. */
export function withAttributes(fresh: string[], dropped: Dropped[]): string[] {
  return fresh.flatMap((line, index) => {
    const indent = line.slice(0, line.length - line.trimStart().length);
    return [...dropped.filter(({ row }) => row === index).flatMap(({ text }) => (indent + text).split("\n")), line];
  });
}

async function definitionsIn(path: string, lines: string[], range: Lines): Promise<Attributed[]> {
  const text = `${lines.join("\n")}\n`;
  const definitions = (await outline(path, text)).filter(({ start }) => range.start <= start && start <= range.end);
  const read = (root: Node) => definitions.map((one) => ({ ...one, attributes: attributesFrom(root, lines, one) }));
  return (await withFileTree(path, text, read)) ?? [];
}

/** The attributes that follow one another from a definition's first word, with nothing but comments between. */
function attributesFrom(root: Node, lines: string[], { start, end }: Definition): Attribute[] {
  const attributes: Attribute[] = [];
  for (let [row, column] = [start - 1, 0]; row < end; ) {
    const space = lines[row]?.slice(column).search(/\S/) ?? -1;
    if (space < 0) {
      [row, column] = [row + 1, 0];
      continue;
    }
    let node = root.descendantForPosition({ row, column: column + space }, { row, column: column + space + 1 });
    while (node && !ATTRIBUTE.test(node.type) && !node.type.endsWith("comment")) node = node.parent;
    if (!node) break;
    if (ATTRIBUTE.test(node.type)) {
      const text = node.text.trimEnd();
      const code = node.descendantsOfType("comment").reduce((rest, comment) => rest.replace(comment.text, ""), text);
      const key = code.replace(/\s|,(?=\s*[)\]])/g, "").replaceAll("'", '"');
      const remark = /^\s*\/\/.*/.exec(lines[node.endPosition.row]?.slice(node.endPosition.column) ?? "")?.[0] ?? "";
      attributes.push({
        name: key.replace(/[(=\]].*/, ""),
        key,
        text: text + remark,
        start: row + 1,
        end: row + text.split("\n").length,
      });
    }
    ({ row, column } = node.endPosition);
  }
  return attributes;
}

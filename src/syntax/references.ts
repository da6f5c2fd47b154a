/** The names that a stretch of code refers to. Words in comments and strings are not among them. */
import type { Lines } from "./folds.ts";
import { lineStartBefore, withFileTree } from "./parser.ts";

export interface Reference {
  name: string;
  /** What the name is a member of: `cart` in `cart.total`, and "" in `load().total`. Undefined if it stands alone. */
  receiver?: string;
}

/** The kinds of node that are names, in one grammar or another. */
const NAMES = [
  "identifier",
  "type_identifier",
  "field_identifier",
  "property_identifier",
  "private_property_identifier",
  "shorthand_property_identifier",
  "constant",
  "name",
  "command_name",
];
const MEMBER_OF = /([\w$]*)(?:\(\))?(?:\??(?<!\.)\.|::|->)$/;

/** In the order of the code, each once. */
export async function referencesIn(path: string, text: string, { start, end }: Lines): Promise<Reference[]> {
  const found = await withFileTree(path, text, (root) =>
    root
      .descendantsOfType(NAMES, { row: start - 1, column: 0 }, { row: end, column: 0 })
      .map((node) => ({ name: node.text, receiver: MEMBER_OF.exec(lineStartBefore(text, node.startIndex, 60))?.[1] })),
  );
  return [...new Map(found?.map((each) => [`${each.receiver} ${each.name}`, each])).values()];
}

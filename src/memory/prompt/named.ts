/** The definitions that a text names beyond doubt. */
import { isType } from "../../syntax/outline.ts";
import { kindOf } from "../files.ts";
import type { PlacedDefinition } from "../index/tables.ts";
import type { Imports } from "../map/imports.ts";
import { ownerOf } from "../map/uses.ts";
import { namedDefinitions } from "../search/mentions.ts";
import { type Name, parseQuery } from "../search/query.ts";
import { termsOf } from "../terms.ts";

const MOST_NAMED = 6;
/** Among more namesakes than this, the most used one is no safe bet. */
const FEW_NAMESAKES = 3;
const MOST_USERS = 60;

export interface Named extends PlacedDefinition {
  /** It is named where the text says what it is about. */
  isSubject: boolean;
}

/**
 * In the order of the text. A name counts if it is written as code. In the first line, or with `isAllSubject`, so does the name
 * of a type, with its capital letter. With `plainWords`, any word does, unless some name is written as code.
 */
export async function definitionsNamedIn(
  text: string,
  imports: Imports,
  { isAllSubject = false, plainWords = false },
): Promise<Named[]> {
  const isSubject = ({ inTitle }: Name) => inTitle || isAllSubject;
  const all = namedDefinitions(parseQuery(text), imports.index).filter(({ definition }) => definition.kind !== "impl");
  const asCode = all.filter(({ mention }) => mention.isCode);
  const types = all.filter(
    ({ mention, definition }) =>
      !mention.isCode && isSubject(mention) && isType(definition) && /^[A-Z]/.test(mention.name),
  );
  const said = plainWords && asCode.length === 0 ? all : [...asCode, ...types];
  const found = new Map<string, Named>();
  const [owners, ownersOfMembers] = [new Set(all.map(({ mention }) => mention.owner)), new Set<string | undefined>()];
  for (const [mention, fits] of Map.groupBy(said, ({ mention }) => mention)) {
    if (found.size > 2 * MOST_NAMED) break;
    const namesakes = fits.map(({ definition }) => definition);
    const members = await membersAmong(namesakes, mention, imports);
    if (members.length > 0) ownersOfMembers.add(mention.owner);
    const candidates = members.length > 0 ? members : await inReachOfOwner(namesakes, mention, imports);
    const meant = candidates.length === 1 ? candidates[0] : isSubject(mention) && (await mostUsed(candidates, imports));
    if (meant) found.getOrInsert(`${meant.path} ${meant.start}`, { ...meant, isSubject: isSubject(mention) });
  }
  // In `Cart.total`, the class only says which `total` is meant. If it has none yet, the class is what matters.
  const matters = (each: Named) => !(isType(each) && each.isSubject ? ownersOfMembers : owners).has(each.name);
  return [...found.values()].filter(matters).slice(0, MOST_NAMED);
}

/** Those that belong to the mention's class, or else to a class in its first line, as in `class Cart(Basket)`. */
async function membersAmong(namesakes: PlacedDefinition[], { owner }: Name, { index }: Imports) {
  const own = namesakes.filter((each) => ownerOf(each).toLowerCase() === owner?.toLowerCase());
  if (!owner || own.length > 0) return own;
  const bases = new Set<string>();
  for (const { path, start } of index.definitionsNamed(owner).slice(0, FEW_NAMESAKES)) {
    for (const word of (await index.read(path)).lines[start - 1]?.match(/[\w$]+/g) ?? []) bases.add(word);
  }
  return namesakes.filter((each) => bases.has(ownerOf(each)));
}

/** If the mention's owner is a class of the project, those that it might inherit from further up. Else all. */
async function inReachOfOwner(namesakes: PlacedDefinition[], { owner = "" }: Name, imports: Imports) {
  const classes = imports.index.definitionsNamed(owner).filter(isType).slice(0, FEW_NAMESAKES);
  const reaches = await Promise.all(classes.map(({ path }) => imports.inReachOf(path)));
  return namesakes.filter(({ path }) => classes.length === 0 || reaches.some((reach) => reach.has(path)));
}

/** Of several definitions of one name, such as a class and its frozen copy, the one that the project mostly uses. */
async function mostUsed(namesakes: PlacedDefinition[], imports: Imports): Promise<PlacedDefinition | undefined> {
  const [first] = namesakes;
  if (!first) return undefined;
  if (namesakes.length > FEW_NAMESAKES || namesakes.some(({ qualified }) => qualified !== first.qualified))
    return undefined;
  // Overloads share a file, and the last of them has the body.
  const byFile = new Map(namesakes.map((each) => [each.path, each]));
  if (byFile.size === 1) return namesakes.at(-1);
  const terms = termsOf(ownerOf(first) || first.name);
  const holders = terms.length > 0 ? [...imports.index.mayHold(terms)] : [];
  const users = holders.filter((path) => kindOf(path) === "source" && !byFile.has(path)).slice(0, MOST_USERS);
  const reaches = await Promise.all(users.map((path) => imports.inReachOf(path)));
  const [best, next] = Array.from(byFile.values(), (definition) => ({
    definition,
    users: reaches.filter((reach) => reach.has(definition.path)).length,
  })).sort((a, b) => b.users - a.users);
  return best && next && best.users > 2 * next.users ? best.definition : undefined;
}

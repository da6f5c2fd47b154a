/** Which definitions a definition uses. No types are inferred, so a name that could mean several things is left out. */
import type { Lines } from "../../syntax/folds.ts";
import { type LanguageName, languageOf } from "../../syntax/languages.ts";
import { type Reference, referencesIn } from "../../syntax/references.ts";
import { isMinor } from "../index/cards.ts";
import type { PlacedDefinition } from "../index/tables.ts";
import { partsOf } from "../terms.ts";
import type { Imports } from "./imports.ts";

/** In these, a name can come from any file: the linker or a loader finds it. */
const WITHOUT_IMPORTS = new Set<LanguageName | undefined>(["c", "cpp", "ruby", "bash"]);
/** In these, a method calls another of its class by the name alone. */
const IMPLICIT_THIS = new Set<LanguageName | undefined>(["java", "kotlin", "csharp", "cpp", "ruby"]);
const THIS = /^(self|Self|cls|\$?this|super|static|parent)$/;
const GO_RECEIVER = /^func \((\w+) /;
const MOST_REFERENCES = 600;

/** `Cart` for `Cart.total`, and "" for a definition that is in no other. */
export const ownerOf = ({ qualified }: { qualified: string }) => qualified.split(".").at(-2) ?? "";

/** A plain variable is too easily the namesake of a local one. A prototype or an `impl` repeats a name. */
const isTarget = (definition: PlacedDefinition) =>
  isMinor(definition)
    ? /^[A-Z][A-Z\d_]+$/.test(definition.name)
    : !/^(prototype|impl|namespace)$/.test(definition.kind);

/** The source definitions that some lines of a file use, in the order of their first use. */
export async function definitionsUsed(imports: Imports, place: Lines & { path: string }): Promise<PlacedDefinition[]> {
  const { index } = imports;
  const { path, start, end } = place;
  const { text, lines, definitions } = await index.read(path);
  const language = languageOf(path);
  const reach = await imports.inReachOf(path);
  const references = (await referencesIn(path, text, place)).slice(0, MOST_REFERENCES);
  const mentioned = new Set(references.map(({ name }) => name));
  const around = definitions.findLast((each) => each.start <= start && end <= each.end);
  const ownType = around && (around.kind === "method" ? ownerOf(around) : around.name);
  const goReceiver = GO_RECEIVER.exec(lines[(around?.start ?? 0) - 1] ?? "")?.[1];

  /** Tests for the definition that a reference means, surest first. */
  function testsFor({ name, receiver }: Reference): ((definition: PlacedDefinition) => boolean)[] {
    const isMethod = ({ kind }: PlacedDefinition) => kind === "method";
    const isOwn = (each: PlacedDefinition) => isMethod(each) && ownerOf(each) === ownType;
    if (receiver === undefined) {
      const isFree = (each: PlacedDefinition) => !isMethod(each) && (each.depth === 0 || !isMinor(each));
      return [
        (each) => IMPLICIT_THIS.has(language) && isOwn(each),
        (each) => isFree(each) && each.path === path,
        isFree,
      ];
    }
    if (THIS.test(receiver) || receiver === goReceiver) return [isOwn, isMethod];
    const isNamedBy = (whole: string) =>
      receiver !== "" && partsOf(whole).join("").endsWith(partsOf(receiver).join(""));
    return [
      (each) => isNamedBy(ownerOf(each)),
      (each) => !ownerOf(each) && each.path.split(/[/.]/).slice(-3).some(isNamedBy),
      // One word, such as `get` or `push`, is more often the language's own than the project's.
      (each) => mentioned.has(ownerOf(each)) || partsOf(name).length > 1,
    ];
  }

  const used = references.flatMap((reference) => {
    const known = index
      .definitionsNamed(reference.name)
      .filter((each) => isTarget(each) && (WITHOUT_IMPORTS.has(language) || reach.has(each.path)));
    const [first, ...rivals] =
      testsFor(reference)
        .map((test) => known.filter(test))
        .find(({ length }) => length > 0) ?? [];
    // Overloads share a name and a file, and the last of them has the body.
    const isSure = first && rivals.every((each) => each.path === first.path && each.qualified === first.qualified);
    return isSure ? [rivals.at(-1) ?? first] : [];
  });
  const outside = used.filter((each) => each.path !== path || each.end < start || each.start > end);
  return [...new Map(outside.map((each) => [`${each.path} ${each.start}`, each])).values()];
}

/** What a request says to leave alone. Naming it there must not bring it into the prompt. */
import { namedFiles } from "../search/mentions.ts";
import { parseQuery, type Query } from "../search/query.ts";

/** Up to the end of a clause. The dot of `a.py` ends nothing. */
const IN_CLAUSE = String.raw`(?:(?![.!?]\s|[.!?]$|,? but\b|, (?:just|only|then|and)\b|\s\()[^;\n])`;
const ORDER = String.raw`(?<=^|[.!?;:,(*-]\s{0,3}|\b(?:and|but|please|you) )`;
const CHANGE = "(?:touch|chang|modif|edit|alter|renam|rewrit|updat)(?:e|y|ing|ying)?";
const UNCHANGED = "(?:alone|unchanged|untouched|intact|as (?:it )?is|as they are)";
const SPARES = new RegExp(
  [
    `(?:${ORDER}(?:do not|don['’]t|never|must not)|without|no need to) ${CHANGE} ${IN_CLAUSE}{1,300}`,
    `${ORDER}(?:leave|keep) ${IN_CLAUSE}{1,300}? ${UNCHANGED}`,
    `(?<!\\S)\\S{1,200}(?:(?:,| and) \\S{1,200}(?<=[\`)]|\\.\\w+)){0,5} (?:must|should) (?:(?:stay|remain|be left) ${UNCHANGED}|not be (?:touched|edited))`,
  ].join("|"),
  "gim",
);
/** Whoever must keep a function's behaviour is about to work on that function. */
const ASPECT = /\b(behaviou?r|signatures?|interface|api|output|results?|semantics|order|name|what|how)\b/i;

/** Parts a request into what it wants, and its orders to leave something alone. */
export function splitSpared(request: string): { wanted: string; spared: string } {
  const spared: string[] = [];
  const wanted = request.replace(SPARES, (clause) => {
    if (ASPECT.test(clause.replace(/`[^`]*`|\S+[./]\S+/g, ""))) return clause;
    spared.push(clause);
    return "";
  });
  return { wanted, spared: spared.join("\n") };
}

/** Tests for what the request says to leave alone, and does not also ask about. */
export function sparedBy(spared: string, wanted: string, paths: string[]) {
  const [no, yes] = [parseQuery(spared), parseQuery(wanted)];
  const filesIn = (query: Query) => new Set(namedFiles(query, paths).map(({ path }) => path));
  const asked = filesIn(yes);
  const names = no.names.filter(({ name }) => !yes.names.some((each) => each.name === name));
  // "Leave `total` in cart.py alone" spares one definition, and not its file.
  const files = filesIn(parseQuery(spared.replace(/\b(in|of|from) \S+/g, "")));
  const folders = no.places.map(({ path }) => path.replace(/\/?$/, "/"));
  const qualified = names
    .filter(({ name }) => !names.some(({ owner }) => owner === name))
    .filter(({ name, isCode }) => isCode || /^[A-Z]/.test(name))
    .filter(({ name }) => !no.places.some(({ path }) => path.startsWith(`${name}.`)))
    .map(({ name, owner }) => `.${owner && /^[A-Z]/.test(owner) ? `${owner}.` : ""}${name}.`);
  return {
    file: (path: string) => !asked.has(path) && (files.has(path) || folders.some((folder) => path.startsWith(folder))),
    definition: (name: string) => qualified.some((part) => `.${name}.`.includes(part)),
  };
}

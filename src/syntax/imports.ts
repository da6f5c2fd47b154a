/** What a file imports, as it is written. `src/memory/map` finds the files that are meant. */
import type { Node, QueryMatch } from "web-tree-sitter";
import type { LanguageName } from "./languages.ts";

export interface Import {
  /** A path or a qualified name: `./cart.js`, `..shop.tax`, `crate::cart::Cart`. */
  module: string;
  /** In Python, what is taken from the module. Each may be a module itself. */
  names?: string[];
  /** In Go, the name that the file gives the package. */
  alias?: string;
}

export interface Header {
  /** The package or namespace that the file declares. */
  package?: string;
  imports: Import[];
  /** Where an import brings in a whole package, the names in the code tell which of its files are used. */
  mentions?: string[];
}

/** Comments and strings are matched too, so that the names in them are passed over. */
const outsideProse = (name: string) =>
  new RegExp(String.raw`//.*|/\*[^]*?(?:\*/|$)|"(?:\\.|[^"\\\n])*"?|\b(${name})`, "g");
const TYPES_AND_CALLS = outsideProse(String.raw`[A-Z]\w*|\w+(?=\()`);
const MENTIONS: Partial<Record<LanguageName, RegExp>> = {
  go: outsideProse(String.raw`\w+\.[A-Z]\w*`),
  java: TYPES_AND_CALLS,
  kotlin: TYPES_AND_CALLS,
  csharp: TYPES_AND_CALLS,
};

const unquoted = (text: string) => text.slice(1, -1);
const quotedPath = ({ text }: Node): Import[] => [{ module: unquoted(text) }];

/** `import static a.b.C;`, `import a.b.*` and `using X = A.B;` each hold one dotted name. */
function dottedName({ text }: Node): Import[] {
  const name = /(?:import|using)\s+(?:static\s+)?(?:\w+\s*=\s*)?(?:global::)?([\p{L}\p{N}_.]+)/u.exec(text)?.[1];
  return name ? [{ module: name.replace(/\.$/, "") }] : [];
}

/** The last stretch of plain text in a path that is partly computed, as in `"$HERE/lib.sh"` or `__DIR__ . '/lib.php'`. */
function pathEnding({ text }: Node): Import[] {
  const path = /(?<![$\w.-])[\w./-]+(?=["')\s]*$)/.exec(text.slice(-300).replace(/\$\w+/g, " "))?.[0];
  return path ? [{ module: path.replace(/^\//, "./") }] : [];
}

function python(statement: Node): Import[] {
  const plain = (node: Node) => (node.childForFieldName("name") ?? node).text.replace(/\s/g, "");
  const names = statement.childrenForFieldName("name").map(plain);
  const from = statement.childForFieldName("module_name");
  return from ? [{ module: plain(from), names }] : names.map((module) => ({ module }));
}

function go(spec: Node): Import[] {
  const [path, alias] = [spec.childForFieldName("path"), spec.childForFieldName("name")];
  return path ? [{ module: unquoted(path.text), alias: alias?.text }] : [];
}

/** Spells out a list with groups: `a::{b, c::{d as e}}` gives `a::b` and `a::c::d`. */
function ungrouped(list: string): string[] {
  const paths: string[] = [];
  const prefixes = [""];
  const code = list.replace(/\/\/.*|\sas\s+\w+/g, "");
  for (const [, path = "", after] of code.matchAll(/([\w:\\*#]*)\s*([{},;]|$)/g)) {
    const whole = prefixes.at(-1) + path;
    if (after === "{") prefixes.push(whole);
    else if (path) paths.push(whole);
    if (after === "}") prefixes.pop();
  }
  return paths;
}

function rust(node: Node): Import[] {
  const declared = node.type === "mod_item" && node.childForFieldName("name");
  const paths = declared ? [`self::${declared.text}`] : ungrouped(node.text);
  // Within `mod tests { … }`, `super` is the file itself.
  let inner = "";
  for (let at = node.parent; at; at = at.parent) {
    if (at.type === "mod_item") inner = `${at.childForFieldName("name")?.text}::${inner}`;
  }
  return paths.map((path) => ({ module: inner && /^(self|super)\b/.test(path) ? `self::${inner}${path}` : path }));
}

function php(node: Node): Import[] {
  if (node.type !== "namespace_use_declaration") return pathEnding(node);
  return ungrouped(node.text).map((name) => ({ module: name.replace(/^\\/, "") }));
}

function ruby(call: Node): Import[] {
  const path = unquoted(call.childForFieldName("arguments")?.lastNamedChild?.text ?? "");
  return [{ module: call.text.startsWith("require_relative") ? `./${path}` : path }];
}

/** `<a.h>` keeps its brackets, since it is looked for in other places than `"a.h"`. */
const include = (path: Node): Import[] => (path.type === "string_literal" ? quotedPath(path) : [{ module: path.text }]);

/** How to read the node that a language's query captures as `@import`. */
const READERS: Record<LanguageName, (node: Node) => Import[]> = {
  typescript: quotedPath,
  tsx: quotedPath,
  javascript: quotedPath,
  python,
  go,
  rust,
  java: dottedName,
  kotlin: dottedName,
  csharp: dottedName,
  c: include,
  cpp: include,
  ruby,
  php,
  bash: pathEnding,
};

export function headerOf(language: LanguageName, matches: QueryMatch[], text: string): Header {
  const header: Header = { imports: [] };
  for (const { captures } of matches) {
    for (const { name, node } of captures) {
      if (name === "import") header.imports.push(...READERS[language](node));
      else if (name === "package") header.package ??= node.text;
    }
  }
  const mention = MENTIONS[language];
  if (mention) header.mentions = [...new Set(text.matchAll(mention).flatMap(([, name]) => (name ? [name] : [])))];
  return header;
}

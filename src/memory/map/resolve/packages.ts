/** Languages that import packages and not files. An import leads to those of the package's files that define what is used. */
import { dirname, join } from "node:path";
import { languageOf } from "../../../syntax/languages.ts";
import { nearest, type Resolver, type Tree } from "./tree.ts";

const goFilesIn = (folder: string, tree: Tree) =>
  tree.filesIn(folder).filter((path) => path.endsWith(".go") && !path.endsWith("_test.go"));

export const resolveGo: Resolver = ({ module, alias }, { mentions = [] }, tree) => {
  const modules = tree.packages("go.mod", (text) => /^module\s+"?([^\s"]+)/m.exec(text)?.[1]);
  const [own] = [...modules]
    .filter(([name]) => `${module}/`.startsWith(`${name}/`))
    .sort(([a], [b]) => b.length - a.length);
  const files = own ? goFilesIn(join(own[1], `.${module.slice(own[0].length)}`), tree) : [];
  const nameOf = (path: string) => tree.keep(`package ${path}`, () => tree.index.storedHeader(path)?.package);
  const qualifiers = new Set(alias ? [alias] : files.map(nameOf));
  const used = mentions.map((each) => each.split(".")).flatMap(([from, name]) => (qualifiers.has(from) && name) || []);
  const defining = tree.defining(files, new Set(used));
  // A package that is imported only for its side effects stands for itself by its first file.
  return defining.length > 0 ? defining : files.slice(0, 1);
};

/** Java, Kotlin, C# and PHP, whose files declare their package. A name is a package, or something in one. */
export const resolveDeclared: Resolver = ({ module }, { path, mentions }, tree) => {
  const separator = languageOf(path) === "php" ? "\\" : ".";
  const filesOf = (name: string) => tree.keep(`files of ${name}`, () => tree.index.filesOfPackage(name));
  const parts = module.split(separator);
  for (let name = parts.pop(); name && parts.length > 0; name = parts.pop()) {
    const defining = tree.defining(filesOf(parts.join(separator)), new Set([name]));
    if (defining.length > 0) return nearest(defining, path);
  }
  return tree.defining(filesOf(module), new Set(mentions));
};

/** The other files whose names a file can use with no import. */
export function packageMates(path: string, declared: string | undefined, tree: Tree): string[] {
  if (languageOf(path) === "go") return goFilesIn(dirname(path), tree);
  return declared ? tree.index.filesOfPackage(declared) : [];
}

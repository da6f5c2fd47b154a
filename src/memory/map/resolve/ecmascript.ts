/** JavaScript and TypeScript: relative paths, the aliases of `tsconfig.json`, and the project's own packages. */
import { basename, join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { readText } from "../../files.ts";
import { foldersUpFrom, type Resolver, type Tree } from "./tree.ts";

const TYPED = [".ts", ".tsx", ".d.ts", ".mts", ".d.mts", ".cts", ".d.cts"];
const PLAIN = [".js", ".jsx", ".mjs", ".cjs"];
const CONFIG = /^[tj]sconfig\b.*\.json$/;
const BUILT = /^(\.\/)?(dist|build|lib|out)\/((esm?|cjs|types)\/)?/;

export const resolveEcmascript: Resolver = ({ module }, { path }, tree) => {
  const isTyped = /\.[cm]?tsx?$/.test(path);
  const folders = foldersUpFrom(path);
  // A bundler's `?raw` is no part of the path.
  const name = module.replace(/\?.*/, "");
  const places = /^\.\.?(\/|$)/.test(name)
    ? [join(folders[0] ?? "", name)]
    : [...folders.flatMap((folder) => aliased(name, folder, tree)), ...inOwnPackage(name, tree)];
  for (const place of places) {
    const found = tree.firstOf(spellings(place, isTyped));
    const entry =
      found.length > 0 ? found : tree.firstOf(entriesOf(place, tree).flatMap((each) => spellings(each, isTyped)));
    if (entry.length > 0) return entry;
  }
  return [];
};

/** The files that a path may stand for, likeliest first. TypeScript says `./a.js` to mean `a.ts`. */
function spellings(path: string, isTyped: boolean): string[] {
  if (path.endsWith("/") || basename(path) === ".") return [];
  const [, stem = path, flavour = ""] = /^(.*)\.([cm]?)jsx?$/.exec(path) ?? [];
  const sources = stem === path ? [] : [`${stem}.${flavour}ts`, `${stem}.tsx`, `${stem}.d.${flavour}ts`];
  const extended = [...(isTyped ? [...TYPED, ...PLAIN] : [...PLAIN, ...TYPED]), ".json", ".vue"].map(
    (end) => path + end,
  );
  return isTyped ? [...sources, path, ...extended] : [path, ...sources, ...extended];
}

/** What importing a folder loads. */
function entriesOf(folder: string, tree: Tree): string[] {
  const { source, main } = jsonAt(join(folder, "package.json"), tree);
  return [...stringsIn([source, main]).flatMap(withSource), "index"].map((entry) => join(folder, entry));
}

/** A manifest names what a build writes. Its source is the better answer, and often the only one. */
const withSource = (path: string) => [path.replace(BUILT, "src/").replace(/(\.d)?\.[cm]?[jt]s$/, ""), path];

/** The paths that the settings in one folder give to a name. */
function aliased(name: string, folder: string, tree: Tree): string[] {
  if (name.startsWith("#") && tree.has(folder, "package.json")) {
    const targets = lookUp(name, jsonAt(join(folder, "package.json"), tree).imports);
    if (targets.length > 0) return targets.flatMap(withSource).map((target) => join(folder, target));
  }
  const configs = tree.keep(`configs ${folder}`, () =>
    tree
      .filesIn(folder)
      .filter((path) => CONFIG.test(basename(path)))
      .sort((a, b) => a.length - b.length),
  );
  return configs.flatMap((config) => {
    const { baseUrl, paths } = fieldsOf(jsonAt(config, tree).compilerOptions);
    const [base] = stringsIn(baseUrl);
    return [...lookUp(name, paths), ...(base === undefined ? [] : [name])].map((to) => join(folder, base ?? "", to));
  });
}

/** The paths that a name such as `@shop/cart/total` may mean, if the project holds that package. */
function inOwnPackage(name: string, tree: Tree): string[] {
  const [, own = "", rest = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)/.exec(name) ?? [];
  const folder = tree.packages("package.json", (text) => stringsIn(fieldsOf(parseJsonc(text)).name)[0]).get(own);
  if (!folder) return [];
  const { exports } = jsonAt(join(folder, "package.json"), tree);
  const hasSubpaths = Object.keys(fieldsOf(exports)).some((key) => key.startsWith("."));
  const exported = lookUp(`.${rest}`, hasSubpaths ? exports : { ".": exports });
  return [...exported.flatMap(withSource), rest || "/", `src${rest}`].map((path) => join(folder, path));
}

/** The targets of `name` in a table whose keys may hold one `*`. The key that says most comes first. */
function lookUp(name: string, table: unknown): string[] {
  const fixedPart = (key: string) => (key.includes("*") ? key.indexOf("*") : Number.MAX_SAFE_INTEGER);
  return Object.entries(fieldsOf(table))
    .sort(([a], [b]) => fixedPart(b) - fixedPart(a))
    .flatMap(([key, targets]) => {
      const [before = "", after] = key.split("*");
      if (after === undefined) return key === name ? stringsIn(targets) : [];
      if (!name.startsWith(before) || !name.endsWith(after)) return [];
      const middle = name.slice(before.length, name.length - after.length);
      return stringsIn(targets).map((target) => target.replace("*", () => middle));
    });
}

/** These files come with the project, so no field can be trusted to have its usual type. */
const jsonAt = (path: string, tree: Tree) =>
  tree.keep(`json ${path}`, () => fieldsOf(tree.has(path) && parseJsonc(readText(tree.index.root, path) ?? "")));

const fieldsOf = (value: unknown): Record<string, unknown> => (typeof value === "object" ? { ...value } : {});

const stringsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(fieldsOf(value)).flatMap(stringsIn);

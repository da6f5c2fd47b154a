/** Python: relative imports, and absolute ones from each folder that may be on the import path. */
import { basename, dirname, join } from "node:path";
import { foldersUpFrom, nearest, type Resolver, type Tree } from "./tree.ts";

const ENDINGS = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"];

/** `from a import b` means the module `a.b` if there is one, and else `a`. */
export const resolvePython: Resolver = ({ module, names = [] }, { path }, tree) => {
  const dots = module.length - module.replace(/^\.+/, "").length;
  const own = module.slice(dots).replaceAll(".", "/");
  const find = (name: string) =>
    dots > 0 ? fileOf(join(dirname(path), "../".repeat(dots - 1), name), tree) : absolute(name, path, tree);
  if (names.length === 0) return find(own);
  return names.flatMap((name) => {
    const inner = find(join(own, name));
    return inner.length > 0 ? inner : find(own);
  });
};

const fileOf = (module: string, tree: Tree) => tree.firstOf(ENDINGS.map((ending) => module + ending));

function absolute(module: string, importer: string, tree: Tree): string[] {
  const [top = "", ...inner] = module.split("/");
  // The project's folder may itself be the package.
  if (tree.has("__init__.py") && top === basename(tree.index.root)) return fileOf(join(".", ...inner), tree);
  const fits = ENDINGS.flatMap((ending) =>
    tree
      .keep(`ending ${module}${ending}`, () => tree.endingWith(module + ending))
      .filter((path) => isOnPath(path.slice(0, -(module + ending).length), top, importer, tree)),
  );
  return nearest(fits, importer);
}

/** Whether `importer` can import `top` from the folder `root`, which is "" or ends in a slash. */
function isOnPath(root: string, top: string, importer: string, tree: Tree): boolean {
  const isPackage = (folder: string) => tree.has(folder, "__init__.py");
  // Within a package, `import json` is the standard library's, even beside a `json.py`.
  if (root === "" ? isPackage(".") && !isPackage(top) : isPackage(root) && root !== "src/") return false;
  if (importer.startsWith(root)) return true;
  const isInPackage = foldersUpFrom(root + top).some(isPackage);
  return !isInPackage && (isPackage(root + top) || basename(root) === "src");
}

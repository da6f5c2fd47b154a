/** Rust: a path of modules leads through folders, as far as there are files for it. */
import { basename, dirname, join } from "node:path";
import { foldersUpFrom, type Resolver, type Tree } from "./tree.ts";

const ROOT_FILES = ["mod.rs", "lib.rs", "main.rs"];
/** Each file straight in one of these folders is a crate of its own. */
const CRATE_FOLDERS = /^(tests|examples|benches|bin)$/;

export const resolveRust: Resolver = ({ module }, { path }, tree) => {
  const [first = "", ...rest] = module.replace(/^::/, "").split("::");
  const isRoot = ROOT_FILES.includes(basename(path)) || CRATE_FOLDERS.test(basename(dirname(path)));
  const here = isRoot ? dirname(path) : path.slice(0, -".rs".length);
  const fileOf = (folder: string) =>
    folder === here ? [path] : tree.firstOf([`${folder}.rs`, ...ROOT_FILES.map((name) => join(folder, name))]);
  const isLocal = first === "self" || first === "super" || fileOf(join(here, first)).length > 0;
  let folder = isLocal ? here : crateFolder(first, path, tree);
  if (folder === undefined) return [];
  let found = fileOf(folder);
  for (const part of isLocal ? [first, ...rest] : rest) {
    if (part !== "self") folder = join(folder, part === "super" ? ".." : part);
    const file = fileOf(folder);
    if (file.length > 0) found = file;
  }
  return found;
};

/** The folder of the crate that a path begins with, if it is one of the project's. */
function crateFolder(name: string, importer: string, tree: Tree): string | undefined {
  if (name === "crate") return foldersUpFrom(importer).find((at) => tree.has(at, "lib.rs") || tree.has(at, "main.rs"));
  const nameIn = (text: string) => /^\[package\][\s\S]*?^name\s*=\s*"(.+)"/m.exec(text)?.[1]?.replaceAll("-", "_");
  const crate = tree.packages("Cargo.toml", nameIn).get(name);
  return crate && join(crate, "src");
}

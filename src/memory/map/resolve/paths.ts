/** Languages that name a file by its path, from the importer's folder or from a search path that only the build knows. */
import { dirname, join } from "node:path";
import { nearest, type Resolver } from "./tree.ts";

export const resolvePath: Resolver = ({ module }, { path }, tree) => {
  const beside = tree.firstOf([join(dirname(path), module)]);
  return beside.length > 0 ? beside : nearest(tree.endingWith(module.replace(/^(\.\.?\/)+/, "")), path);
};

/** `<time.h>` is the system's, unless the project offers it in a folder of headers. */
export const resolveInclude: Resolver = ({ module }, importer, tree) => {
  if (!module.startsWith("<")) return resolvePath({ module }, importer, tree);
  const name = module.slice(1, -1);
  return nearest(tree.endingWith(name.includes("/") ? name : `include/${name}`), importer.path);
};

/** `require` looks in `lib`, and a test run adds its own folder. */
export const resolveRuby: Resolver = ({ module }, { path }, tree) => {
  const file = module.endsWith(".rb") ? module : `${module}.rb`;
  if (file.startsWith(".")) return tree.firstOf([join(dirname(path), file)]);
  return nearest(
    ["lib", "test", "spec"].flatMap((folder) => tree.endingWith(`${folder}/${file}`)),
    path,
  );
};

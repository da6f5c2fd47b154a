/** Fails if an import points up the layers, crosses between the bottom ones, or closes a cycle of files. */
import { dirname, join } from "node:path";

/** Top first. Folders in one row do not import one another. */
const LAYERS = [
  ["src/cli"],
  ["src/server", "src/acp", "src/mcp-server"],
  ["src/git"],
  ["views"],
  ["src/engine"],
  ["src/context"],
  ["src/tools"],
  ["src/memory", "src/risk"],
  ["src/task"],
  ["src/model", "src/secrets", "src/journal", "src/mcp"],
  ["src/shell"],
  ["src/checks", "src/edit"],
  ["src/files"],
  ["src/syntax"],
  ["src/config"],
  ["src/base"],
  ["wasm"],
];

const folderOf = (path: string) => LAYERS.flat().find((folder) => path.startsWith(`${folder}/`));
const rankOf = (path: string) => LAYERS.findIndex((row) => row.includes(folderOf(path) ?? ""));

const faults: string[] = [];
/** What each file imports, types and imports on demand included. */
const imports = new Map<string, Set<string>>();

for (const file of new Bun.Glob("{src,views,wasm}/**/*.{ts,tsx}").scanSync()) {
  const source = await Bun.file(file).text();
  const paths = source.matchAll(/(?:from |import\(|import )"(\.[^"]+\.tsx?)"/g);
  const targets = new Set(paths.map(([, path = ""]) => join(dirname(file), path)));
  imports.set(file, targets);
  if (rankOf(file) < 0) faults.push(`${file} is in no layer`);
  for (const target of targets) {
    if (folderOf(target) !== folderOf(file) && rankOf(target) <= rankOf(file)) faults.push(`${file} imports ${target}`);
  }
}

const cleared = new Set<string>();
function visit(file: string, trail: string[]): void {
  if (trail.includes(file)) faults.push(`cycle: ${[...trail.slice(trail.indexOf(file)), file].join(" → ")}`);
  else if (!cleared.has(file)) for (const next of imports.get(file) ?? []) visit(next, [...trail, file]);
  cleared.add(file);
}
for (const file of imports.keys()) visit(file, []);

console.log(faults.length > 0 ? faults.join("\n") : `Imports point one way in ${imports.size} files.`);
process.exit(faults.length > 0 ? 1 : 0);

/**
 * Compares the imports of `loa map --json` with those that the language's own tool finds:
 * `bun scripts/bench/map.ts python|go|typescript FOLDER…`. With VERBOSE set, it lists the edges that differ.
 *
 * Python and TypeScript are compared file by file. Go imports packages, so it is compared folder by folder.
 * Only the files that the tool reads are counted, and of those not the vendored and generated ones, which the map leaves out.
 */
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { $ } from "bun";
import { kindOf } from "../../src/memory/files.ts";

type Edge = { from: string; to: string };
type Truth = { files: string[]; imports: Edge[]; unit?: (path: string) => string };

const repository = join(import.meta.dir, "../..");
const loa = process.env.LOA_BIN ?? join(repository, "dist/loa");

const python = (root: string): Promise<Truth> => $`python3 ${join(import.meta.dir, "map-imports.py")}`.cwd(root).json();

async function go(root: string): Promise<Truth> {
  const fields = "ImportPath,Dir,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Imports,TestImports,XTestImports";
  const output = await $`go list -e -mod=mod -json=${fields} ./...`.cwd(root).quiet().text();
  const packages = output.split(/(?<=^})\n/m).flatMap((text) => (text ? [JSON.parse(text)] : []));
  const folders = new Map(packages.map(({ ImportPath, Dir }) => [ImportPath, relative(root, Dir)]));
  const all = (one, keys: string[]): string[] => keys.flatMap((key) => one[key] ?? []);
  const inPackage = (name: string, file: string) => join(folders.get(name) ?? "", file);
  return {
    files: packages.flatMap((one) =>
      all(one, ["GoFiles", "CgoFiles", "TestGoFiles", "XTestGoFiles"]).map((file) => inPackage(one.ImportPath, file)),
    ),
    imports: packages.flatMap((one) =>
      all(one, ["Imports", "TestImports", "XTestImports"])
        .filter((name) => folders.has(name))
        .map((name) => ({ from: inPackage(one.ImportPath, "any.go"), to: inPackage(name, "any.go") })),
    ),
    unit: dirname,
  };
}

/** The compiler says why it read each file. A package with no settings of its own gets those of a bundler. */
async function typescript(root: string): Promise<Truth> {
  const sources = [...new Bun.Glob("**/*.{ts,tsx,mts,cts}").scanSync(root)].filter(
    (path) => kindOf(path) !== "generated",
  );
  const settings = existsSync(join(root, "tsconfig.json"))
    ? []
    : ["--module", "preserve", "--jsx", "preserve", ...sources];
  const tsc = join(repository, "node_modules/.bin/tsc");
  const output = await $`${tsc} --explainFiles --listFilesOnly ${settings}`.cwd(root).nothrow().text();
  const truth: Truth = { files: [], imports: [] };
  for (const line of output.split("\n")) {
    const from = /^\s+Imported via .* from file '(.*?)'/.exec(line)?.[1];
    if (/^\S/.test(line)) truth.files.push(line);
    else if (from) truth.imports.push({ from, to: truth.files.at(-1) ?? "" });
  }
  return { ...truth, files: truth.files.filter((path) => !path.startsWith("..")) };
}

const [language = "", ...folders] = process.argv.slice(2);
const tool = { python, go, typescript }[language];
if (!tool || folders.length === 0) throw new Error("Usage: bun scripts/bench/map.ts python|go|typescript FOLDER…");

for (const folder of folders) {
  const root = realpathSync(resolve(folder));
  const { files, imports, unit } = await tool(root);
  const read = new Set(files);
  const spelt = (edges: Edge[]) =>
    new Set(
      edges
        .filter(({ from, to }) => kindOf(from) !== "generated" && kindOf(to) !== "generated")
        .map(({ from, to }) => (unit ? [unit(from), unit(to)] : [from, to]))
        .filter(([from, to]) => from !== to)
        .map((ends) => ends.join(" -> ")),
    );
  const mapped: Edge[] = (await $`${loa} map --json`.cwd(root).json()).imports;
  const ours = spelt(mapped.filter(({ from }) => read.has(from)));
  const theirs = spelt(imports.filter(({ from, to }) => unit || (read.has(from) && read.has(to))));
  const agreed = ours.intersection(theirs).size;
  const share = ({ size }: Set<string>) => `${((100 * agreed) / size).toFixed(1)}% of ${size}`;
  console.log(`${folder}: the map has ${share(theirs)} edges of the tool's; the tool has ${share(ours)} of the map's`);
  if (!process.env.VERBOSE) continue;
  for (const edge of theirs.difference(ours)) console.log(`  missing ${edge}`);
  for (const edge of ours.difference(theirs)) console.log(`  extra ${edge}`);
}

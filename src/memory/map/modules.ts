/** The map of one part of the project: its files gathered into modules, and what each module uses. */
import { dirname } from "node:path";
import { kindOf } from "../files.ts";
import { sum } from "../search/scorer.ts";
import { circlesIn } from "./circles.ts";
import type { Edge, ImportGraph } from "./imports.ts";

export interface Link {
  path: string;
  /** How many imports of one file by another it stands for. */
  imports: number;
}

export interface Module {
  /** Of a folder or a file. A folder's module leaves out the subfolders and files that are modules themselves. */
  path: string;
  isFile: boolean;
  files: number;
  lines: number;
  /** Strongest first. These may lie outside the part that is mapped. */
  uses: Link[];
  usedBy: Link[];
}

export interface CodeMap {
  /** The folder or file that is mapped. The whole project is ".". */
  path: string;
  modules: Module[];
  /** Groups of modules that use one another, and the same for files. */
  circles: string[][];
  fileCircles: string[][];
  /** Every import by a file under `path`, those of tests and examples too. */
  imports: Edge[];
  /** Indexing has not reached all files yet. */
  isPartial: boolean;
}

type CodeFile = ImportGraph["files"][number];
type Group = [path: string, files: CodeFile[]];

const MOST_MODULES = 30;
/** A module with more than this share of the lines hides too much, and is opened. */
const LARGE_SHARE = 1 / 3;

export const isWithin = (folder: string, path: string): boolean =>
  folder === "." || path === folder || path.startsWith(`${folder}/`);

/** The nearest of `folder` and those above it that holds `path`. */
const sharedFolder = (folder: string, path: string): string =>
  isWithin(folder, path) ? folder : sharedFolder(dirname(folder), path);

const linesOf = (files: CodeFile[]) => sum(files.map(({ lines }) => lines));

/** The entry of `folder` that is `path` or holds it. */
const entryOf = (folder: string, path: string) =>
  path
    .split("/")
    .slice(0, folder === "." ? 1 : folder.split("/").length + 1)
    .join("/");

/** A group's subfolders, beside one group of its own files. If it has no subfolders, its files. */
function opened([folder, files]: Group): Group[] {
  const isOwn = ({ path }: CodeFile) => dirname(path) === folder;
  const staysWhole = !files.every(isOwn);
  return [...Map.groupBy(files, (file) => (staysWhole && isOwn(file) ? folder : entryOf(folder, file.path)))];
}

/** Opens the largest group again and again, while the map stays small enough to take in. */
function groupsOf(path: string, files: CodeFile[], isOverview: boolean): Group[] {
  const isClosed = ([path, files]: Group) => files[0]?.path !== path;
  const groups = new Map<string, CodeFile[]>(files.length > 0 ? [[path, files]] : []);
  for (;;) {
    const [largest] = [...groups].filter(isClosed).sort(([, a], [, b]) => linesOf(b) - linesOf(a));
    if (!largest) break;
    const parts = opened(largest);
    const share = linesOf(largest[1]) / linesOf(files);
    const isWorthIt =
      groups.size + parts.length <= MOST_MODULES
        ? share > LARGE_SHARE
        : share > 2 * LARGE_SHARE && parts.every(isClosed);
    if (groups.size > 1 && !isWorthIt) break;
    groups.delete(largest[0]);
    for (const [part, own] of parts) groups.set(part, own);
  }
  // In a folder that a person has opened, the files are what they came to see.
  const own = isOverview ? [] : (groups.get(path) ?? []);
  if (own.length > 0) groups.delete(path);
  for (const file of own) groups.set(file.path, [file]);
  return [...groups];
}

/** Keeps the largest groups, and gathers the others under the nearest folder that holds them all, which is `rest`. */
function fewEnough(groups: Group[]): { groups: Group[]; rest?: string } {
  if (groups.length <= MOST_MODULES) return { groups };
  const kept = groups.toSorted(([, a], [, b]) => linesOf(b) - linesOf(a));
  const small = kept.splice(MOST_MODULES - 1);
  const rest = small.map(([path]) => path).reduce(sharedFolder);
  const files = [...small, ...kept.filter(([path]) => path === rest)].flatMap(([, own]) => own);
  return { groups: [...kept.filter(([path]) => path !== rest), [rest, files]], rest };
}

/**
 * With no path, an overview of the project. Modules are made of source files, since tests use everything and would
 * blur the picture. A folder of tests is mapped as it is.
 */
export function mapOf(graph: ImportGraph, asked?: string): CodeMap {
  const path = asked ?? ".";
  const inside = graph.files.filter((file) => isWithin(path, file.path));
  const source = inside.filter((file) => kindOf(file.path) === "source");
  const isOverview = asked === undefined;
  const all = groupsOf(path, source.length > 0 ? source : inside, isOverview);
  const { groups, rest } = isOverview ? fewEnough(all) : { groups: all };
  groups.sort(([a], [b]) => (a < b ? -1 : 1));
  const homes = new Map(groups.flatMap(([module, files]) => files.map((file) => [file.path, module] as const)));
  const isOneFile = homes.has(path);

  /** Code outside is named by the first folder in which its path departs from the mapped one. */
  function moduleOf(file: string): string | undefined {
    if (homes.has(file) || isOneFile) return homes.get(file) ?? file;
    if (kindOf(file) !== "source" || isWithin(path, file)) return undefined;
    return entryOf(sharedFolder(path, file), file);
  }
  const between = graph.imports.flatMap((edge) => {
    const [from, to] = homes.has(edge.from) || homes.has(edge.to) ? [edge.from, edge.to].map(moduleOf) : [];
    return from && to && from !== to ? [{ from, to }] : [];
  });
  const [outgoing, incoming] = [Map.groupBy(between, ({ from }) => from), Map.groupBy(between, ({ to }) => to)];
  const links = (edges: Edge[] = [], end: keyof Edge): Link[] =>
    Array.from(
      Map.groupBy(edges, (edge) => edge[end]),
      ([path, { length }]) => ({ path, imports: length }),
    ).sort((a, b) => b.imports - a.imports);
  const modules = groups.map(([module, files]) => ({
    path: module,
    isFile: files[0]?.path === module,
    files: files.length,
    lines: linesOf(files),
    uses: links(outgoing.get(module), "to"),
    usedBy: links(incoming.get(module), "from"),
  }));
  // What is gathered only for being small would close circles that the code does not have.
  const names = new Set(homes.values().filter((module) => module !== rest));
  // A long circle is printed only in part, so the files that were asked about come first.
  const fileCircles = circlesIn(graph.imports)
    .filter((circle) => circle.some((file) => homes.has(file)))
    .map((circle) => circle.sort((a, b) => Number(homes.has(b)) - Number(homes.has(a))));
  const circles = circlesIn(between.filter(({ from, to }) => names.has(from) && names.has(to)));
  return {
    path,
    modules,
    circles,
    fileCircles: fileCircles.filter((files) => !circles.some((modules) => Bun.deepEquals(files, modules))),
    imports: graph.imports.filter(({ from }) => isWithin(path, from)),
    isPartial: graph.isPartial,
  };
}

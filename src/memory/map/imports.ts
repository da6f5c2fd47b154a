/**
 * Which file imports which. The index holds each import as it is written, and it is resolved when it is asked for,
 * since a new file can change what an old import means.
 */
import { Pace } from "../../base/pace.ts";
import { within } from "../../base/within.ts";
import type { Header } from "../../syntax/imports.ts";
import { type LanguageName, languageOf } from "../../syntax/languages.ts";
import type { WordIndex } from "../index/word-index.ts";
import { resolveEcmascript } from "./resolve/ecmascript.ts";
import { packageMates, resolveDeclared, resolveGo } from "./resolve/packages.ts";
import { resolveInclude, resolvePath, resolveRuby } from "./resolve/paths.ts";
import { resolvePython } from "./resolve/python.ts";
import { resolveRust } from "./resolve/rust.ts";
import { type Resolver, Tree } from "./resolve/tree.ts";

export interface Edge {
  from: string;
  to: string;
}

export interface ImportGraph {
  files: { path: string; lines: number }[];
  imports: Edge[];
  /** Some files are not parsed yet. */
  isPartial: boolean;
}

const RESOLVERS: Record<LanguageName, Resolver> = {
  typescript: resolveEcmascript,
  tsx: resolveEcmascript,
  javascript: resolveEcmascript,
  python: resolvePython,
  go: resolveGo,
  rust: resolveRust,
  java: resolveDeclared,
  kotlin: resolveDeclared,
  csharp: resolveDeclared,
  php: (imported, ...rest) => (imported.module.includes(".") ? resolvePath : resolveDeclared)(imported, ...rest),
  c: resolveInclude,
  cpp: resolveInclude,
  ruby: resolveRuby,
  bash: resolvePath,
};

/** A file that mostly passes on what other files define. */
const FACADE = /(^|\/)(__init__|index|mod|lib)\.\w+$/;
const MOST_IN_REACH = 400;

/** The imports of the files as they are now. Make one for each request. */
export class Imports {
  #tree: Tree | undefined;
  readonly #known = new Map<string, Promise<string[]>>();

  constructor(readonly index: WordIndex) {}

  get #files(): Tree {
    this.#tree ??= new Tree(this.index);
    return this.#tree;
  }

  /** The project's files that a file imports, in the order of its imports. */
  of(path: string): Promise<string[]> {
    return this.#known.getOrInsertComputed(path, async () => this.#resolve(path, await this.index.header(path)));
  }

  /** The files whose names a file can use: itself, its package, its imports, and what those pass on. */
  async inReachOf(path: string): Promise<Set<string>> {
    const reached = new Set([path, ...(await this.of(path))]);
    for (const file of reached) {
      if (reached.size < MOST_IN_REACH && FACADE.test(file)) for (const next of await this.of(file)) reached.add(next);
    }
    return reached.union(new Set(packageMates(path, this.index.storedHeader(path)?.package, this.#files)));
  }

  /** Of all the files that are parsed so far. */
  async graph(): Promise<Omit<ImportGraph, "isPartial">> {
    const pace = new Pace(this.index.signal);
    const files = this.index.codeFiles();
    const imports: Edge[] = [];
    for (const { path: from } of files) {
      if (pace.due) await pace.rest();
      for (const to of this.#resolve(from, this.index.storedHeader(from)).sort()) imports.push({ from, to });
    }
    return { files, imports };
  }

  #resolve(path: string, header: Header | undefined): string[] {
    const language = languageOf(path);
    if (!language || !header) return [];
    const importer = { ...header, path };
    const found = header.imports.flatMap((imported) => RESOLVERS[language](imported, importer, this.#files));
    return [...new Set(found)].filter((file) => file !== path);
  }
}

/** A scan keeps its list of files while nothing changes, so the list says for how long a graph holds. */
const graphs = new WeakMap<WordIndex["files"], ImportGraph>();

/** Every import among the files of the latest scan, or among those that are parsed after `patienceMs`. */
export async function importGraph(index: WordIndex, patienceMs: number): Promise<ImportGraph> {
  const { files } = index;
  const known = graphs.get(files);
  if (known) return known;
  const parseAll = async () => {
    await index.catchUp();
    await index.parseRest();
    return true;
  };
  const isPartial = !(await within(patienceMs, parseAll()));
  const graph = { ...(await new Imports(index).graph()), isPartial };
  if (!isPartial) graphs.set(files, graph);
  return graph;
}

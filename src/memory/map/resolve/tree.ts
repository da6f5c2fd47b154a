/** The project's files, with the look-ups that finding an imported file takes. Answers are kept, so it serves one request. */
import { basename, dirname, join } from "node:path";
import { foldersAbove } from "../../../files/paths.ts";
import type { Header, Import } from "../../../syntax/imports.ts";
import { kindOf, readText } from "../../files.ts";
import type { WordIndex } from "../../index/word-index.ts";

export type Importer = Header & { path: string };

/** Gives the project's files that an import means, and none for one from outside the project. */
export type Resolver = (imported: Import, importer: Importer, tree: Tree) => string[];

/** The folders that hold a path, innermost first. The project's root is ".". */
export const foldersUpFrom = (path: string): string[] => [...foldersAbove(path).filter(Boolean).reverse(), "."];

/** How many folders two paths share, from the root down. */
export const sharedDepth = (a: string, b: string): number =>
  foldersUpFrom(a).filter((folder) => b.startsWith(`${folder}/`)).length;

/** The one of `paths` that lies nearest to `origin`, as a list. */
export const nearest = (paths: string[], origin: string): string[] =>
  paths.toSorted((a, b) => sharedDepth(origin, b) - sharedDepth(origin, a) || a.length - b.length).slice(0, 1);

export class Tree {
  readonly #paths: Set<string>;
  readonly #byName: Map<string, string[]>;
  readonly #byFolder: Map<string, string[]>;
  readonly #kept = new Map<string, unknown>();

  constructor(readonly index: WordIndex) {
    const paths = index.paths.sort();
    this.#paths = new Set(paths);
    this.#byName = Map.groupBy(paths, (path) => basename(path));
    this.#byFolder = Map.groupBy(paths, (path) => dirname(path));
  }

  has(...parts: string[]): boolean {
    return this.#paths.has(join(...parts));
  }

  /** The first of the paths that exists, as a list. */
  firstOf(paths: string[]): string[] {
    const found = paths.find((path) => this.has(path));
    return found ? [join(found)] : [];
  }

  filesIn(folder: string): string[] {
    return this.#byFolder.get(folder) ?? [];
  }

  /** The files whose path is `tail`, or ends with it after a slash. */
  endingWith(tail: string): string[] {
    return (this.#byName.get(basename(tail)) ?? []).filter((path) => path === tail || path.endsWith(`/${tail}`));
  }

  /** Computes once for each key. */
  keep<T>(key: string, compute: () => T): T {
    return this.#kept.getOrInsertComputed(key, compute) as T;
  }

  /** The folders of the project's own packages, by the name that `nameIn` reads from each manifest, such as `go.mod`. */
  packages(manifest: string, nameIn: (text: string) => string | undefined): Map<string, string> {
    return this.keep(`packages ${manifest}`, () => {
      const own = this.endingWith(manifest).filter((path) => kindOf(path) !== "generated");
      // Of two with one name, the outer one is set last, and wins.
      own.sort((a, b) => b.length - a.length);
      const named = own.map((path) => [nameIn(readText(this.index.root, path) ?? ""), dirname(path)] as const);
      return new Map(named.flatMap(([name, folder]) => (name ? [[name, folder]] : [])));
    });
  }

  /** Those of `paths` that define one of the names, outside any type. */
  defining(paths: string[], names: Set<string>): string[] {
    return paths.filter((path) => !this.#outerNames(path).isDisjointFrom(names));
  }

  #outerNames(path: string): Set<string> {
    return this.keep(`names ${path}`, () => {
      const all = this.index.storedDefinitions(path);
      const scopes = ["", ...all.filter(({ kind }) => kind === "namespace").map(({ qualified }) => `${qualified}.`)];
      const outer = all.filter(({ name, qualified }) => scopes.some((scope) => qualified === scope + name));
      return new Set(outer.map(({ name }) => name));
    });
  }
}

/** Finds the files and definitions that a query names. */
import { basename } from "node:path";
import type { PathMention } from "../../base/paths-in-text.ts";
import type { PlacedDefinition } from "../index/tables.ts";
import type { WordIndex } from "../index/word-index.ts";
import { type Name, namedPlaces, type SearchQuery } from "./query.ts";

/** A mention, with the path of a file of the project that fits it. */
export interface NamedFile extends PathMention {
  /** How many files fit the mention equally well. */
  rivals: number;
}

export interface NamedDefinition {
  mention: Name;
  definition: PlacedDefinition;
  /** How many files have a definition that fits the mention equally well. */
  rivals: number;
}

/** The path by which code imports a file: `a/b/__init__.py` is `a/b`. */
export const moduleOf = (path: string) => path.replace(/(\/(__init__|index|mod))?\.\w+$/, "");

/** How many last parts two paths share. */
function sharedTail(a: string, b: string): number {
  const [left, right] = [a.split("/").reverse(), b.split("/").reverse()];
  const differs = left.findIndex((part, i) => part !== right[i]);
  return differs < 0 ? left.length : differs;
}

/** Of `paths`, those that end as `mention` does. One must be the whole end of the other, or they must share three parts. */
function bestFits(mention: string, paths: string[], form: (path: string) => string): string[] {
  const fits = paths.flatMap((path) => {
    const shared = sharedTail(mention, form(path));
    const whole = shared === Math.min(mention.split("/").length, form(path).split("/").length);
    return whole || shared > 2 ? [{ path, fit: shared + (form(path) === mention ? 1 : 0) }] : [];
  });
  const best = fits.reduce((most, { fit }) => Math.max(most, fit), 0);
  return fits.filter(({ fit }) => fit === best).map(({ path }) => path);
}

export const namedFiles = ({ text }: SearchQuery, paths: string[]): NamedFile[] =>
  filesFor(namedPlaces(text, paths), paths);

/** A mention may be a path from any folder, as in a stack trace, or a dotted module with names after it. */
export function filesFor(mentions: PathMention[], paths: string[]): NamedFile[] {
  if (mentions.length === 0) return [];
  const byName = Map.groupBy(paths, (path) => basename(path));
  const byModule = Map.groupBy(paths, (path) => basename(moduleOf(path)));
  return mentions.flatMap((mention) => {
    let found = bestFits(mention.path, byName.get(basename(mention.path)) ?? [], (path) => path);
    const parts = mention.path.split(/[./]/);
    for (; found.length === 0 && parts.length > 1; parts.pop()) {
      const module = parts.join("/");
      const named = (byModule.get(basename(module)) ?? []).filter((path) => sharedTail(module, moduleOf(path)) > 1);
      found = bestFits(module, named, moduleOf);
    }
    return found.map((path) => ({ ...mention, path, rivals: found.length }));
  });
}

export function namedDefinitions(query: SearchQuery, index: WordIndex): NamedDefinition[] {
  return query.names.flatMap((mention) => {
    const { name, owner } = mention;
    const all = index.definitionsNamed(name);
    const owned = all.filter(
      ({ qualified, path }) =>
        owner && `.${basename(moduleOf(path))}.${qualified}`.toLowerCase().endsWith(`.${owner}.${name}`.toLowerCase()),
    );
    const found = owned.length > 0 ? owned : all;
    const rivals = new Set(found.map(({ path }) => path)).size;
    return found.map((definition) => ({ mention, definition, rivals }));
  });
}

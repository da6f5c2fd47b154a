/** What a frame is about, and whether that is still as it was. */
import { basename, dirname } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { within } from "../../base/within.ts";
import { splitLines } from "../../files/text.ts";
import { sha256 } from "../../journal/journal.ts";
import { isType } from "../../syntax/outline.ts";
import { someOf } from "../../task/describe.ts";
import { inProject, type ProjectFile, readText } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";
import { partOf, partsNamedIn, partsOf } from "./parts.ts";

export interface Anchor {
  /** A file or a folder. */
  path: string;
  symbol?: string;
  /** Of the symbol's lines, of the file's text, or of the folder's listing. */
  hash: string;
  /** Some names that the file defines, or that the folder holds. They identify it after a rename. */
  marks: string[];
  /** A file's size in bytes. A folder has none. */
  size?: number;
  /** Hashes of its parts. While all of them are still there, it has only been added to. With none, `hash` decides. */
  parts?: string[];
  /** The frame was edited or confirmed after this had gone. */
  wasGone?: boolean;
}

interface Tree {
  sizes: Map<string, number>;
  /** The names directly in each folder. */
  folders: Map<string, Set<string>>;
}

const MARKS = 12;
/** A frame records no more parts than this. Definitions come first. */
const MOST_PARTS = 400;
const PATIENCE_MS = 1000;
const trees = new WeakMap<ProjectFile[], Tree>();

const treeOf = ({ files }: WordIndex): Tree => trees.getOrInsertComputed(files, buildTree);

function buildTree(files: ProjectFile[]): Tree {
  const tree: Tree = { sizes: new Map(files.map(({ path, size }) => [path, size])), folders: new Map() };
  for (let { path } of files) {
    for (; path.includes("/"); path = dirname(path)) {
      const names = tree.folders.getOrInsertComputed(dirname(path), () => new Set());
      // A folder that holds something already is known to those above it.
      if (names.add(basename(path)).size > 1) break;
    }
  }
  return tree;
}

/** The same for every line ending, so that an export is as fresh in a colleague's checkout. */
const digest = (lines: string[]) => sha256(lines.join("\n")).slice(0, 16);

export function hasChanged({ hash, parts }: Anchor, now: Anchor): boolean {
  return hash !== now.hash && !(parts && new Set(parts).isSubsetOf(new Set(now.parts)));
}

/**
 * The anchor at `path` as the disk has it now, or undefined if it is not there. If `fact` names some of its
 * definitions, only those are its parts.
 */
export async function anchorAt(
  index: WordIndex,
  path: string,
  symbol?: string,
  fact = "",
): Promise<Anchor | undefined> {
  const { sizes, folders } = treeOf(index);
  const size = sizes.get(path);
  if (size === undefined) {
    const names = [...(folders.get(path) ?? [])].sort();
    if (names.length === 0 || symbol) return undefined;
    return { path, hash: digest(names), marks: names.slice(0, MARKS), parts: names.map(partOf) };
  }
  const text = readText(index.root, path) ?? `${size} bytes`;
  const lines = splitLines(text);
  const definitions = await index.definitions(path, text);
  const names = new Set(definitions.filter(({ depth }) => depth <= 1).map(({ name }) => name));
  const marks = [...names].sort((a, b) => b.length - a.length).slice(0, MARKS);
  const found =
    definitions.find((each) => each.qualified === symbol) ?? definitions.find(({ name }) => name === symbol);
  if (symbol && !found) return undefined;
  const { start = 1, end = lines.length } = found ?? {};
  const anchor = { path, symbol: found?.qualified, hash: digest(lines.slice(start - 1, end)), marks, size };
  if (found ? !isType(found) : definitions.length === 0) return anchor;
  const body = { lines, start, end, definitions };
  const named = fact ? partsNamedIn(fact, body) : [];
  return { ...anchor, parts: named.length > 0 ? named : partsOf(body) };
}

/** The anchor to record for a fact. Undefined for the project as a whole, which needs none. */
export async function anchorFor(index: WordIndex, given: string, symbol: string | undefined, fact: string) {
  const path = inProject(index.root, given) || (symbol ? await fileDefining(index, symbol) : "");
  const anchor = await anchorAt(index, path, symbol, fact);
  if (anchor || path === "") return anchor && { ...anchor, parts: anchor.parts?.slice(0, MOST_PARTS) };
  throw new UserError(
    treeOf(index).sizes.has(path)
      ? `${path} does not define ${symbol}. Check the name, or leave it out.`
      : `${given} is not a ${symbol ? "file" : "file or folder"} of the project, or is ignored. Check the path, or leave it out.`,
  );
}

async function fileDefining(index: WordIndex, symbol: string): Promise<string> {
  await within(PATIENCE_MS, index.catchUp("source"));
  const fitting = index
    .definitionsNamed(symbol.split(".").at(-1) ?? "")
    .filter(({ name, qualified }) => symbol === name || symbol === qualified);
  const paths = [...new Set(fitting.map(({ path }) => path))];
  if (paths[0] && paths.length === 1) return paths[0];
  throw new UserError(
    paths.length > 0
      ? `Several files define ${symbol}: ${someOf(paths, 5)}. Give the path too.`
      : `No source file defines ${symbol}. Give its file's path too.`,
  );
}

/** Looks for an anchor that has left its path: by its exact content, or else by most of its marks. A tie finds nothing. */
export async function relocate(index: WordIndex, lost: Anchor): Promise<Anchor | undefined> {
  await within(PATIENCE_MS, index.catchUp("source"));
  const { folders } = treeOf(index);
  const names = [lost.symbol?.split(".").at(-1) ?? [], lost.marks].flat();
  const definersOf = (name: string) => index.definitionsNamed(name).slice(0, 5);
  const places =
    lost.size === undefined
      ? folders.keys().filter((folder) => isAlike(lost.marks, [...(folders.get(folder) ?? [])].sort().slice(0, MARKS)))
      : [...index.files.filter(({ size }) => size === lost.size), ...names.flatMap(definersOf)].map(({ path }) => path);
  const candidates: Anchor[] = [];
  for (const path of [...new Set(places)].slice(0, 100)) {
    const anchor = await anchorAt(index, path, lost.symbol);
    if (anchor) candidates.push(anchor);
  }
  const same = candidates.filter(({ hash }) => hash === lost.hash);
  const found = same.length > 0 ? same : candidates.filter(({ marks }) => isAlike(marks, lost.marks));
  return found.length === 1 ? found[0] : undefined;
}

const isAlike = (a: string[], b: string[]) =>
  a.filter((mark) => b.includes(mark)).length > Math.max(a.length, b.length, 2) / 2;

/** What a frame is about, and whether that is still as it was. */
import { basename, dirname } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { within } from "../../base/within.ts";
import { splitLines } from "../../files/text.ts";
import { sha256 } from "../../journal/journal.ts";
import { inProject, type ProjectFile, readText } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";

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
}

interface Tree {
  sizes: Map<string, number>;
  /** The names directly in each folder. */
  folders: Map<string, Set<string>>;
}

const MARKS = 12;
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

/** The anchor at `path` as the disk has it now, or undefined if it is not there. */
export async function anchorAt(index: WordIndex, path: string, symbol?: string): Promise<Anchor | undefined> {
  const { sizes, folders } = treeOf(index);
  const size = sizes.get(path);
  if (size === undefined) {
    const names = [...(folders.get(path) ?? [])].sort();
    return names.length > 0 && !symbol ? { path, hash: digest(names), marks: names.slice(0, MARKS) } : undefined;
  }
  const text = readText(index.root, path) ?? `${size} bytes`;
  const lines = splitLines(text);
  const definitions = await index.definitions(path, text);
  const names = new Set(definitions.filter(({ depth }) => depth <= 1).map(({ name }) => name));
  const marks = [...names].sort((a, b) => b.length - a.length).slice(0, MARKS);
  if (!symbol) return { path, hash: digest(lines), marks, size };
  const found =
    definitions.find((each) => each.qualified === symbol) ?? definitions.find(({ name }) => name === symbol);
  return found && { path, symbol: found.qualified, hash: digest(lines.slice(found.start - 1, found.end)), marks, size };
}

/** Undefined for the project as a whole, which needs no anchor. */
export async function requireAnchor(index: WordIndex, given: string, symbol?: string): Promise<Anchor | undefined> {
  const path = inProject(index.root, given);
  const anchor = await anchorAt(index, path, symbol);
  if (anchor || path === "") return anchor;
  throw new UserError(
    treeOf(index).sizes.has(path)
      ? `${path} does not define ${symbol}. Check the name, or leave it out.`
      : `${given} is not a ${symbol ? "file" : "file or folder"} of the project, or is ignored. Check the path, or leave it out.`,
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

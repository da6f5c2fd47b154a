/** What a frame is about, and whether that is still as it was. */
import { basename } from "node:path";
import { UserError } from "../../config/user-error.ts";
import { sha256 } from "../../journal/journal.ts";
import { splitLines } from "../../workspace/text.ts";
import { inProject, readText } from "../files.ts";
import type { WordIndex } from "../index/word-index.ts";

export interface Anchor {
  /** A file or a folder. */
  path: string;
  symbol?: string;
  /** Of the symbol's lines, of the file's text, or of the folder's listing. */
  hash: string;
  /** Some of what the file defines, or the folder holds, by which it is known again under another name. */
  marks: string[];
  /** Of a file, in bytes. */
  size?: number;
}

const MARKS = 12;

/** The same for every line ending, so that an export is as fresh in a colleague's checkout. */
const digest = (lines: string[]) => sha256(lines.join("\n")).slice(0, 16);

/** The anchor at `path` as the disk has it now, or undefined if it is not there. Needs a scan. */
export async function anchorAt(index: WordIndex, path: string, symbol?: string): Promise<Anchor | undefined> {
  const size = index.files.find((file) => file.path === path)?.size;
  if (size === undefined) {
    const inside = index.files
      .flatMap((file) => (file.path.startsWith(`${path}/`) ? [file.path.slice(path.length + 1)] : []))
      .sort();
    return inside.length > 0 && !symbol ? { path, hash: digest(inside), marks: inside.slice(0, MARKS) } : undefined;
  }
  const text = readText(index.root, path) ?? "";
  const lines = splitLines(text);
  const definitions = await index.definitions(path, text);
  const marks = [...new Set(definitions.filter(({ depth }) => depth <= 1).map(({ name }) => name))]
    .sort((a, b) => b.length - a.length)
    .slice(0, MARKS);
  if (!symbol) return { path, hash: digest(lines), marks, size };
  const found =
    definitions.find(({ qualified }) => qualified === symbol) ?? definitions.find(({ name }) => name === symbol);
  return (
    found && {
      path,
      symbol: found.qualified,
      hash: digest(lines.slice(found.start - 1, found.end)),
      marks: [found.name],
    }
  );
}

export async function requireAnchor(index: WordIndex, path: string, symbol?: string): Promise<Anchor> {
  const anchor = await anchorAt(index, inProject(index.root, path), symbol);
  if (anchor) return anchor;
  throw new UserError(
    symbol
      ? `${path} does not define ${symbol}. Check the name, or leave it out.`
      : `${path} is not a file or folder of the project, or is ignored. Check the path, or leave it out.`,
  );
}

/** Looks for an anchor that has left its path: by its exact content, or else by most of its marks. A tie finds nothing. */
export async function relocate(index: WordIndex, lost: Anchor): Promise<Anchor | undefined> {
  const places = new Set([
    ...index.files
      .filter((file) => file.size === lost.size || basename(file.path) === basename(lost.path))
      .map(({ path }) => path),
    ...lost.marks.flatMap((mark) => [
      ...index
        .definitionsNamed(mark)
        .slice(0, 5)
        .map(({ path }) => path),
      ...index.files
        .filter(({ path }) => path.endsWith(`/${mark}`))
        .slice(0, 5)
        .map(({ path }) => path.slice(0, -mark.length - 1)),
    ]),
  ]);
  const candidates: Anchor[] = [];
  for (const path of [...places].slice(0, 100)) {
    const anchor = await anchorAt(index, path, lost.symbol);
    if (anchor) candidates.push(anchor);
  }
  const same = candidates.filter(({ hash }) => hash === lost.hash);
  const alike = candidates.filter(({ marks }) => {
    const shared = marks.filter((mark) => lost.marks.includes(mark)).length;
    return shared > Math.max(lost.marks.length, marks.length) / 2 && (shared > 1 || lost.symbol !== undefined);
  });
  const found = same.length > 0 ? same : alike;
  return found.length === 1 ? found[0] : undefined;
}

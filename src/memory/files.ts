/** The files that memory may look at, and what kind each is. */

import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { relative, resolve } from "node:path";
import { wideEncodingOf } from "../base/encoding.ts";
import type { Pace } from "../base/pace.ts";
import { isTestPath } from "../checks/test-runs/path.ts";
import { type Folder, filesIn, isOrdinaryFile, scanFolders } from "../files/scan.ts";
import { decode, isBinary } from "../files/text.ts";

/** The kinds of file, most important first. They are indexed and listed in this order. */
export const KINDS = ["source", "test", "doc", "data", "generated"] as const;
export type FileKind = (typeof KINDS)[number];

const GENERATED =
  /(^|\/)(_?vendor(ed)?|third[-_]party|node_modules|dist|[^/]+\.egg-info)\/|[.-]min\.\w+$|\.(map|lock|sum|svg|pot?|pb\.go)$|-lock\.\w+$|_pb2\.py$|(^|\/)PKG-INFO$/;
const DOC = /^(docs?|examples?|samples?|bench(es|marks?)?)\/|\.(md|mdx|rst|txt|adoc|[1-9])$|(^|\/)[A-Z][A-Z_-]+$/;
const DATA =
  /\.(d\.[cm]?ts|pyi|jsonl?|jsonc|ya?ml|toml|ini|cfg|conf|xml|[ct]sv|mo|properties|log|dat|ipynb|png|jpe?g|gif|ico|pdf|woff2?|[ot]tf|zip|gz)$|(^|\/)(\.[^/]+$|locales?\/)/i;

const kinds = new Map<string, FileKind>();

export const kindOf = (path: string): FileKind => kinds.getOrInsertComputed(path, judgeKind);

/** 0 for a source file, and more for each less important kind. */
export const kindOrderOf = (path: string): number => KINDS.indexOf(kindOf(path));

function judgeKind(path: string): FileKind {
  if (GENERATED.test(path)) return "generated";
  if (isTestPath(path)) return "test";
  if (DOC.test(path)) return "doc";
  return DATA.test(path) ? "data" : "source";
}

export interface ProjectFile {
  path: string;
  size: number;
  /** Differs whenever the file may have changed. */
  stamp: number;
}

/** 53 bits, so that it is exact both as a JavaScript number and as an SQLite key. */
export const shortHash = (text: string): number => Number(Bun.hash.xxHash3(text) >> 11n);

const projectFilesIn = (folder: Folder): ProjectFile[] =>
  filesIn(folder)
    .filter(isOrdinaryFile)
    .map(({ path, size, mtimeMs, ctimeMs, ino }) => ({
      path,
      size,
      stamp: shortHash(`${size} ${mtimeMs} ${ctimeMs} ${ino}`),
    }));

/** Every plain file that is neither ignored nor a secret. Links are left out: they may lead to either. */
export async function listFiles(root: string, pace: Pace): Promise<ProjectFile[]> {
  const folders: ProjectFile[][] = [];
  for (const folder of scanFolders(root)) {
    folders.push(projectFilesIn(folder));
    if (pace.due) await pace.rest();
  }
  return folders.flat();
}

/** Larger files are indexed by their path alone. */
export const MAX_INDEXED_BYTES = 1024 * 1024;

/** One buffer for all reads: a search reads thousands of files, and would otherwise leave a buffer of garbage for each. */
const scratch = Buffer.allocUnsafeSlow(MAX_INDEXED_BYTES);

const readInto = (buffer: Buffer, fd: number) => buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, 0));

/** Undefined for a file that is binary, too large, unreadable or gone. */
export function readText(root: string, path: string, maxBytes = MAX_INDEXED_BYTES): string | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(`${root}/${path}`, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    let bytes = readInto(scratch, fd);
    if (bytes.length === scratch.length) {
      const { size } = fstatSync(fd);
      if (size > maxBytes) return undefined;
      bytes = readInto(Buffer.allocUnsafe(size), fd);
    }
    return isBinary(bytes) && !wideEncodingOf(bytes)?.startsWith("UTF-16") ? undefined : decode(bytes);
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** A path relative to the project, however it was written. The project itself is "". */
export const inProject = (root: string, path: string): string => relative(root, resolve(root, path));

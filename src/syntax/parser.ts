/** Loads tree-sitter and each grammar on first use, and parses within a time limit. */
import { readFileSync } from "node:fs";
import type { Language, Node, Parser } from "web-tree-sitter";
import { grammars, runtime } from "../../wasm/grammars.ts";
import { type LanguageName, languageOf } from "./languages.ts";

/** A part of a text, in UTF-16 indexes. */
export interface Span {
  start: number;
  end: number;
}

/** A part of a text that does not parse. */
export type SyntaxFault = Span & { message: string };

type TreeSitter = typeof import("web-tree-sitter");

/** A tree takes some twenty times its text, and WebAssembly never gives memory back. */
export const MAX_LENGTH = 2_000_000;

let library: Promise<TreeSitter> | undefined;
let parser: Parser | undefined;
const languages: Partial<Record<LanguageName, Promise<Language>>> = {};

export function treeSitter(): Promise<TreeSitter> {
  library ??= import("web-tree-sitter").then(async (module) => {
    await module.Parser.init({ locateFile: () => runtime });
    if (Bun.isStandaloneExecutable) unpackOnLoad(module);
    return module;
  });
  return library;
}

/** The executable holds the grammars compressed. ast-grep hands this same function a path, so it is wrapped in place. */
function unpackOnLoad({ Language }: TreeSitter): void {
  const { load } = Language;
  Language.load = (path) => load(Bun.zstdDecompressSync(readFileSync(String(path))));
}

/** A callback that tells tree-sitter to give up, after many times what a text of this size should take. */
export function timeLimit(text: string): () => boolean {
  const deadline = performance.now() + 1000 + text.length / 500;
  return () => performance.now() > deadline;
}

/** Hands the tree of `text` to `read`, then frees it. Gives undefined for a text that is too long or stalls the parser. */
export async function withTree<T>(name: LanguageName, text: string, read: (root: Node) => T): Promise<T | undefined> {
  if (text.length > MAX_LENGTH) return undefined;
  const { Language, Parser } = await treeSitter();
  languages[name] ??= Language.load(grammars[name].wasm);
  const language = await languages[name];
  parser ??= new Parser();

  const tree = parser.setLanguage(language).parse(text, null, { progressCallback: timeLimit(text) });
  try {
    return tree ? read(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
  }
}

/** The same for a file, by its path. Gives undefined too if Loa has no grammar for it. */
export async function withFileTree<T>(path: string, text: string, read: (root: Node) => T): Promise<T | undefined> {
  const language = languageOf(path);
  return language && withTree(language, text, read);
}

/** What stands before `index` on its line, up to `most` characters. */
export function lineStartBefore(text: string, index: number, most: number): string {
  const before = text.slice(Math.max(0, index - most), index);
  return before.slice(before.lastIndexOf("\n") + 1);
}

import { existsSync } from "node:fs";
import { basename, dirname, extname, join, parse, resolve } from "node:path";
import { Pace } from "../../base/pace.ts";
import { foldersAbove } from "../../files/paths.ts";
import { splitLines } from "../../files/text.ts";
import { readText } from "../../memory/files.ts";
import type { PlacedDefinition } from "../../memory/index/tables.ts";
import { wholly } from "../../memory/prompt/request.ts";
import { looksLikeCode } from "../../memory/search/query.ts";
import { languageOf } from "../../syntax/languages.ts";
import { outline } from "../../syntax/outline.ts";
import { isDocument } from "../../task/citations.ts";
import type { Mention } from "./mentions.ts";
import { faultOfPlace, lacksLines, lacksName, ownName, spanOf, type Version } from "./place.ts";

/** What texts are held against. */
export interface Sources {
  root: string;
  /** The files that are neither ignored nor secret. */
  paths: string[];
  /** By path, the old text of each file that the work changed. A text may speak of either version. */
  before: Map<string, string>;
  definitionsNamed(name: string): Promise<PlacedDefinition[]>;
  /** The person's words. To repeat a place that they name is to claim nothing. */
  asked: string;
  /** What commands printed and calls named, which shows the files of dependencies. */
  seen: string;
}

const MAX_READ_BYTES = 20 * 2 ** 20;

/** The project's files, as a text may spell them. */
export class Files {
  readonly spaced: string[];
  readonly #byName: Map<string, string[]>;
  readonly #extensions: Set<string>;
  readonly #folders: Set<string>;
  readonly #versions = new Map<string, Promise<Version[]>>();

  constructor(private readonly sources: Sources) {
    const paths = [...new Set([...sources.paths, ...sources.before.keys()])];
    this.spaced = paths.filter((path) => path.includes(" "));
    // Outside backticks, only the last word of a name is read as a path.
    this.#byName = Map.groupBy(paths, lastWord);
    this.#extensions = new Set(paths.map((path) => extname(path)).filter((extension) => /^\.[a-z]/i.test(extension)));
    this.#folders = new Set(paths.flatMap((path) => dirname(path).split("/")));
  }

  isFileName = (name: string): boolean => this.#extensions.has(extname(name));

  hasFolder = (name: string): boolean => this.#folders.has(name);

  #fromRoot(written: string): string {
    const path = written.replaceAll("\\", "/").replace(`${this.sources.root}/`, "");
    return path.replace(/^.*\.\.\.\/|^@?(\.\/)*/, "");
  }

  /** Chinese and Japanese put no space between a word and a path. */
  plain = (written: string): string => this.#fromRoot(written).replace(/^[^/]*\P{ASCII}(?=\w)/u, "");

  /** The file of that path, from the text's folder or from the root, or else all whose path ends so. */
  matching(written: string, folder: string): string[] {
    for (const path of [this.#fromRoot(written), this.plain(written)]) {
      const namesakes = this.#byName.get(lastWord(path)) ?? [];
      const exact = [join(folder, path), path.replace(/^\//, "")].find((one) => namesakes.includes(one));
      // A name with no folder may stand for any file of that name.
      if (exact?.includes("/")) return [exact];
      const ends = namesakes.filter((one) => one.endsWith(`/${path}`) || one.endsWith(` ${path}`));
      if (exact || ends.length > 0) return exact ? [exact, ...ends] : ends;
    }
    return [];
  }

  /** An ignored file is on the disk, though it matches none of the project's. */
  isOnDisk = (written: string, folder: string): boolean =>
    ["", folder].some((from) => existsSync(resolve(this.sources.root, from, this.plain(written))));

  /** Without a folder, `Node.js` is no file in a project that has no such ones. */
  looksLikeFile = (path: string): boolean => this.isFileName(path) || /\/.*\.[a-z]\w*$/i.test(path);

  /** Whether a path that is not on the disk could be one of the project's, and is not an ignored one or a dependency's. */
  mayBeOwn(written: string, folder: string): boolean {
    const { root, seen } = this.sources;
    const path = this.plain(written);
    // A model may get the language wrong too.
    const isOwnKind = this.isFileName(path) || (path.includes("/") && languageOf(path));
    if (!isOwnKind || join(folder, path).startsWith("../") || path.startsWith("/")) return false;
    // A folder such as `example.com` begins an address or a Go package.
    if (/^[^./]+\.[^/]+\//.test(path) || seen.includes(`/${path}`)) return false;
    const isIgnored = (above: string) => existsSync(resolve(root, above)) && !this.hasFolder(basename(above));
    return ![path, join(folder, path)].some((one) => foldersAbove(one).some(isIgnored));
  }

  hintFor(path: string): string {
    const namesakes = this.#byName.get(lastWord(path))?.slice(0, 3);
    return namesakes ? ` Did you mean ${namesakes.join(" or ")}?` : "";
  }

  /** Why a mention is not true of this file in any of its versions. */
  async faultIn(path: string, mention: Mention): Promise<string | undefined> {
    if (mention.ranges.length === 0 && !mention.name?.isBound) return undefined;
    const versions = await this.#versionsOf(path);
    const faults = await Promise.all(
      versions.map(async (version) => faultOfPlace(version, mention) ?? (await this.#misplaced(version, mention))),
    );
    return faults.every(Boolean) ? faults[0] : undefined;
  }

  /**
   * A few words between a name and a place may say that the name is there, or that it uses what is there. The place is
   * false on both readings if it lacks the name, and the name's own file does not refer to it.
   */
  async #misplaced(version: Version, { name, neighbours = [], ranges }: Mention): Promise<string | undefined> {
    const word = name && ownName(name.text);
    if (!word || !looksLikeCode(word) || ![name.text, ...neighbours].every((one) => lacksName(version, one)))
      return undefined;
    const homes = await this.sources.definitionsNamed(word);
    const cited = version.definitions.filter((one) =>
      ranges.some(({ start, end = start }) => one.start <= end && start <= one.end),
    );
    const { name: stem, dir } = parse(version.path);
    const module = /^(__init__|index|mod)$/.test(stem) ? basename(dir) : stem;
    const refersToIt = ({ path, start, end }: PlacedDefinition) => {
      const lines = splitLines(readText(this.sources.root, path) ?? "");
      const body = lines.slice(start - 1, end).join("\n");
      // A module's name counts only as a part of a path or before a dot, since it is often a plain word.
      const asModule = new RegExp(`[./]${RegExp.escape(module)}\\b|\\b${RegExp.escape(module)}(\\.\\w|::| import)`);
      return cited.some((one) => wholly(one.name).test(body)) || asModule.test(lines.join("\n"));
    };
    if (homes.length === 0 || homes.some(refersToIt)) return undefined;
    const places = homes.slice(0, 3).map((home) => `${home.path}:${spanOf(home)}`);
    return `\`${word}\` is not in that file, but at ${places.join(", ")}.`;
  }

  /** What a mention that is not false may still claim of this file, though no version of it has that. */
  async doubtsIn(path: string, { name, neighbours = [], ranges, unsureRanges = [] }: Mention) {
    const names = [name?.text ?? [], neighbours].flat().filter((one) => !this.isFileName(one));
    const versions = ranges.length > 0 && names.length + unsureRanges.length > 0 ? await this.#versionsOf(path) : [];
    const inNone = (lacks: (version: Version) => boolean) => versions.length > 0 && versions.every(lacks);
    return {
      ranges: unsureRanges.filter((range) => inNone((version) => lacksLines(version, range))),
      name: inNone((version) => names.every((one) => lacksName(version, one))) ? names[0] : undefined,
    };
  }

  #versionsOf = (path: string) => this.#versions.getOrInsertComputed(path, () => this.#read(path));

  #read(path: string): Promise<Version[]> {
    const texts = [readText(this.sources.root, path, MAX_READ_BYTES), this.sources.before.get(path)];
    const versionOf = async (text: string) => ({
      path,
      lines: splitLines(text),
      definitions: await outline(path, text),
    });
    return Promise.all(texts.filter((text) => text !== undefined).map(versionOf));
  }

  /** Those of the words that no file holds as a whole word, and no command printed. */
  async wordsNotIn(words: string[]): Promise<Set<string>> {
    const { root, paths, before, seen } = this.sources;
    const left = new Set(words);
    const strike = (text = "") => {
      for (const word of left) if (text.includes(word) && wholly(word).test(text)) left.delete(word);
    };
    for (const text of [seen, paths.join("\n"), ...before.values()]) strike(text);
    const pace = new Pace();
    for (const path of paths) {
      if (left.size === 0) break;
      if (pace.due) await pace.rest();
      if (!isDocument(path)) strike(readText(root, path));
    }
    return left;
  }
}

const lastWord = (path: string) => path.split(/[/ ]/).at(-1) ?? path;

/** Which paths a command is seen to change, and which it only mentions. */
import { basename, join, relative } from "node:path";
import { foldersAbove, isInside } from "../files/paths.ts";
import { covers } from "../task/plan.ts";
import { changesOf } from "./changes.ts";
import { entriesOf, ownPath, realPath, UNKNOWN } from "./paths.ts";
import { runsOf } from "./runs.ts";
import { FOUND } from "./wrappers.ts";

const MAX_PATTERNS = 50;
/** Mercurial deletes a shelf from here once it has put its changes back. */
const SHELVES = ".hg/shelved";
const PACKER = /^(gzip|gunzip|pigz|bzip2|xz|zstd|lz4|brotli|tar|zip|7z[az]?|split|cat)$/;

/** Paths of the project, as some words of a command stand for them. */
export class Places {
  readonly #whole = new Set<string>();
  readonly #patterns: { folder: string; names: Bun.Glob }[] = [];

  /** `paths` are absolute. Those outside the project are passed over. */
  constructor(root: string, paths: string[]) {
    for (const path of paths.filter((path) => isInside(root, path) && !path.includes(UNKNOWN))) {
      const [folder = "", names] = relative(root, path).split(FOUND);
      if (names === undefined) this.#whole.add(folder);
      else this.#patterns.push({ folder, names: new Bun.Glob(names.toLowerCase()) });
    }
  }

  /** The files and folders that hold all of them. */
  get tops(): string[] {
    return [...this.#whole, ...this.#patterns.map(({ folder }) => folder.replace(/\/$/, ""))];
  }

  /** Whether `path` is one of them, or lies in one. */
  has(path: string): boolean {
    const upwards = [...foldersAbove(path), path];
    return (
      ["", ...upwards].some((one) => this.#whole.has(one)) ||
      this.#patterns.some(({ folder, names }) =>
        upwards.some((one) => one.startsWith(folder) && names.match(basename(one).toLowerCase())),
      )
    );
  }
}

export interface Touches {
  /** What its redirections and its well-known programs write or remove. */
  changed: Places;
  /** What any of its words leads to. */
  mentioned: Places;
  /** What it copies, or moves in from outside the project. */
  copied: string[];
  /** What it packs, splits or joins, so that its output holds all of that. */
  packed: Places;
  runsGit: boolean;
}

const wordsOf = (command: string) => [
  ...new Set(command.split(/[\s"'`;|&<>()=:,]+/).filter((word) => /[\p{L}\p{N}]/u.test(word))),
];

/** Ask before the command runs: afterwards, its globs and folders may lead elsewhere. */
export function touchesOf(command: string, root: string): Touches {
  const runs = runsOf(command, root);
  const [changed, copied, mentioned, packed]: [string[], string[], string[], string[]] = [[], [], [], []];
  for (const run of runs) {
    const { removes = [], writes = [], transfers = [] } = changesOf(run);
    const place = (word: string) => ownPath(run.cwd, word);
    for (const word of [...removes, ...writes, ...run.writes].filter(Boolean))
      changed.push(place(word), realPath(run.cwd, word));
    for (const word of [...run.args, ...run.reads].filter(Boolean)) {
      mentioned.push(place(word));
      if (PACKER.test(run.program) && place(word) !== root) packed.push(place(word));
    }
    // The scan follows a move inside the project by itself.
    const sources = transfers.map(({ from }) => place(from));
    copied.push(...sources.filter((path) => run.program !== "mv" || !isInside(root, path)));
    if (run.program === "hg" && run.args.includes("unshelve"))
      copied.push(...entriesOf(join(root, SHELVES)).map(({ name }) => join(root, SHELVES, name)));
  }
  // A path may also stand inside a word, such as the text of a script.
  for (const cwd of new Set(runs.map(({ cwd }) => cwd)))
    for (const word of wordsOf(command)) mentioned.push(ownPath(cwd, word));
  return {
    changed: new Places(root, changed),
    // Most commands that are given the whole project, such as `pytest .`, copy none of it.
    mentioned: new Places(
      root,
      mentioned.filter((path) => path !== root),
    ),
    copied: copied.filter((path) => path !== root && !path.includes(UNKNOWN)).map((path) => relative(root, path)),
    packed: new Places(root, packed),
    runsGit: runs.some(({ program }) => program === "git"),
  };
}

/** Whether a command's text names a path, wherever it runs and whatever it does with it. */
export function namedBy(command: string): (path: string) => boolean {
  const words = wordsOf(command);
  const names = new Set(words.map((word) => basename(word)));
  const places = words
    .filter((word) => word.includes("*") || /\b(rm|mv|cp|mkdir)\b/.test(command))
    .slice(0, MAX_PATTERNS);
  return (path) =>
    names.has(basename(path)) ||
    (/\s/.test(path) && command.includes(path)) ||
    places.some((place) => covers(place, path));
}

/** Which paths a command removes or writes, as the arguments of well-known programs tell, and which it only mentions. */
import { homedir } from "node:os";
import { basename, join, relative } from "node:path";
import { foldersAbove, isInside } from "../files/paths.ts";
import { hasAbbreviated, parseOptions } from "../syntax/shell-options.ts";
import { covers } from "../task/plan.ts";
import { folderEntries, ownPath, realPath, statOf, UNKNOWN } from "./paths.ts";
import type { ProgramRun } from "./runs.ts";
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
      copied.push(...folderEntries(join(root, SHELVES)).map(({ name }) => join(root, SHELVES, name)));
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

/** Each program's options that take a value. */
const VALUED = new Map(
  Object.entries({
    cp: "-t --target-directory",
    mv: "-t --target-directory",
    ln: "-t --target-directory",
    install: "-t --target-directory -m -o -g",
    truncate: "-s -r",
    sed: "-e -f --expression",
    perl: "-e",
    curl: "-o --output",
    wget: "-O --output-document",
    sort: "-o --output",
    rsync: "-e --exclude --include",
  }),
);

/** The options with which `cp` and `mv` keep a file that is in the way. */
const SPARING = "-n --no-clobber -b --backup";
const DISCARDING_SQL = /\b(drop\s+(table|column|schema)|delete\s+from|truncate|update\s+\S+\s+set)\b/i;

interface Changes {
  removes?: string[];
  writes?: string[];
  /** Those of `writes` whose old content is lost, but for the ends of `transfers`. */
  overwrites?: string[];
  /** What it copies, moves or links. With `replaces`, that takes the place of a file which is at `to`. */
  transfers?: { from: string; to: string; replaces: boolean }[];
  recursive?: boolean;
}

/** What one run of a well-known program removes or writes. */
export function changesOf({ program, args, cwd, emptied, input }: ProgramRun): Changes {
  const given = parseOptions(args, VALUED.get(program));
  const { operands } = given;
  const folder = given.values("-t --target-directory")[0];
  const sources = folder ? operands : operands.slice(0, -1);
  const destination = folder ?? operands.at(-1) ?? ".";
  const intoFolder = statOf(realPath(cwd, destination))?.isDirectory();
  const landingOf = (source: string) => {
    const isContent = given.has("-T --no-target-directory") || (program === "rsync" && source.endsWith("/"));
    return intoFolder && !isContent ? `${destination}/${basename(source)}` : destination;
  };
  const landing = sources.map(landingOf);
  const replaces = program === "ln" ? given.has("-f --force") : !given.has(SPARING);
  const transfers = sources.map((from) => ({ from, to: landingOf(from), replaces }));
  const overwriting = (writes: string[]) => ({ writes, overwrites: writes });
  switch (program) {
    case "rm":
    case "rimraf": {
      const recursive = program === "rimraf" || hasAbbreviated(given, "-r -R --recursive");
      return { removes: recursive ? [...emptied.map((path) => `${path}/`), ...operands] : operands, recursive };
    }
    case "unlink":
    case "rmdir":
      return { removes: operands };
    case "mv":
      return { removes: sources, writes: landing, transfers };
    case "cp":
    case "install":
    case "ln":
      return { writes: landing, transfers };
    case "rsync":
      return given.options.some(({ name }) => name.startsWith("--del"))
        ? { removes: [destination], recursive: true }
        : { writes: landing, transfers: transfers.map((one) => ({ ...one, replaces: true })) };
    case "tee":
      return given.has("-a --append") ? { writes: operands } : overwriting(operands);
    case "truncate":
    case "shred":
      return overwriting(operands);
    case "sqlite3":
    case "duckdb":
      return DISCARDING_SQL.test([...operands.slice(1), input].join(" ")) ? overwriting(operands.slice(0, 1)) : {};
    case "chmod":
    case "chown":
      return { writes: operands.slice(1) };
    case "sed":
    case "perl":
      return overwriting(given.has("-i --in-place") ? operands.slice(given.has("-e -f --expression") ? 0 : 1) : []);
    case "dd":
      return overwriting(
        args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3).replace(/^~/, homedir())),
      );
    case "curl":
    case "wget":
    case "sort":
      return overwriting(given.values(VALUED.get(program) ?? ""));
    default:
      return {};
  }
}

import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { orNothing } from "../base/user-error.ts";
import { pathIn } from "./paths.ts";

/** Folders that tools fill again by themselves, so that their loss is no loss. */
export const CACHE_FOLDERS = [
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".hypothesis",
  ".gradle",
  ".parcel-cache",
  ".turbo",
];
export const DEPENDENCY_FOLDERS = ["node_modules", "bower_components", ".venv", ".tox", ".nox", ".terraform"];
/** Where JavaScript and Python keep installed packages. Nothing below them is the user's own. */
export const PACKAGE_FOLDERS = ["node_modules", "site-packages"];
export const ENVIRONMENT_MARKERS = ["pyvenv.cfg", "conda-meta"];
/** A folder that holds one of these is a virtualenv or a cache, whatever its name. */
export const MARKERS = [...ENVIRONMENT_MARKERS, "CACHEDIR.TAG"];

/** Whether a path lies in code of others, installed or vendored. */
export const isThirdParty = (path: string): boolean =>
  path.split("/").some((name) => name === "vendor" || PACKAGE_FOLDERS.includes(name));

/** Whether a folder that is ignored holds installed dependencies, which a copy of the project needs too. */
export const holdsDependencies = (folder: string, markers = ENVIRONMENT_MARKERS): boolean =>
  [...DEPENDENCY_FOLDERS, "vendor"].includes(basename(folder)) ||
  markers.some((marker) => existsSync(join(folder, marker)));

/** The name in a folder's listing, and the file of rules that it stands for. Later ones overrule earlier ones. */
const RULE_FILES = [
  { name: ".git", file: ".git/info/exclude" },
  { name: ".gitignore", file: ".gitignore" },
  { name: ".loaignore", file: ".loaignore" },
];

const GLOB_TOKEN = /\\.|\[[!^]?[^[\]\\/]+\]|\*+|./gs;

/**
 * The ignore rules in force in one folder.
 *
 * `ignore` tries every rule on a path and remembers every answer, which is too slow and too large for a big tree.
 * So one loose regular expression first picks out the few names that some rule might match.
 */
export class IgnoreRules {
  readonly #exact: Ignore;
  readonly #suspectNames: RegExp;
  /** For rules such as `logs/*`, which match any name: a text that the folder's path must hold. */
  readonly #suspectFolders: string[] = [];

  private constructor(
    patterns: string[],
    private readonly outer?: IgnoreRules,
  ) {
    this.#exact = ignore({ ignorecase: false, allowRelativePaths: true });
    if (outer) this.#exact.add(outer.#exact);
    this.#exact.add(patterns);
    const names = new Set<string>();
    for (const pattern of patterns.filter((pattern) => !pattern.startsWith("!"))) {
      const name = looseName(pattern);
      if (name) names.add(name);
      else this.#suspectFolders.push(/^\/?([^*?[\\/ ]*)/.exec(pattern.replace(/^\*\*\//, ""))?.[1] ?? "");
    }
    this.#suspectNames = new RegExp(`^(?:${[...names].join("|")})$`, "s");
  }

  /** What is left out of every project, unless one of its own rules lets it in again. */
  static defaults(): IgnoreRules {
    return new IgnoreRules([...DEPENDENCY_FOLDERS, ...CACHE_FOLDERS].map((name) => `${name}/`));
  }

  /** These rules, and those that the ignore files of `folder` add. `names` are the names in that folder. */
  within(root: string, folder: string, names: Map<string, boolean>): IgnoreRules {
    const patterns = RULE_FILES.filter(({ name }) => names.has(name))
      .flatMap(({ file }) => readRules(`${root}/${pathIn(folder, file)}`))
      .map((line) => fromRoot(folder, line));
    return patterns.length > 0 ? new IgnoreRules(patterns, this) : this;
  }

  ignores(folder: string, name: string, isFolder: boolean): boolean {
    return this.#mayMatch(folder, name) && this.#exact.ignores(pathIn(folder, isFolder ? `${name}/` : name));
  }

  #mayMatch(folder: string, name: string): boolean {
    return (
      this.#suspectNames.test(name) ||
      this.#suspectFolders.some((text) => pathIn(folder, name).includes(text)) ||
      (this.outer ? this.outer.#mayMatch(folder, name) : false)
    );
  }
}

function readRules(file: string): string[] {
  // A pipe or a device by this name would never end.
  const text = orNothing(() => statSync(file).isFile() && new TextDecoder().decode(readFileSync(file))) || "";
  return text.split(/\r?\n/).filter((line) => !/^(?:#|!?\/? *$)/.test(line));
}

/** A nested file's rule, as the project's top folder would have to write it. */
function fromRoot(folder: string, line: string): string {
  if (!folder) return line;
  const sign = line.startsWith("!") ? "!" : "";
  const pattern = line.slice(sign.length);
  const anchored = pattern.trimEnd().slice(0, -1).includes("/");
  return `${sign}/${folder.replace(/[\\*?[]/g, "\\$&")}/${anchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
}

/** A regular expression for at least the names that a rule can match, or undefined if that may be any name. */
function looseName(pattern: string): string | undefined {
  const trimmed = pattern.replace(/(?<![\\ ]) +$/, "");
  const tokens: string[] = trimmed.replace(/\/$/, "").match(GLOB_TOKEN) ?? [];
  if (tokens.some((token) => ["[", "\\", "\\/"].includes(token)) || /\s$/.test(trimmed)) return undefined;
  const pieces = [""];
  for (const token of tokens.slice(tokens.lastIndexOf("/") + 1)) {
    if (token.startsWith("*")) pieces.push("");
    else pieces[pieces.length - 1] += token === "?" || token.startsWith("[") ? "." : RegExp.escape(token.slice(-1));
  }
  // With at most two stars, no rule can make the match slow.
  pieces.splice(2, pieces.length - 3);
  return pieces.some(Boolean) ? pieces.join(".*") : undefined;
}

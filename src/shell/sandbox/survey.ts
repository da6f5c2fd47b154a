/** Finds the places in a project that the sandbox and the mask treat specially. Ignore rules do not count. */
import { existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { orNothing } from "../../base/user-error.ts";
import { isTestPath } from "../../checks/test-runs/path.ts";
import { isSecretPath, isSecretTemplate } from "../../config/secrets.ts";
import { CACHE_FOLDERS, DEPENDENCY_FOLDERS, holdsDependencies, MARKERS } from "../../files/ignore-rules.ts";
import { pathIn, REPOSITORY_FOLDERS } from "../../files/paths.ts";
import { sameStats, showsEveryChange, tryStat } from "../../files/stamps.ts";

/**
 * `path` is real. `needed` is what the project links to and cannot work without. A `closed` folder cannot be looked
 * into, so it may hold anything. A `template` is a file such as `.env.example`.
 */
export interface Place {
  kind: "git" | "store" | "secret" | "needed" | "closed" | "template";
  path: string;
}

interface SurveyedFolder {
  stats: Stats | undefined;
  places: Place[];
  folders: string[];
}

const KEY_FILE = /\.(pem|key|p8|p12|pkcs12|pfx|jks|keystore)$/i;

/** Each project's last survey, so that the next pays one `stat` for each unchanged folder. */
const surveys = new Map<string, Map<string, SurveyedFolder>>();

export function survey(root: string): Place[] {
  const listings = new Map<string, SurveyedFolder>();
  const folders = [""];
  for (const folder of folders) {
    const path = `${root}/${folder}`;
    const stats = tryStat(path);
    if (!stats) continue;
    const known = surveys.get(root)?.get(path);
    const listing = known && sameStats(known.stats, stats) ? known : list(root, folder, stats);
    listings.set(path, listing);
    for (const inner of listing.folders) folders.push(inner);
  }
  for (const other of surveys.keys()) if (!existsSync(other)) surveys.delete(other);
  surveys.set(root, listings);
  return [...listings.values()].flatMap(({ places }) => places);
}

function list(root: string, folder: string, stats: Stats): SurveyedFolder {
  const isSettled = orNothing(() => showsEveryChange(join(root, folder), stats));
  const listing: SurveyedFolder = { stats: isSettled ? stats : undefined, places: [], folders: [] };
  // The "/." makes a folder that can be listed but not entered fail too.
  const entries = orNothing(() => readdirSync(`${root}/${folder}/.`, { withFileTypes: true }));
  if (!entries) return { stats: undefined, places: [{ kind: "closed", path: join(root, folder) }], folders: [] };
  // Its own files still count: `python -m venv .` makes an environment of a folder that has a .env.
  const isEnvironment = folder !== "" && entries.some(({ name }) => MARKERS.includes(name));
  // Among installed packages only the links matter.
  const holdsPackages = /(^|\/)node_modules(\/@[^/]+)?$/.test(folder);
  for (const entry of entries) {
    const { name } = entry;
    const path = pathIn(folder, name);
    const add = (kind: Place["kind"], find: (real: string) => string | undefined = (real) => real) => {
      const found = orNothing(() => find(realpathSync(join(root, path))));
      if (found) listing.places.push({ kind, path: found });
    };
    if (REPOSITORY_FOLDERS.includes(name)) {
      add("git");
      if (entry.isFile()) add("needed", repositoryOf);
    } else if (entry.isDirectory()) {
      if (name === ".loa") add("store");
      else if (!isEnvironment && (holdsPackages ? name.startsWith("@") : isOwn(name))) listing.folders.push(path);
    } else if (!holdsPackages && isSecretPath(path) && !(isTestPath(path) && KEY_FILE.test(name))) {
      add("secret", ifFile);
    } else if (!holdsPackages && isSecretTemplate(name)) {
      add("template", ifFile);
    } else if (entry.isSymbolicLink()) add("needed", dependenciesAt);
  }
  return listing;
}

const ifFile = (real: string) => (statSync(real).isFile() ? real : undefined);

const isOwn = (name: string) =>
  name === "node_modules" || !(DEPENDENCY_FOLDERS.includes(name) || CACHE_FOLDERS.includes(name));

/** The folder of installed dependencies that a link leads to, as in a scratch copy. No other link opens anything. */
function dependenciesAt(target: string): string | undefined {
  return /^.*?\/node_modules(?=\/)/.exec(target)?.[0] ?? (holdsDependencies(target) ? target : undefined);
}

/** The repository of a linked worktree. It must name the worktree in turn, since anyone can write a `.git` file. */
function repositoryOf(gitFile: string): string | undefined {
  const pathAt = (file: string) => resolve(dirname(file), readFileSync(file, "utf8").replace(/^gitdir: |\n$/g, ""));
  const record = realpathSync(pathAt(gitFile));
  const isLinked = basename(dirname(record)) === "worktrees" && pathAt(join(record, "gitdir")) === gitFile;
  const repository = dirname(dirname(record));
  return isLinked && existsSync(join(repository, "HEAD")) ? repository : undefined;
}

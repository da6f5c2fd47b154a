import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf } from "../../base/user-error.ts";
import { stateFolder, stateRecord, userSettingsPath, writePrivateFile } from "../../config/files.ts";
import { isInside, statIfThere } from "../../files/paths.ts";
import { placesOfCopy, placesToProtect } from "./record.ts";
import { systemProgram, toolchains } from "./toolchains.ts";

/**
 * Both have no network, an empty /tmp, and a home folder that holds only toolchains. Secret files read as empty.
 * - "project": the project can be written, but not its .git, .loa or .loa.json.
 * - "read-only": nothing can be written.
 */
export type Confinement = "read-only" | "project";

/** A socket takes connections even on a read-only mount, so the folders that hold sockets are hidden. */
const SHARED = ["/tmp", "/var/tmp", "/run"];

// A command's session has no terminal, so --new-session would add nothing.
const ISOLATED = "--unshare-all --die-with-parent --cap-drop ALL --ro-bind / / --dev /dev --proc /proc".split(" ");
const GO_CACHE = "/tmp/.go-build";
/** Gradle writes to its own cache of dependencies, but can also read a second one. */
const GRADLE_CACHE = "/tmp/.gradle-cache";

/**
 * Runs a command, then removes the files and folders that $1 names if they are still empty.
 * Only what exists can be protected, so bubblewrap makes an empty .git and .loa.json where a project has none.
 */
const THEN_TIDY = `
  names=$1 empty=; shift; trap : TERM
  "$@"; status=$?
  for name in $names; do [ -f "$name" ] && [ -s "$name" ] || empty="$empty $name"; done
  command -p rm -df -- $empty 2>/dev/null
  exit $status`;

const realIfThere = (path: string): string[] => (existsSync(path) ? [realpathSync(path)] : []);

/** The command line that runs `argv` under bubblewrap. It must be started in the project. */
export function confined(argv: string[], root: string, confinement: Confinement): string[] {
  const bwrap = systemProgram("bwrap", root);
  if (!bwrap) throw new Error("bubblewrap is not installed outside the project");
  const mounts = new Map<string, string[]>();
  const readOnly = (path: string, source = path) => mounts.set(path, ["--ro-bind", source, path]);
  const sealed = (path: string) => mounts.set(path, ["--tmpfs", path, "--remount-ro", path]);

  const hidden = [...SHARED, homedir()].flatMap(realIfThere).filter((folder) => folder !== "/");
  const isCopy = !existsSync(join(root, ".loa"));
  const places = isCopy ? placesOfCopy(root) : placesToProtect(root);
  const needed = places.filter(({ kind }) => kind === "needed").map(({ path }) => path);
  for (const folder of hidden) mounts.set(folder, ["--tmpfs", folder]);
  for (const path of toReveal([...toolchains(), ...needed], hidden, root)) readOnly(path);
  mounts.set(root, [confinement === "project" ? "--bind" : "--ro-bind", root, root]);
  for (const folder of [stateFolder(), dirname(userSettingsPath())].flatMap(realIfThere)) sealed(folder);

  for (const { kind, path } of places) {
    if (kind === "git" && isInside(root, path)) readOnly(path);
    // The checkpoints in it hold copies of the secret files.
    if (kind === "store" || kind === "closed") sealed(path);
    if (kind === "secret") readOnly(path, emptyFile());
  }
  const absent = (confinement === "project" ? [".git", ".loa", ".loa.json"] : []).filter(
    (name) => !statIfThere(join(root, name)),
  );
  for (const name of absent) {
    if (name === ".loa.json") readOnly(join(root, name), emptyFile());
    else sealed(join(root, name));
  }
  // A scratch copy has no store, and is gone before a cache of its own could help.
  if (!isCopy) mounts.set(GO_CACHE, ["--bind", goCacheOf(root), GO_CACHE]);
  const variables: Record<string, string> = { TMPDIR: "/tmp", GOCACHE: GO_CACHE };
  for (const cache of realIfThere(join(homedir(), ".gradle/caches/modules-2"))) {
    readOnly(`${GRADLE_CACHE}/modules-2`, cache);
    variables.GRADLE_RO_DEP_CACHE = GRADLE_CACHE;
  }

  // Nothing can be mounted in a sealed folder, which hides all that is in it anyway.
  const closed = places.filter(({ kind }) => kind === "closed").map(({ path }) => path);
  const reachable = [...mounts].filter(([path]) => !closed.some((folder) => isInside(folder, dirname(path))));
  const outermostFirst = reachable.sort(([a], [b]) => a.length - b.length).flatMap(([, mount]) => mount);
  const environment = Object.entries(variables).flatMap((variable) => ["--setenv", ...variable]);
  const line = [bwrap, ...ISOLATED, ...outermostFirst, ...environment, "--chdir", root, "--", ...argv];
  return absent.length > 0 ? ["/bin/sh", "-c", THEN_TIDY, "loa-sandbox", absent.join(" "), ...line] : line;
}

/** Those of `wanted` that lie in a hidden folder, by the names in use and by their real ones. The outermost suffice. */
function toReveal(wanted: string[], hidden: string[], root: string): string[] {
  const home = homedir();
  const [realHome = home] = realIfThere(home);
  const paths = [...new Set(wanted)]
    .map((path) => (isInside(home, path) ? join(realHome, path.slice(home.length)) : path))
    .filter((path) => !isInside(root, path))
    .flatMap((path) => realIfThere(path).map((real) => ({ path, real })))
    .filter(({ real }) => !hidden.some((folder) => isInside(real, folder)))
    .flatMap(({ path, real }) => [path, real])
    .filter((path) => hidden.some((folder) => isInside(folder, path)) && !isInside(root, path));
  return paths.filter((path) => !paths.some((other) => other !== path && isInside(other, path)));
}

/** With no cache, Go compiles its standard library for every command. A command could poison the user's own cache, so each project gets another. */
function goCacheOf(root: string): string {
  const folder = stateRecord("go-build", root);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

function emptyFile(): string {
  const path = join(stateFolder(), "empty");
  if (!existsSync(path)) writePrivateFile(path, "");
  return path;
}

let fault: Promise<string | undefined> | undefined;

/** Why commands cannot be confined on this machine, or undefined if they can. It is tried once. */
export function confinementFault(): Promise<string | undefined> {
  fault ??= Promise.try(tryConfinement);
  return fault;
}

function tryConfinement(): string | undefined {
  const bwrap = systemProgram("bwrap");
  if (!bwrap) return "bubblewrap is not installed. Install the package `bubblewrap`.";
  try {
    const { success, stderr } = Bun.spawnSync([bwrap, ...ISOLATED, "/bin/sh", "-c", ":"], { env: {}, timeout: 5000 });
    if (success) return undefined;
    return `bubblewrap cannot make a sandbox here (${String(stderr).trim()}). Allow user namespaces on this host or container.`;
  } catch (error) {
    return `bubblewrap does not start (${messageOf(error)}). Install the package \`bubblewrap\` again.`;
  }
}

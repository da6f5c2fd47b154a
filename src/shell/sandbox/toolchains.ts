/** What a confined command still needs of the folders that are hidden from it. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { ENVIRONMENT_MARKERS } from "../../files/ignore-rules.ts";
import { isInside } from "../../files/paths.ts";

/** Where version and package managers install, under the home folder. Their credentials lie elsewhere. */
const INSTALLED = [
  ...[".pyenv", ".virtualenvs", ".local/lib", ".local/pipx", ".cache/pypoetry/virtualenvs"],
  ...["uv/python", "uv/tools", "pipx", "virtualenvs", "mise", "fnm", "gem/ruby"].map((name) => `.local/share/${name}`),
  ...[".nvm", ".volta", ".cache/node/corepack", ".asdf", ".tool-versions", ".rbenv", ".rvm", ".gem/ruby"],
  ...[".rustup", ".cargo/registry", ".cargo/git", "go/pkg/mod", ".sdkman/candidates", ".m2/repository"],
  ...[".m2/wrapper", ".gradle/jdks", ".nuget/packages"],
];

/** A folder with one of these beside its `bin` is one installation: of Python, conda, Node.js, Go, a JDK and so on. */
const PREFIX_MARKERS = [...ENVIRONMENT_MARKERS, "include", "libexec", "go.env"];

const pathFolders = (): string[] =>
  (process.env.PATH ?? "")
    .split(":")
    .filter(isAbsolute)
    .map((folder) => resolve(folder));

/** The system's own comes first, and none in the project counts: a command could put one in `.venv/bin`. */
export function systemProgram(name: string, root?: string): string | null {
  const folders = pathFolders().filter((folder) => !root || !isInside(root, folder));
  return Bun.which(name, { PATH: [...folders.filter((folder) => folder === "/usr/bin"), ...folders].join(":") });
}

/** The folders on PATH, the installations that they are part of, and the managers' stores. They may not exist. */
export function toolchains(): string[] {
  const home = homedir();
  const isInstallation = (folder: string) =>
    folder !== join(home, ".local") && PREFIX_MARKERS.some((marker) => existsSync(join(folder, marker)));
  const onPath = pathFolders();
  const installed = [...INSTALLED.map((path) => join(home, path)), ...gradleDistributions(home)];
  return [...onPath, ...onPath.map(dirname).filter(isInstallation), ...installed];
}

/** Gradle's wrapper writes a lock file beside a distribution, so only what is in that folder is shown, and not the folder. */
function gradleDistributions(home: string): string[] {
  const cwd = join(home, ".gradle/wrapper/dists");
  const found = existsSync(cwd) ? new Bun.Glob("*/*/*").scanSync({ cwd, onlyFiles: false, absolute: true }) : [];
  return [...found].filter((path) => !path.endsWith(".lck"));
}

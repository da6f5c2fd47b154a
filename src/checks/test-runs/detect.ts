/** How a project runs its tests, as its files tell. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { orNothing } from "../../base/user-error.ts";
import { readSmallFile } from "../../config/files.ts";
import { isRecord, parseJson } from "../../config/kinds.ts";

export function ownCommand(root: string): string | undefined {
  const has = (...names: string[]) => names.some((name) => existsSync(join(root, name)));
  const script = packageScripts(root).test;
  if (script && !script.includes("no test specified")) {
    if (has("bun.lock", "bun.lockb")) return "bun run test";
    return has("pnpm-lock.yaml") ? "pnpm test" : has("yarn.lock") ? "yarn test" : "npm test";
  }
  if (has("go.mod")) return "go test ./...";
  if (has("Cargo.toml")) return "cargo test";
  if (has("pom.xml")) return `${has("mvnw") ? "./mvnw" : "mvn"} -B test`;
  if (has("build.gradle", "build.gradle.kts")) return `${has("gradlew") ? "./gradlew" : "gradle"} test`;
  if (has(".rspec", "spec/spec_helper.rb")) return has("Gemfile") ? "bundle exec rspec" : "rspec";
  const makefile = textOrEmpty(join(root, "GNUmakefile")) || textOrEmpty(join(root, "Makefile"));
  const target = ["test", "check"].find((name) => new RegExp(`^${name} *:(?!=)`, "m").test(makefile));
  return pythonCommand(root) ?? (target && `make ${target}`);
}

function pythonCommand(root: string): string | undefined {
  const isTest = (name: string) => /^(test.*|.*_test)\.py$/.test(name);
  const folder = ["tests", "test", "."].find((name) => namesIn(join(root, name)).some(isTest));
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map((name) => textOrEmpty(join(root, name))).join();
  const configured =
    settings.includes("pytest") || namesIn(root).some((name) => /^(pytest\.ini|conftest\.py)$/.test(name));
  const venv = [".venv", "venv", "env"].find((name) => existsSync(join(root, name, "bin/python")));
  const python = venv ? `${venv}/bin/python` : "python3";
  const installed = venv ? existsSync(join(root, venv, "bin/pytest")) : Bun.which("pytest") !== null;
  // Pytest finds tests that lie deeper, in a package's own folders.
  if (configured || (installed && (folder || venv))) return `${python} -m pytest -q`;
  if (!folder) return undefined;
  const isPackage = folder === "." || existsSync(join(root, folder, "__init__.py"));
  return `${python} -m unittest${isPackage ? "" : ` discover -s ${folder}`}`;
}

/** The scripts of the package.json in a folder; none if it is missing or broken. */
export function packageScripts(folder: string): Record<string, string | undefined> {
  const manifest = parseJson(textOrEmpty(join(folder, "package.json")));
  const scripts = isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts : {};
  return Object.fromEntries(Object.entries(scripts).map(([name, script]) => [name, String(script)]));
}

/** The text of a script or a settings file. Empty for what is missing, unreadable, huge or no regular file. */
export const textOrEmpty = (path: string): string => orNothing(() => readSmallFile(path)) ?? "";

export const namesIn = (folder: string): string[] => orNothing(() => readdirSync(folder)) ?? [];

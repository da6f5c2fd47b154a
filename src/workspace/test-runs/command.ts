import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { decode } from "../text.ts";

/** What may stand before a runner: settings, and programs that only start it. */
const LAUNCHER =
  /^(\w+=\S*|env|time|timeout \S+|npx( -\S+)*|bunx|(uv|poetry|pipenv|pdm|hatch) run|(bundle|pnpm|npm|yarn) exec|(\S*\/)?python[\d.]*( -[A-Za-ln-z]\S*)* -m|coverage run -m) +/;
const RUNNER = [
  /^(pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|_mocha|ava|tap|tape|jasmine|rspec|phpunit|ctest|bats|prove)( |$)/,
  /^(npm|pnpm|yarn|bun)( (-\S+|run|run-script))* (t|test(:\S+)?|jest|vitest|mocha)( |$)/,
  /^(go|cargo( \+\S+)?|deno|dotnet|mix|swift|dart|flutter|zig build|meson|bazel|composer|playwright) (test|nextest)( |$)/,
  /^(node|tsx) (\S+ )*--test( |$)/,
  /^(g?make|just|rake|mvnw?|gradlew?) (\S+ )*(\S+:)?(tests?([-_]\S+)?|check|verify|spec)( |$)/,
  /^(python[\d.]* \S*manage\.py test|((ba)?sh |python[\d.]* )?(\S*\/)?(run[-_]?)?tests?\.(sh|py))( |$)/,
];
const FORBIDS =
  /\b(not|never|avoid|without|skip|instead of|rather than|no need|don['’]?t|can['’]t|(should|must)n['’]t)\b/i;
const ABOUT_RUNNING =
  /\b(run|runn\w+|use|using|execut\w+|invok\w+|call\w*|start\w*|touch)\b|\b(not|never|avoid|without|skip|of|than)\s*$/i;
const FORBIDS_AFTER = /^ *(must|should|may|is) ?(not|n['’]t|never) (to )?be (run|used)/i;

/** Whether some part of a shell command starts a test runner. For choosing and describing, never for approving. */
export function isTestCommand(command: string): boolean {
  return partsOf(command).some(startsRunner);
}

/** The command that runs the project's tests: one that the request quotes, or else the project's own. */
export function detectTestCommand(root: string, request: string): string | undefined {
  const quoted = quotedCommands(request);
  const wanted = quoted.find(({ forbidden }) => !forbidden)?.command;
  if (wanted) return wanted;
  const own = ownCommand(root);
  const runner = (command: string) =>
    bare(command)
      .replace(" run ", " ")
      .replace(/ (-\S+|\.\/\.\.\.)/g, "");
  return own && !quoted.some(({ command }) => runner(command) === runner(own)) ? own : undefined;
}

function partsOf(command: string): string[] {
  const unquoted = command.slice(0, 2000).replace(/'[^']*'|"[^"]*"/g, "_");
  return unquoted.split(/&&|[;|\n()]/).flatMap((part) => part.trim().replace(/\s+/g, " ") || []);
}

function bare(part: string): string {
  return LAUNCHER.test(part) ? bare(part.replace(LAUNCHER, "")) : part.replace(/^\S*\//, "");
}

function startsRunner(part: string): boolean {
  return RUNNER.some((runner) => runner.test(bare(part)));
}

function quotedCommands(request: string): { command: string; forbidden: boolean }[] {
  return [...request.matchAll(/`([^`\n]+)`|^```\w*\n([^`\n]+)\n```/gm)].flatMap((match) => {
    const command = (match[1] ?? match[2] ?? "").trim().replace(/^\$ /, "");
    const runsOnlyTests = partsOf(command).every((part) => startsRunner(part) || /^(cd|source|\.) /.test(part));
    // A lone file name or library name is being talked about, and a watcher never ends.
    const isName = /^(unittest|\w[\w/-]*\.(py|sh))$/.test(command) || /\.py$/.test(command.split(" ")[0] ?? "");
    if (!isTestCommand(command) || !runsOnlyTests || isName || /--watch(All)?( |$)|<\w+>/.test(command)) return [];
    const clause =
      request
        .slice(Math.max(0, match.index - 200), match.index)
        .split(/[.;!?,]\s|\n\n|\bbut\b|—/)
        .at(-1) ?? "";
    const following = request.slice(match.index + match[0].length, match.index + match[0].length + 40);
    const sinceRefusal = clause.slice(Math.max(0, clause.search(FORBIDS)));
    const forbidden = (FORBIDS.test(clause) && ABOUT_RUNNING.test(sinceRefusal)) || FORBIDS_AFTER.test(following);
    return [{ command, forbidden }];
  });
}

function ownCommand(root: string): string | undefined {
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
  const makefile = readSmallFile(join(root, "GNUmakefile")) || readSmallFile(join(root, "Makefile"));
  const target = ["test", "check"].find((name) => new RegExp(`^${name} *:(?!=)`, "m").test(makefile));
  return pythonCommand(root) ?? (target && `make ${target}`);
}

function pythonCommand(root: string): string | undefined {
  const isTest = (name: string) => /^(test.*|.*_test)\.py$/.test(name);
  const folder = ["tests", "test", "."].find((name) => namesIn(join(root, name)).some(isTest));
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini"].map((name) => readSmallFile(join(root, name))).join();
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
  try {
    const scripts: [string, unknown][] = Object.entries(
      JSON.parse(readSmallFile(join(folder, "package.json"))).scripts,
    );
    return Object.fromEntries(scripts.map(([name, script]) => [name, String(script)]));
  } catch {
    return {};
  }
}

/** The text of a script or a settings file. Empty for what is missing, unreadable, huge or no regular file. */
export function readSmallFile(path: string): string {
  try {
    const stat = statSync(path);
    return stat.isFile() && stat.size < 2 ** 20 ? decode(readFileSync(path)) : "";
  } catch {
    return "";
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Knows a command that runs tests, and finds the one that a request asks for. */
import { basename, dirname, resolve } from "node:path";
import { scanFiles } from "../scan.ts";
import { ownCommand, packageScripts, textOrEmpty } from "./own-command.ts";

/** What may stand before a runner: settings, and programs that only start it. */
const LAUNCHER =
  /^(\w+=\S*|env|time|timeout \S+|npx( -\S+)*|bunx|(uv|poetry|pipenv|pdm|hatch) run|(bundle|pnpm|npm|yarn) exec|(\S*\/)?python[\d.]*( -[A-Za-ln-z]\S*)* -m|coverage run -m) +/;
const RUNNER = [
  /^(pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|_mocha|ava|tap|tape|jasmine|rspec|phpunit|ctest|bats|prove)( |$)/,
  /^(npm|pnpm|yarn|bun|turbo|lerna)( ((--filter|-F|-C|--dir|--prefix|--cwd|-w|--workspace|workspace) [^-\s]\S*|-\S+|run|run-script|recursive|workspaces|foreach))* (t|test(:\S+)?|jest|vitest|mocha)( |$)/,
  /^(go|cargo( \+\S+)?|deno|dotnet|mix|swift|dart|flutter|zig build|meson|bazel|composer|playwright) (test|nextest)( |$)/,
  /^(node|tsx) (\S+ )*--test( |$)/,
  /^(g?make|just|rake|mvnw?|gradlew?) (\S+ )*(\S+:)?(tests?([-_]\S+)?|check|verify|spec)( |$)/,
  /^(python[\d.]* \S*manage\.py test|((ba)?sh |python[\d.]* )?(\S*\/)?(run[-_]?)?tests?\.(sh|py))( |$)/,
];
/** Runs what a recipe or a script says, which may end at its first failure. */
const WRAPPER = /^(g?make|just|rake|tox|nox|turbo|nx|lerna|yarn workspaces|(ba)?sh|\S+\.sh)( |$)/;
const SCRIPT_CALL = /^(?:npm|pnpm|yarn|bun run)(?: \S+)*? (test\S*)/;
const BAILS = / (--bail|-b|--fail-?fast|-failfast|-f)\b/;

/** Whether some part of a shell command starts a test runner. For choosing and describing, never for approving. */
export function isTestCommand(command: string): boolean {
  return partsOf(command).some(startsRunner);
}

/** The same, or whether it starts a package's script, a recipe or a shell script that does. */
export function leadsToTests(command: string, root: string): boolean {
  const scripts = packageScripts(root);
  const called = partsOf(command).flatMap((part) => {
    const [program = "", ...words] = part.split(" ");
    if (/^(npm|pnpm|yarn|bun)$/.test(program)) return words.map((word) => scripts[word] ?? "");
    const file = program === "make" ? "Makefile" : /^(ba)?sh$/.test(program) ? words.at(0) : program;
    const text = file === program && !program.includes("/") ? "" : textOrEmpty(resolve(root, file ?? ""));
    return text.split("\n").map((line) => line.replace(/^\s*(@|exec )/, ""));
  });
  return [command, ...called].some(isTestCommand);
}

/** The command that runs the project's tests: one that the request quotes, or else the project's own. */
export function detectTestCommand(root: string, request: string): string | undefined {
  return quotedCommands(request)[0] ?? ownCommand(root);
}

/** Whether a command that fails may have left tests out, although each runner that it did start got to its end. */
export function mayHaveLeftTests(command: string, root: string, entered: string[] = []): boolean {
  const parts = partsOf(command);
  const first = parts.findIndex(startsRunner);
  if (first < 0 || (first < parts.length - 1 && command.includes("&&"))) return true;
  return parts.slice(first).some((part) => {
    if (WRAPPER.test(bare(part))) return true;
    const [, name] = SCRIPT_CALL.exec(bare(part)) ?? [];
    if (!name || entered.includes(part)) return false;
    const isElsewhere = parts.some((one) => one.startsWith("cd ")) || /\s-|workspace|recursive/.test(part);
    return (isElsewhere ? packagesIn(root) : [root]).some((folder) => {
      const { [name]: script, [`post${name}`]: later } = packageScripts(folder);
      // Many packages of a workspace have a script that only says that there are no tests.
      if (script === undefined || (isElsewhere && /^echo [^&;|]*$/.test(script))) return false;
      return later !== undefined || mayHaveLeftTests(script, folder, [...entered, part]);
    });
  });
}

const packagesIn = (root: string): string[] =>
  Array.from(scanFiles(root), ({ path }) => resolve(root, path))
    .filter((path) => basename(path) === "package.json")
    .map((path) => dirname(path));

/** Whether a command tells its runner to stop at a failure. Not every runner's text says that it did. */
export const asksToBail = (command: string, root: string): boolean =>
  BAILS.test(`${command} ${/^(npm|pnpm|yarn|bun) /.test(command) ? packageScripts(root).test : ""}`);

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

function quotedCommands(request: string): string[] {
  return [...request.matchAll(/`([^`\n]+)`|^```\w*\n([^`\n]+)\n```/gm)].flatMap((match) => {
    const command = (match[1] ?? match[2] ?? "").trim().replace(/^\$ /, "");
    const runsOnlyTests = partsOf(command).every((part) => startsRunner(part) || /^(cd|source|\.) /.test(part));
    // A lone file name or library name is being talked about, and a watcher never ends.
    const isName = /^(unittest|\w[\w/-]*\.(py|sh))$/.test(command) || /\.py$/.test(command.split(" ")[0] ?? "");
    if (!isTestCommand(command) || !runsOnlyTests || isName || /--watch(All)?( |$)|<\w+>/.test(command)) return [];
    return [command];
  });
}

/** Knows a command that runs tests, and finds the one that a request asks for. */
import { basename, dirname, resolve } from "node:path";
import { scanFiles } from "../../files/scan.ts";
import { parseCommand } from "../../syntax/command.ts";
import { launchChain, SHELL } from "../../syntax/launchers.ts";
import { packageScripts, textOrEmpty } from "../project-files.ts";
import { commandOfProject, TEST_COMMAND } from "./runners.ts";

/** Programs that run a recipe or a script, which may end at its first failure. */
const WRAPPER = /^(g?make|just|rake|tox|nox|turbo|nx|lerna|yarn workspaces|(ba)?sh|\S+\.sh)( |$)/;
const SCRIPT_CALL = /^(?:npm|pnpm|yarn|bun run)(?: \S+)*? (test\S*)/;
/** A loop or a branch decides for itself what runs after a failure. */
const CONTROL_FLOW = /[;\n]\s*(done|fi|esac)\b/;
const MAX_WORDS = 100;
const MAX_WORD_LENGTH = 300;
const BAILS = / (--bail|-b|--fail-?fast|-failfast|-f)\b/;

/** Whether some part of a shell command starts a test runner. For choosing and describing, never for approving. */
export function isTestCommand(command: string): boolean {
  return partsOf(command).some(startsRunner);
}

/** The same, or whether it starts a package's script, a recipe or a shell script that does. */
export function leadsToTests(command: string, root: string): boolean {
  const scripts = packageScripts(root);
  const called = partsOf(command).flatMap(([program = "", ...words]) => {
    if (/^(npm|pnpm|yarn|bun)$/.test(program)) return words.map((word) => scripts[word] ?? "");
    const file = program === "make" ? "Makefile" : /^(ba)?sh$/.test(program) ? words.at(0) : program;
    const text = file === program && !program.includes("/") ? "" : textOrEmpty(resolve(root, file ?? ""));
    return text.split(/\\?\r?\n/).map((line) => line.replace(/^\s*@/, ""));
  });
  return [command, ...called].some(isTestCommand);
}

/** The command that runs the project's tests: one that the request quotes, or else the project's own. */
export function detectTestCommand(root: string, request: string): string | undefined {
  return quotedCommands(request)[0] ?? commandOfProject(root);
}

/** Whether a command that fails may have left tests out, although each runner that it did start got to its end. */
export function mayHaveLeftTests(command: string, root: string, entered: string[] = []): boolean {
  const parts = partsOf(command);
  const first = parts.findIndex(startsRunner);
  if (first < 0 || CONTROL_FLOW.test(command) || (first < parts.length - 1 && command.includes("&&"))) return true;
  return parts.slice(first).some((words) => {
    if (matchIn(words, WRAPPER)) return true;
    const [part, name] = [words.join(" "), matchIn(words, SCRIPT_CALL)?.[1]];
    if (!name || entered.includes(part)) return false;
    const isElsewhere = parts.some(([program]) => program === "cd") || /\s-|workspace|recursive/.test(part);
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

/** The words of each simple command. A word that is all one substitution, as `$(RUN)` in a makefile, tells nothing. */
function partsOf(command: string, mayNest = true): string[][] {
  const commands = parseCommand(command) ?? [];
  const feedsShell = mayNest && commands.some(({ words }) => SHELL.test(words[0]?.text ?? ""));
  return commands.flatMap(({ words, redirections }) => {
    const texts = words.slice(0, MAX_WORDS).map(({ text }) => text.slice(0, MAX_WORD_LENGTH).replace(/\s/g, "_"));
    const own = texts.filter((text) => !/^(\$\([^)]*\))?$/.test(text));
    const fed = redirections.filter(({ operator }) => feedsShell && operator === "<<");
    return [...(own.length > 0 ? [own] : []), ...fed.flatMap(({ target }) => partsOf(target.text, false))];
  });
}

/** The first match in a simple command, or in one that it starts. */
const matchIn = (words: string[], pattern: RegExp) =>
  launchChain(words)
    .map((started) => pattern.exec(started.join(" ")))
    .find(Boolean);

const startsRunner = (words: string[]): boolean => TEST_COMMAND.some((runner) => matchIn(words, runner));

function quotedCommands(request: string): string[] {
  return [...request.matchAll(/`([^`\n]+)`|^```\w*\n([^`\n]+)\n```/gm)].flatMap((match) => {
    const command = (match[1] ?? match[2] ?? "").trim().replace(/^\$ /, "");
    const runsOnlyTests = partsOf(command).every(
      (part) => startsRunner(part) || /^(cd|source|\.) /.test(part.join(" ")),
    );
    // A lone file name or library name is being talked about, and a watcher never ends.
    const isName = /^(unittest|\w[\w/-]*\.(py|sh))$/.test(command) || /\.py$/.test(command.split(" ")[0] ?? "");
    if (!isTestCommand(command) || !runsOnlyTests || isName || /--watch(All)?( |$)|<\w+>/.test(command)) return [];
    return [command];
  });
}

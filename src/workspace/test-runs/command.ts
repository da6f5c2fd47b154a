/** Knows a command that runs tests, and finds the one that a request asks for. */
import { ownCommand } from "./own-command.ts";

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
    return [{ command, forbidden: isForbidden(request, match.index, match.index + match[0].length) }];
  });
}

/** Whether the words around a part of the request say not to run it. */
function isForbidden(request: string, start: number, end: number): boolean {
  const clauses = request.slice(Math.max(0, start - 200), start).split(/[.;!?,]\s|\n\n|\bbut\b|—/);
  const clause = clauses.at(-1) ?? "";
  const refusal = clause.search(FORBIDS);
  return (
    (refusal >= 0 && ABOUT_RUNNING.test(clause.slice(refusal))) || FORBIDS_AFTER.test(request.slice(end, end + 40))
  );
}

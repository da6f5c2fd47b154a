/** Works out what a command would really run, and where, seeing through `cd`, variables, `env`, `sh -c` and the like. */
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { parseCommand, type SimpleCommand } from "../syntax/command.ts";
import { escapePattern, type Word } from "../syntax/shell-word.ts";
import { parseFind, parseOptions } from "./command-options.ts";
import { expandGlob, realPath, statOf, UNKNOWN } from "./command-paths.ts";

/** One start of one program. A command whose folder is in doubt gives a run for each folder that it may be in. */
export interface Run {
  program: string;
  /** After expansion. */
  args: string[];
  cwd: string;
  /** Files that its redirections read and write. */
  reads: string[];
  writes: string[];
  /** Text that a here-document feeds it. */
  input: string;
  /** Folders whose whole content an argument such as `dir/*` stands for. */
  emptied: string[];
}

/** The name of the run that stands for a command which could not be read. */
export const UNREADABLE = `${UNKNOWN}unreadable`;
/** A last name that stands for whichever files `find` picks below the folder before it. */
export const FOUND = "{found}";

interface Shell {
  /** Where the next command is if those before it succeeded, and where it may be otherwise. */
  cwds: string[];
  fallbacks: string[];
  variables: Map<string, string[]>;
}

/** Programs that run the rest of their arguments: their options with a value, and how many operands they keep. */
const WRAPPERS = new Map<string, [valued: string, keeps?: number]>([
  ["env", ["-u -C -S --unset --chdir --split-string"]],
  ["xargs", ["-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs"]],
  ["timeout", ["-s -k --signal --kill-after", 1]],
  ["flock", ["-w -E", 1]],
  ["taskset", ["", 1]],
  ["nice", ["-n --adjustment"]],
  ["ionice", ["-c -n"]],
  ["stdbuf", ["-i -o -e"]],
  ["time", ["-f -o"]],
  ["exec", ["-a"]],
  ...["command", "builtin", "nohup", "setsid", "busybox", "npx", "bunx"].map((name): [string, [string]] => [
    name,
    [""],
  ]),
]);
const SHELLS = /^(ba|da|z|k|a|fi)?sh$/;
const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;
const EXPANSION = /\\.|\$\{(\w+)\}|\$(\w+)|\$\{[^}]*\}|\$\(.*\)|`.*`|\$[@*]/gs;
const MAX_NESTING = 8;
const MAX_CHOICES = 64;

export async function runsOf(command: string, cwd: string): Promise<Run[]> {
  const runs: Run[] = [];
  const variables = new Map([
    ["HOME", [escapePattern(homedir())]],
    ["TMPDIR", [escapePattern(tmpdir())]],
  ]);
  await readScript(command, { cwds: [cwd], fallbacks: [], variables }, runs, 0);
  return runs;
}

const bareRun = (program: string, cwd: string): Run => ({
  program,
  args: [],
  cwd,
  reads: [],
  writes: [],
  input: "",
  emptied: [],
});

async function readScript(script: string, outer: Shell, runs: Run[], nesting: number): Promise<void> {
  const commands = nesting < MAX_NESTING ? (await parseCommand(script))?.commands : undefined;
  if (!commands) return void runs.push(bareRun(UNREADABLE, "/"));
  const shells = new Map([["/", outer]]);
  const shellAt = (path: string): Shell => {
    const shell = shells.get(path) ?? structuredClone(shellAt(dirname(path)));
    shells.set(path, shell);
    return shell;
  };
  let upstream: Run | undefined;
  for (const [index, command] of commands.entries()) {
    const shell = shellAt(command.shell);
    if (command.joiner === ";" || command.joiner === "||")
      shell.cwds = [...new Set([...shell.cwds, ...shell.fallbacks])];
    if (shell.cwds.length > MAX_CHOICES) return void runs.push(bareRun(UNREADABLE, "/"));
    const started = shell.cwds.map((cwd) => start(command, shell, cwd));
    for (const run of started) await follow(run, command.joiner === "|" ? upstream : undefined, shell, runs, nesting);
    if (/^(cd|pushd)$/.test(started[0]?.program ?? "")) changeFolder(shell, started, command, commands[index + 1]);
    // A filter passes on what it was given, so the head of a pipeline says what comes out of it.
    if (command.joiner !== "|") upstream = started[0];
  }
}

function changeFolder(shell: Shell, started: Run[], { joiner }: SimpleCommand, next: SimpleCommand | undefined): void {
  const targets = started.map(({ args, cwd }) => {
    const target = parseOptions(args).operands[0] ?? homedir();
    if (target === "-" || target.includes(UNKNOWN)) return UNKNOWN;
    return cwd === UNKNOWN && !isAbsolute(target) ? UNKNOWN : realPath("/", resolve(cwd, target));
  });
  const mayNotMove = joiner === "|" || joiner === "||" || next?.joiner === "|";
  if (joiner !== ";" || !targets.every((target) => statOf(target)?.isDirectory())) shell.fallbacks.push(...shell.cwds);
  shell.cwds = [...new Set(mayNotMove ? [...targets, ...shell.cwds] : targets)];
}

function start({ words, redirections }: SimpleCommand, shell: Shell, cwd: string): Run {
  const declares = /^(export|local|declare|readonly)$/.test(words[0]?.text ?? "");
  const first = words.findIndex((word) => !ASSIGNMENT.test(word.text));
  for (const { pattern } of first < 0 || declares ? words : []) {
    const name = ASSIGNMENT.exec(pattern)?.[0];
    const values = name && pattern.slice(name.length).split("\0");
    if (values)
      shell.variables.set(
        name.slice(0, -1),
        values.flatMap((value) => substitute(value, shell, cwd)),
      );
  }
  const patternsOf = (word: Word) => substitute(word.pattern, shell, cwd);
  const expand = (patterns: string[]) => patterns.flatMap((pattern) => expandGlob(cwd, pattern));
  const patterns = first < 0 ? [] : words.slice(first).flatMap(patternsOf);
  const [program = "", ...args] = expand(patterns);
  const run = { ...bareRun(basename(program), cwd), args };
  run.emptied = expand(patterns.filter((pattern) => /(^|\/)\*+\/?$/.test(pattern)).map((pattern) => dirname(pattern)));
  for (const { operator, target } of redirections) {
    if (operator.startsWith("<<")) run.input += target.text;
    else if (operator.endsWith("&") && /^(\d+|-)$/.test(target.text)) continue;
    else (operator === "<" ? run.reads : run.writes).push(...expand(patternsOf(target)));
  }
  return run;
}

/** The patterns that a word may become once `~`, variables and braces are filled in. */
function substitute(pattern: string, { variables }: Shell, cwd: string): string[] {
  const home = pattern.replace(/^~([^/]*)/, (_, user) => (user ? `/home/${user}` : "$HOME"));
  const valuesOf = (piece: string, name: string | undefined): string[] => {
    if (piece.startsWith("\\")) return [piece];
    if (name === "PWD" || /^(\$\(|`)pwd.$/.test(piece)) return [escapePattern(cwd)];
    if (/^(\$\(|`)mktemp( -\w+)*.$/.test(piece)) return [`${tmpdir()}/mktemp`];
    return variables.get(name ?? "")?.slice(0, MAX_CHOICES) ?? [UNKNOWN];
  };
  const choices = Math.max(
    1,
    ...[...home.matchAll(/\$\{?(\w+)/g)].map(([piece, name]) => valuesOf(piece, name).length),
  );
  return Array.from({ length: choices }, (_, choice) =>
    home.replace(EXPANSION, (piece, braced, bare) => {
      const values = valuesOf(piece, braced ?? bare);
      return values[choice % values.length] ?? "";
    }),
  ).flatMap(expandBraces);
}

function expandBraces(pattern: string): string[] {
  const done: string[] = [];
  const waiting = [pattern.slice(0, 100_000)];
  for (let next = waiting.shift(); next !== undefined; next = waiting.shift()) {
    if (done.length + waiting.length > MAX_CHOICES) return [...done, ...waiting, UNKNOWN];
    const group = [...next.matchAll(/(?<!\\)\{([^{}]*)\}/g)].find(([, inside]) => inside?.includes(","));
    if (!group) done.push(next);
    else for (const choice of group[1]?.split(",") ?? []) waiting.push(next.replace(group[0], () => choice));
  }
  return done;
}

/** Records a run, and whatever it runs in turn. */
async function follow(run: Run, upstream: Run | undefined, shell: Shell, runs: Run[], nesting: number): Promise<void> {
  runs.push(nesting > MAX_NESTING ? bareRun(UNREADABLE, "/") : run);
  if (nesting > MAX_NESTING) return;
  const { program, args, cwd } = run;
  const script = (text: string, variables = new Map(shell.variables)) =>
    readScript(text.replaceAll(UNKNOWN, "$@"), { cwds: [cwd], fallbacks: [], variables }, runs, nesting + 1);
  const inner = ([name = "", ...rest]: string[], folder = cwd) => {
    const next = { ...run, program: basename(name), args: rest, cwd: folder, reads: [], writes: [] };
    return follow(next, upstream, shell, runs, nesting + 1);
  };

  const wrapper = WRAPPERS.get(program);
  if (wrapper) {
    const options = parseOptions(args, wrapper[0], true);
    let words = options.operands.slice(wrapper[1] ?? 0);
    while (ASSIGNMENT.test(words[0] ?? "") || words[0] === "-") words.shift();
    if (program === "command" && options.has("-v -V")) return;
    if (program === "env" && options.has("-S --split-string"))
      return script([...options.values("-S --split-string"), ...words].join(" "));
    if (program === "xargs") words = fill(words, options.values("-I")[0] ?? "{}", outputOf(upstream));
    const folder = program === "env" ? options.values("-C --chdir")[0] : undefined;
    if (words.length > 0) await inner(words, folder ? realPath(cwd, folder) : cwd);
  } else if (SHELLS.test(program)) {
    const options = parseOptions(args, "-o -O", true);
    const [text = "", ...rest] = options.operands;
    const positional = rest.map((value, index): [string, string[]] => [String(index), [escapePattern(value)]]);
    if (options.has("-c")) await script(text, new Map([...shell.variables, ...positional]));
    else if (text === "" || options.has("-s"))
      await script(run.input || upstream?.input || printedBy(upstream).join(" "));
  } else if (program === "eval" || program === "watch") {
    await script(parseOptions(args, "-n", true).operands.join(" "));
  } else if (program === "trap") {
    await script(args[0] ?? "");
  } else if (/^(uv|poetry|pipenv|bundle|pnpm|npm|yarn)$/.test(program) && /^(run|exec)$/.test(args[0] ?? "")) {
    await inner(parseOptions(args.slice(1), "", true).operands);
  } else if (program === "find") {
    for (const [index, arg] of args.entries()) {
      if (arg === "-delete") await inner(["rm", "-r", "--", ...outputOf(run)]);
      if (!/^-(exec|ok)(dir)?$/.test(arg)) continue;
      const end = args.findIndex((word, at) => at > index && (word === ";" || word === "+"));
      await inner(fill(args.slice(index + 1, end < 0 ? undefined : end), "{}", outputOf(run)));
    }
  }
}

function fill(words: string[], placeholder: string, values: string[]): string[] {
  if (!words.some((word) => word.includes(placeholder))) return words.length > 0 ? [...words, ...values] : [];
  return words.flatMap((word) =>
    word.includes(placeholder) ? values.map((value) => word.replaceAll(placeholder, () => value)) : word,
  );
}

const printedBy = (run: Run | undefined) =>
  run && /^(echo|printf)$/.test(run.program) ? parseOptions(run.args, "", true).operands : [];

/** The paths that a run prints, as far as its words tell. */
function outputOf(run: Run | undefined): string[] {
  if (run?.program === "ls")
    return parseOptions(run.args).operands.length > 0 ? parseOptions(run.args).operands : ["."];
  if (run?.program !== "find") return printedBy(run).length > 0 ? printedBy(run) : [UNKNOWN];
  const { starts, expression } = parseFind(run.args);
  const names = expression.filter(
    (_, index) =>
      /^-i?(name|path|regex)$/.test(expression[index - 1] ?? "") && !/^(!|-not)$/.test(expression[index - 2] ?? ""),
  );
  const picks = names.some((name) => name !== "*") || expression.includes("-empty");
  if (!picks) return starts;
  const literal = expression.includes("-prune") ? [] : names.filter((name) => !/[*?[]/.test(name));
  return starts.flatMap((folder) => [FOUND, ...literal].map((name) => `${folder}/${name}`));
}

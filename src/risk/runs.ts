/** Works out what a command would really run, and where, seeing through `cd`, variables, `env`, `sh -c` and the like. */
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { parseCommand, type SimpleCommand } from "../syntax/command.ts";
import { ASSIGNMENT } from "../syntax/launchers.ts";
import { parseOptions } from "../syntax/shell-options.ts";
import { escapePattern, unescapePattern, type Word } from "../syntax/shell-word.ts";
import { globMatches, MAX_CHOICES, substitute, type Variables } from "./expansion.ts";
import { realPath, statOf, UNKNOWN } from "./paths.ts";
import { startedBy } from "./wrappers.ts";

/** One start of one program. A command whose folder is in doubt gives a run for each folder that it may be in. */
export interface ProgramRun {
  program: string;
  /** The program as the command names it, with any folder. */
  path: string;
  /** After expansion. */
  args: string[];
  cwd: string;
  /** Files that its redirections read and write. */
  reads: string[];
  writes: string[];
  /** Those of `writes` that it does not append to. */
  overwrites: string[];
  /** Text that a here-document feeds it. */
  input: string;
  /** The paths that its globs matched, each beginning with `/` or `./`. */
  matched: string[];
  /** Folders whose whole content an argument such as `dir/*` stands for. */
  emptied: string[];
}

/** The name of the run that stands for a command which could not be read. */
export const UNPARSED_PROGRAM = `${UNKNOWN}unreadable`;

interface Shell {
  /** Where the next command is if those before it succeeded, and where it may be otherwise. */
  cwds: string[];
  fallbacks: string[];
  variables: Variables;
}

const MAX_NESTING = 8;

export function runsOf(command: string, cwd: string): ProgramRun[] {
  const runs: ProgramRun[] = [];
  const variables = new Map([
    ["HOME", [escapePattern(homedir())]],
    ["TMPDIR", [escapePattern(tmpdir())]],
  ]);
  readScript(command, { cwds: [cwd], fallbacks: [], variables }, runs, 0);
  return runs;
}

const bareRun = (program: string, cwd: string): ProgramRun => ({
  program,
  path: program,
  args: [],
  cwd,
  reads: [],
  writes: [],
  overwrites: [],
  input: "",
  matched: [],
  emptied: [],
});

function readScript(script: string, outer: Shell, runs: ProgramRun[], nesting: number): void {
  const commands = nesting < MAX_NESTING ? parseCommand(script) : undefined;
  if (!commands) return void runs.push(bareRun(UNPARSED_PROGRAM, "/"));
  const shells = new Map([["/", outer]]);
  const shellAt = (path: string): Shell => {
    const shell = shells.get(path) ?? structuredClone(shellAt(dirname(path)));
    shells.set(path, shell);
    return shell;
  };
  let upstream: ProgramRun | undefined;
  for (const [index, command] of commands.entries()) {
    const shell = shellAt(command.shell);
    if (command.joiner === ";" || command.joiner === "||")
      shell.cwds = [...new Set([...shell.cwds, ...shell.fallbacks])];
    if (shell.cwds.length > MAX_CHOICES) return void runs.push(bareRun(UNPARSED_PROGRAM, "/"));
    const started = shell.cwds.map((cwd) =>
      start(command, shell.variables, cwd === UNKNOWN ? cwd : realPath("/", cwd)),
    );
    for (const run of started) follow(run, command.joiner === "|" ? upstream : undefined, shell, runs, nesting);
    if (/^(cd|pushd)$/.test(started[0]?.program ?? "")) changeFolder(shell, started, command, commands[index + 1]);
    // A filter passes on what it was given, so the head of a pipeline says what comes out of it.
    if (command.joiner !== "|") upstream = started[0];
  }
}

function changeFolder(
  shell: Shell,
  started: ProgramRun[],
  { joiner }: SimpleCommand,
  next: SimpleCommand | undefined,
): void {
  // The shell goes by the names it was given: after `cd link`, `cd ..` comes back.
  const targets = started.map(({ args }, index) => {
    const cwd = shell.cwds[index] ?? UNKNOWN;
    const target = parseOptions(args).operands[0] ?? homedir();
    if (target === "-" || target.includes(UNKNOWN)) return UNKNOWN;
    return cwd === UNKNOWN && !isAbsolute(target) ? UNKNOWN : resolve(cwd, target);
  });
  const mayNotMove = joiner === "|" || joiner === "||" || next?.joiner === "|";
  if (joiner !== ";" || !targets.every((target) => statOf(target)?.isDirectory()))
    shell.fallbacks = [...new Set([...shell.fallbacks, ...shell.cwds])];
  shell.cwds = [...new Set(mayNotMove ? [...targets, ...shell.cwds] : targets)];
}

/** Notes the `NAME=value` words. A name given several values at once, as in a loop, may hold any of them. */
function assign(words: Word[], variables: Variables, cwd: string): void {
  const byName = Map.groupBy(words, ({ pattern }) => ASSIGNMENT.exec(pattern)?.[0]);
  for (const [name, given] of byName) {
    if (!name) continue;
    variables.set(
      name.slice(0, -1),
      given.flatMap(({ pattern }) => substitute(pattern.slice(name.length), variables, cwd)),
    );
  }
}

function start({ words, redirections }: SimpleCommand, variables: Variables, cwd: string): ProgramRun {
  const first = words.findIndex((word) => !ASSIGNMENT.test(word.text));
  if (first < 0 || /^(export|local|declare|readonly)$/.test(words[0]?.text ?? "")) assign(words, variables, cwd);
  const run = bareRun("", cwd);
  const expand = ({ pattern }: Word) =>
    substitute(pattern, variables, cwd).flatMap((filled) => {
      const matches = globMatches(cwd, filled);
      run.matched.push(...matches);
      if (/(^|\/)\*+\/?$/.test(filled)) run.emptied.push(unescapePattern(dirname(filled)));
      return matches.length > 0 ? matches : [unescapePattern(filled)];
    });
  const [path = "", ...args] = first < 0 ? [] : words.slice(first).flatMap(expand);
  for (const { operator, target } of redirections) {
    const copiesDescriptor = operator.endsWith("&") && /^(\d+|-)$/.test(target.text);
    if (operator.startsWith("<<")) run.input += target.text;
    else if (!copiesDescriptor) {
      const paths = expand(target);
      (operator === "<" ? run.reads : run.writes).push(...paths);
      if (!/<|>>/.test(operator)) run.overwrites.push(...paths);
    }
  }
  return { ...run, program: basename(path), path, args };
}

/** Records a run, and whatever it starts in turn. */
function follow(
  run: ProgramRun,
  upstream: ProgramRun | undefined,
  shell: Shell,
  runs: ProgramRun[],
  nesting: number,
): void {
  if (nesting > MAX_NESTING) return void runs.push(bareRun(UNPARSED_PROGRAM, "/"));
  runs.push(run);
  for (const inner of startedBy(run, upstream)) {
    if ("script" in inner) {
      const variables = new Map(shell.variables);
      for (const [index, value] of (inner.args ?? []).entries()) variables.set(String(index), [escapePattern(value)]);
      const script = inner.script.replaceAll(UNKNOWN, "$@");
      readScript(script, { cwds: [run.cwd], fallbacks: [], variables }, runs, nesting + 1);
    } else {
      const [path = "", ...args] = inner.words;
      const cwd = inner.folder ? realPath(run.cwd, inner.folder) : run.cwd;
      const started = { ...run, program: basename(path), path, args, cwd, reads: [], writes: [], overwrites: [] };
      follow(started, upstream, shell, runs, nesting + 1);
    }
  }
}

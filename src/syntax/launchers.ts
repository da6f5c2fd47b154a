/** The programs that only start another, such as `timeout`, `npx`, `uv run` and `python -m`. */
import { basename } from "node:path";
import { type Options, parseOptions } from "./shell-options.ts";

export const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;
export const SHELL = /^(ba|da|z|k|a|fi)?sh$/;

/** Programs that run the rest of their arguments: their options with a value, and how many operands they keep. */
const LAUNCHERS = new Map<string, [valued: string, keeps?: number]>([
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
]);
const WITHOUT_VALUES = /^(command|builtin|nohup|setsid|busybox|npx|bunx|c8|nyc|cross-env|yarn|pnpm)$/;
/** These start a program after `run` or `exec`. */
const PACKAGE_MANAGER = /^(uv|poetry|pipenv|pdm|hatch|bundle|pnpm|npm|yarn)$/;
/** Yarn and pnpm start a program by its name alone, unless they have a subcommand of that name. */
const OWN_SUBCOMMAND = /^(yarn|pnpm) (rm|install|ln|unlink|env)$/;

export interface Launch {
  /** The program that is started, and its arguments. Empty if the launcher was given none. */
  words: string[];
  /** The launcher's own options. */
  given: Options;
}

/** Undefined unless `program`, a name without its folder, is a launcher. */
export function launchOf(program: string, args: string[]): Launch | undefined {
  const [first = "", ...rest] = args;
  if (PACKAGE_MANAGER.test(program) && /^(run|exec)$/.test(first)) return afterOptions(rest);
  if (program === "coverage" && first === "run") return afterOptions(["python", ...rest]);
  if (/^python[\d.]*$/.test(program)) {
    const given = parseOptions(args, "-c -m -W -X", true);
    return given.has("-m") && args.includes("-m") ? { words: args.slice(args.indexOf("-m") + 1), given } : undefined;
  }
  if (!LAUNCHERS.has(program) && !WITHOUT_VALUES.test(program)) return undefined;
  const [valued, keeps] = LAUNCHERS.get(program) ?? [];
  const launch = afterOptions(args, valued, keeps);
  const onlyLooksUp = program === "command" && launch.given.has("-v -V");
  return onlyLooksUp || OWN_SUBCOMMAND.test(`${program} ${launch.words[0]}`) ? undefined : launch;
}

function afterOptions(args: string[], valued = "", keeps = 0): Launch {
  const given = parseOptions(args, valued, true);
  const first = given.operands.findIndex((word, index) => index >= keeps && word !== "-" && !ASSIGNMENT.test(word));
  return { words: first < 0 ? [] : given.operands.slice(first), given };
}

/** A simple command, then each that it starts in turn. Each begins with its program's name, without the folder. */
export function* launchChain(words: string[]): Generator<string[]> {
  let [path, ...args] = afterOptions(["--", ...words]).words;
  while (path !== undefined) {
    yield [basename(path), ...args];
    [path, ...args] = launchOf(basename(path), args)?.words ?? [];
  }
}

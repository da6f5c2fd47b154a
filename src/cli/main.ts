import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { version } from "../../package.json";
import { didYouMean } from "../base/nearest.ts";
import { DISK_FULL, isDiskFull, messageOf, UserError } from "../base/user-error.ts";
import { defaultSettings, loadSettings } from "../config/settings.ts";
import { firstWord, PAGE_FLAGS, parseCommandLine, SETTING_FLAGS, SHARED_FLAGS } from "./arguments.ts";
import { EXIT, type Exit, type Invocation, refuseExtraWords } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { commandHelp, generalHelp } from "./help.ts";
import { warnOfProjectAbove } from "./project-above.ts";
import { print, warn } from "./terminal/output.ts";

async function main(argv: string[]): Promise<Exit> {
  const at = firstWord(argv, SHARED_FLAGS) ?? -1;
  const [name, rest] = [argv[at], argv.filter((_, index) => index !== at)];
  if (name === "help") return main([...rest, "--help"]);
  const entry = COMMANDS.get(name ?? "");
  if (!entry) return withoutCommand(argv);

  const command = await entry.load();
  const helpLine = `See \`loa ${name} --help\`.`;
  const { words, values } = parseCommandLine(rest, { ...SHARED_FLAGS, ...command.flags }, helpLine);
  if (values.version) return print(`loa ${version}`);
  if (values.help) return print(commandHelp(entry.summary, command));
  refuseExtraWords(command, words, helpLine);

  const folder = String(values.directory ?? ".");
  const root = projectRoot(name === "serve" && words[0] ? resolve(folder, words[0]) : folder);
  const given = Object.entries(values).filter(([flag]) => flag in SETTING_FLAGS);
  const overrides = Object.fromEntries(given.map(([flag, value]) => [flag, String(value)]));
  const loaded = command.ignoresSettings ? defaultSettings() : loadSettings(root, overrides);
  if (name !== "trust") loaded.warnings.forEach(warn);
  warnOfProjectAbove(name ?? "", root);
  const flags = values as Invocation["flags"];
  return command.run({ ...loaded, root, overrides, args: words, flags, commands: COMMANDS });
}

/** `loa [DIR]` is short for `loa serve [DIR]`. A word that is no folder is taken for a mistyped command. */
function withoutCommand(argv: string[]): Promise<Exit> | undefined {
  const args = argv.map((arg) => arg.replace(/^-addr(?==|$)/, "--addr"));
  const flags = { ...SHARED_FLAGS, ...PAGE_FLAGS };
  const word = args[firstWord(args, flags) ?? -1];
  if (word !== undefined && !word.includes("/") && !isFolder(word)) {
    const near = didYouMean(word, [...COMMANDS.keys()]);
    throw new UserError(`There is no command "${word}".${near} See \`loa --help\`.`);
  }
  const { values } = parseCommandLine(args, flags, "See `loa --help`.");
  if (values.version) return print(`loa ${version}`);
  return values.help ? print(generalHelp()) : main(["serve", ...args]);
}

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();

function projectRoot(folder: string): string {
  if (isFolder(folder)) return realpathSync(folder);
  throw new UserError(`${folder} is not a folder. Name the project's folder.`);
}

function explain(error: unknown): string {
  if (isDiskFull(error)) return DISK_FULL;
  if (error instanceof UserError) return error.message;
  if (process.env.LOA_DEBUG) console.error(error);
  return `${messageOf(error)}. The task's record is kept: \`loa resume\` goes on from it, and LOA_DEBUG=1 shows more.`;
}

try {
  process.exitCode = (await main(process.argv.slice(2))) ?? EXIT.done;
} catch (error) {
  warn(explain(error));
  process.exitCode = EXIT.usage;
}
process.exit();

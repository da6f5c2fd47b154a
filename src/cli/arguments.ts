import { parseArgs } from "node:util";
import { didYouMean } from "../base/nearest.ts";
import { UserError } from "../base/user-error.ts";
import { flagOf, KEY_NAMES, KEYS } from "../config/keys.ts";
import type { CliFlag } from "./command.ts";

export const COMMON_FLAGS: Record<string, CliFlag> = {
  directory: { short: "C", value: "DIR", description: "Act on this folder" },
  help: { short: "h", description: "Show this help" },
  version: { description: "Show Loa's version" },
};

export const PAGE_FLAGS = {
  addr: { value: "HOST:PORT", description: "Where the page listens; 127.0.0.1:7171 unless given" },
} as const;

export const SETTING_FLAGS: Record<string, CliFlag> = Object.fromEntries(
  KEY_NAMES.map((key) => [
    flagOf(key),
    { description: KEYS[key].description, ...(key !== "sandbox" && { value: "VALUE" }) },
  ]),
);

/** What every command takes. */
export const SHARED_FLAGS = { ...COMMON_FLAGS, ...SETTING_FLAGS };

const tokensOf = (args: string[], flags: Record<string, CliFlag>) => {
  const options = Object.entries(flags).map(([name, { value, short }]) => [
    name,
    { type: value ? "string" : "boolean", ...(short && { short }) },
  ]);
  return parseArgs({ args, options: Object.fromEntries(options), strict: false, tokens: true }).tokens;
};

/** Where the command's name is: the first word that is no flag and no flag's value. */
export const firstWord = (args: string[], flags: Record<string, CliFlag>): number | undefined =>
  tokensOf(args, flags).find(({ kind }) => kind === "positional")?.index;

export function parseCommandLine(args: string[], flags: Record<string, CliFlag>, helpLine: string) {
  const words: string[] = [];
  const values: Record<string, unknown> = {};
  for (const token of tokensOf(args, flags)) {
    if (token.kind === "positional") words.push(token.value);
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    const flag = Object.hasOwn(flags, name) && flags[name];
    if (!flag) throw new UserError(`${describeUnknown(args[token.index] ?? rawName, flags)} ${helpLine}`);
    const lacksValue = value === undefined || (!inlineValue && value.startsWith("--"));
    if (flag.value && lacksValue) throw new UserError(`${rawName} needs a value, as in ${rawName} ${flag.value}.`);
    if (!flag.value && value !== undefined) throw new UserError(`${rawName} takes no value. ${helpLine}`);
    const given = value === undefined ? true : checkedValue(name, flag, value);
    values[name] = flag.multiple ? [values[name] ?? [], given].flat() : given;
  }
  return { words, values };
}

function checkedValue(name: string, { choices, isNumber }: CliFlag, value: string): string | number {
  if (choices && !choices.includes(value))
    throw new UserError(`--${name} is one of ${choices.join(", ")}, not "${value}".`);
  if (!isNumber) return value;
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new UserError(`--${name} takes a whole number from 1, not "${value}".`);
}

function describeUnknown(arg: string, flags: Record<string, CliFlag>): string {
  // The value after the = may be a secret, so it is not repeated.
  const given = arg.replace(/=.*/s, "");
  if (/\s|^-\d/.test(given)) return "Text that starts with - goes after --.";
  const known = Object.keys(flags).map((name) => `--${name}`);
  return `There is no flag ${given}.${didYouMean(given, known)}`;
}

import { parseArgs } from "node:util";
import { didYouMean } from "../base/nearest.ts";
import { UserError } from "../base/user-error.ts";
import { flagOf, KEY_NAMES, KEYS } from "../config/keys.ts";
import type { Flag } from "./command.ts";

export const COMMON_FLAGS: Record<string, Flag> = {
  directory: { short: "C", value: "DIR", description: "Act on this folder" },
  help: { short: "h", description: "Show this help" },
  version: { description: "Show Loa's version" },
};

export const PAGE_FLAGS = {
  addr: { value: "HOST:PORT", description: "Where the page listens; 127.0.0.1:7171 unless given" },
} as const;

export const SETTING_FLAGS: Record<string, Flag> = Object.fromEntries(
  KEY_NAMES.map((key) => [
    flagOf(key),
    { description: KEYS[key].description, ...(key !== "sandbox" && { value: "VALUE" }) },
  ]),
);

/** What every command takes. */
export const SHARED_FLAGS = { ...COMMON_FLAGS, ...SETTING_FLAGS };

const tokensOf = (args: string[], flags: Record<string, Flag>) => {
  const options = Object.entries(flags).map(([name, { value, short }]) => [
    name,
    { type: value ? "string" : "boolean", ...(short && { short }) },
  ]);
  return parseArgs({ args, options: Object.fromEntries(options), strict: false, tokens: true }).tokens;
};

/** Where the command's name is: the first word that is no flag and no flag's value. */
export const firstWord = (args: string[], flags: Record<string, Flag>): number | undefined =>
  tokensOf(args, flags).find(({ kind }) => kind === "positional")?.index;

export function parseCommandLine(args: string[], flags: Record<string, Flag>, helpLine: string) {
  const words: string[] = [];
  const values: Record<string, string | string[] | boolean> = {};
  for (const token of tokensOf(args, flags)) {
    if (token.kind === "positional") words.push(token.value);
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    const flag = Object.hasOwn(flags, name) && flags[name];
    if (!flag) throw new UserError(`${describeUnknown(args[token.index] ?? rawName, flags)} ${helpLine}`);
    const lacksValue = value === undefined || (!inlineValue && value.startsWith("--"));
    if (flag.value && lacksValue) throw new UserError(`${rawName} needs a value, as in ${rawName} ${flag.value}.`);
    if (!flag.value && value !== undefined) throw new UserError(`${rawName} takes no value. ${helpLine}`);
    const earlier = values[name];
    values[name] = flag.multiple ? [...(Array.isArray(earlier) ? earlier : []), value ?? ""] : (value ?? true);
  }
  return { words, values };
}

function describeUnknown(arg: string, flags: Record<string, Flag>): string {
  // What follows the = may be a key.
  const given = arg.replace(/=.*/s, "");
  if (/\s|^-\d/.test(given)) return "Text that starts with - goes after --.";
  const known = Object.keys(flags).map((name) => `--${name}`);
  return `There is no flag ${given}.${didYouMean(given, known)}`;
}

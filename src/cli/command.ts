import { UserError } from "../base/user-error.ts";
import type { LoadedSettings } from "../config/settings.ts";

export interface Flag {
  description: string;
  /** The value's name in the help, as in `--check CMD`. A flag with none is a switch. */
  value?: string;
  /** The values that a shell offers. */
  choices?: readonly string[];
  multiple?: true;
  short?: string;
}

type ValueOf<F extends Flag> = F extends { multiple: true } ? string[] : F extends { value: string } ? string : boolean;

export interface Invocation<Flags extends Record<string, Flag> = Record<string, Flag>> extends LoadedSettings {
  /** The project's real path. */
  root: string;
  args: string[];
  flags: { [Name in keyof Flags]?: ValueOf<Flags[Name]> };
  /** The settings that were given as flags. */
  overrides: Record<string, string>;
}

/** An exit status. None is 0. */
// biome-ignore lint/suspicious/noConfusingVoidType: most commands have none to return
export type Exit = number | void;

export interface Command<Flags extends Record<string, Flag> = Record<string, Flag>> {
  /** What follows `loa`, as in "undo [TASK]". */
  usage: string;
  maxArgs: number;
  flags: Flags;
  /** More help: the forms that it takes, and examples. */
  help?: string;
  /** The words that a shell offers after its name. */
  verbs?: string[];
  /** It is given the defaults, so that a bad setting cannot block it. */
  ignoresSettings?: true;
  run(invocation: Invocation<Flags>): Exit | Promise<Exit>;
}

export const defineCommand = <const Flags extends Record<string, Flag>>(command: Command<Flags>): Command<Flags> =>
  command;

export const EXIT = { done: 0, notDone: 1, usage: 2, waiting: 3 } as const;

export function oneOf<const Value extends string>(
  flag: string,
  given: string | undefined,
  values: readonly Value[],
): Value | undefined {
  const found = values.find((value) => value === given);
  if (given === undefined || found) return found;
  throw new UserError(`--${flag} is one of ${values.join(", ")}, not "${given}".`);
}

export function wholeNumber(flag: string, given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  if (/^[1-9]\d*$/.test(given)) return Number(given);
  throw new UserError(`--${flag} takes a whole number from 1, not "${given}".`);
}

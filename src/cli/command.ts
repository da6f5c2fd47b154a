/** What a command declares, what it is given, and how it ends. */
import { UserError } from "../base/user-error.ts";
import type { LoadedSettings } from "../config/settings.ts";

export interface CliFlag {
  description: string;
  /** The value's name in the help, as in `--check CMD`. A flag with none is a switch. */
  value?: string;
  /** The only values that it takes. */
  choices?: readonly string[];
  /** Its value is a whole number from 1. */
  isNumber?: true;
  multiple?: true;
  short?: string;
}

type ValueOf<F extends CliFlag> = F extends { value: string } ? GivenValue<F> : boolean;
type GivenValue<F> = F extends { multiple: true } ? string[] : F extends { isNumber: true } ? number : ChoiceOf<F>;
type ChoiceOf<F> = F extends { choices: readonly (infer Choice)[] } ? Choice : string;

export interface Invocation<Flags extends Record<string, CliFlag> = Record<string, CliFlag>> extends LoadedSettings {
  /** The project's real path. */
  root: string;
  args: string[];
  flags: { [Name in keyof Flags]?: ValueOf<Flags[Name]> };
  /** The settings that were given as flags. */
  overrides: Record<string, string>;
  /** All of Loa's commands, by name. */
  commands: CommandTable;
}

/** An exit status. Returning nothing means 0. */
// biome-ignore lint/suspicious/noConfusingVoidType: most commands have none to return
export type Exit = number | void;

export interface CliCommand<Flags extends Record<string, CliFlag> = Record<string, CliFlag>> {
  /** What follows `loa`, as in "undo [TASK]". */
  usage: string;
  /** How many arguments it takes, if any. A shell offers `verbs` for the first, and the tasks if it can be one. */
  args?: { most: number; verbs?: string[]; isTask?: true };
  flags?: Flags;
  /** More help: the forms that it takes, and examples. */
  help?: string;
  /** It is given the defaults, so that a bad setting cannot block it. */
  ignoresSettings?: true;
  run(invocation: Invocation<Flags>): Exit | Promise<Exit>;
}

export type CommandTable = Map<string, { summary: string; load(): Promise<CliCommand> }>;

export const defineCommand = <const Flags extends Record<string, CliFlag>>(
  command: CliCommand<Flags>,
): CliCommand<Flags> => command;

export function refuseExtraWords({ args, usage }: CliCommand, words: string[], helpLine: string): void {
  const extra = words[args?.most ?? 0];
  if (extra !== undefined)
    throw new UserError(`"${extra}" is one word too many for: loa ${usage}. Put quotes around text. ${helpLine}`);
}

export const EXIT = { done: 0, notDone: 1, usage: 2, waiting: 3 } as const;

/** The signals that ask Loa to end. */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const whenSignalled = (): Promise<unknown> =>
  new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.once(signal, resolve);
  });

/** Some of the chat's commands are Loa's own, with the same arguments and the same output. */
import { parseCommandLine } from "../arguments.ts";
import { type CliCommand, type Invocation, refuseExtraWords } from "../command.ts";
import { flagTable } from "../help-tables.ts";
import { print } from "../terminal/output.ts";
import type { Chat } from "./chat.ts";

/** Splits at spaces, but not at those in quotes. */
export const argumentsIn = (text: string): string[] =>
  Array.from(text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g), ([word, double, single]) => double ?? single ?? word);

export async function cliCommand({ invocation }: Chat, name: string): Promise<CliCommand> {
  const command = await invocation.commands.get(name)?.load();
  if (!command) throw new Error(`Loa has no command ${name}.`);
  return command;
}

export async function runCliCommand(chat: Chat, name: string, given: string[]): Promise<void> {
  const { invocation, project } = chat;
  const command = await cliCommand(chat, name);
  const { flags = {}, help } = command;
  const helpLine = `See \`/${name} --help\`.`;
  const { words, values } = parseCommandLine(given, { ...flags, help: { description: "" } }, helpLine);
  if (values.help) return print([`Write /${name} for \`loa ${name}\`.`, flagTable(flags), help].join("\n\n"));
  refuseExtraWords(command, words, helpLine);
  await command.run({ ...invocation, settings: project.settings, args: words, flags: values as Invocation["flags"] });
}

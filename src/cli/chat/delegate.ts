/** Some of the chat's commands are Loa's own, with the same arguments and the same output. */
import { parseCommandLine } from "../arguments.ts";
import { type Invocation, refuseExtraWords } from "../command.ts";
import type { Chat } from "./chat.ts";

/** Splits at spaces, but not at those in quotes. */
export const wordsOf = (text: string): string[] =>
  Array.from(text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g), ([word, double, single]) => double ?? single ?? word);

export async function runCliCommand({ invocation, project }: Chat, name: string, given: string[]): Promise<void> {
  const command = await invocation.commands.get(name)?.load();
  if (!command) throw new Error(`Loa has no command ${name}.`);
  const helpLine = `See \`loa ${name} --help\`.`;
  const { words, values } = parseCommandLine(given, command.flags ?? {}, helpLine);
  refuseExtraWords(command, words, helpLine);
  await command.run({ ...invocation, settings: project.settings, args: words, flags: values as Invocation["flags"] });
}

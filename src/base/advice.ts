/** A message that names the next move spells the command as the person would type it where they are. */

let chatCommands: ReadonlySet<string> | undefined;

/** From now on, the person is in a chat that has these commands. */
export function adviseForChat(commands: Iterable<string>): void {
  chatCommands = new Set(commands);
}

/**
 * A command of Loa's, in backticks. Text that goes on the record must not use it, since it is read elsewhere too.
 *
 *     advise("redo");   // "`loa redo`", and in a chat "`/redo`"
 */
export function advise(words: string): string {
  if (!chatCommands) return `\`loa ${words}\``;
  return chatCommands.has(words.split(" ", 1)[0] ?? "") ? `\`/${words}\`` : `\`!!loa ${words}\``;
}

/** `/memory` is `loa memory` for this chat's session, and its texts need no quotes. */
import { UserError } from "../../base/user-error.ts";
import { memoryText } from "../memory-text.ts";
import { print } from "../terminal/output.ts";
import type { Chat } from "./chat.ts";
import { argumentsIn, cliCommand, runCliCommand } from "./delegate.ts";

export async function memory(chat: Chat, argument: string): Promise<void> {
  if (argument === "" || argument === "list") {
    const log = chat.latest();
    log?.syncSession();
    return print(await memoryText(chat.project, log?.task));
  }
  if (/^import\s+-$/.test(argument)) throw new UserError("In a chat, name the file to import.");

  // Any other word that begins with a dash is part of the text.
  const { flags = {} } = await cliCommand(chat, "memory");
  const patterns = Object.entries(flags).map(
    ([name, { value }]) => name + (value ? `\\s+(?:"[^"]*"|'[^']*'|\\S+)` : ""),
  );
  const anyFlag = new RegExp(`\\s+--(?:help|${patterns.join("|")})(?=\\s|$)`, "g");
  const [, action, text] = argument.replace(anyFlag, "").match(/^(add|search|edit\s+\S+)\s+(.*)$/s) ?? [];
  if (!action || !text || /^["']/.test(text)) return runCliCommand(chat, "memory", argumentsIn(argument));
  const given = argumentsIn(argument.match(anyFlag)?.join("") ?? "");
  return runCliCommand(chat, "memory", [...argumentsIn(action), ...given, "--", text]);
}

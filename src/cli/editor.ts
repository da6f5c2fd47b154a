/** The person's own editor. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../base/user-error.ts";
import { decode } from "../files/text.ts";

const editor = () => process.env.VISUAL || process.env.EDITOR || "vi";

export const editorCommand = (file: string): string[] => ["sh", "-c", `${editor()} "$1"`, "sh", file];

export const editorFailed = (what: string): UserError =>
  new UserError(`The editor (${editor()}) failed, so the ${what} is unchanged. Check EDITOR.`);

/** Returns the message as the person saved it. A task that runs goes on meanwhile. */
export async function editMessage(text: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "loa-message-"));
  try {
    const file = join(folder, "message.md");
    writeFileSync(file, text);
    const exit = await Bun.spawn(editorCommand(file), { stdio: ["inherit", "inherit", "inherit"] }).exited;
    if (exit !== 0) throw editorFailed("message");
    return decode(readFileSync(file)).trimEnd();
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The person's own commands, which begin with `!`. They need no approval, and are no work of Loa's to undo. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../base/user-error.ts";
import { surelyOnlyReads } from "../../risk/assess.ts";
import { runCommand } from "../../shell/process.ts";
import type { Confinement } from "../../shell/sandbox/confine.ts";
import { duration } from "../../task/describe.ts";
import type { Chat } from "./chat.ts";

/** Beyond this, output would only push the conversation out of the scrollback. */
const LINES_SHOWN = 1000;
const LINE_CHARS = 2000;

export async function runOwnCommand(chat: Chat, line: string): Promise<void> {
  const [, marks, command] = line.match(/^(!!?)\s*(.*)$/s) ?? [];
  if (!command) throw new UserError("Put a command after it, as in: !git status");
  chat.terminal.echo(line);
  if (marks === "!!") await runOnTerminal(chat, command);
  else {
    // Until its turn comes it is no work of the chat's, so Esc stops the command that it waits for.
    using _turn = surelyOnlyReads(command, chat.project.root) ? undefined : await takeTurn(chat);
    if (!chat.isLeaving) await chat.busy("running", (signal) => runShown(chat, command, signal));
  }
}

/** Waits until no command of Loa's runs, and holds back the next. Loa's undo would claim what changes during one. */
async function takeTurn(chat: Chat): Promise<Disposable> {
  const [begun, ended] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  if (chat.last?.task.inDoubt) chat.note("It may change files, so it waits for Loa's command. `!!` does not wait.");
  void chat.project.exclusively(() => {
    begun.resolve();
    return ended.promise;
  });
  await begun.promise;
  return { [Symbol.dispose]: () => ended.resolve() };
}

/** For a command that needs the keyboard or the person's credentials. Nothing of it is recorded. */
async function runOnTerminal(chat: Chat, command: string): Promise<void> {
  const argv = [process.env.SHELL || "sh", "-c", command];
  const exit = await chat.terminal.lend(
    () => Bun.spawn(argv, { cwd: chat.project.root, stdio: ["inherit", "inherit", "inherit"] }).exited,
  );
  chat.note(`exit ${exit}`);
}

/** Shows a command's output as it comes, and keeps it for the model's next request. */
export async function runShown(chat: Chat, command: string, signal: AbortSignal, confine?: Confinement): Promise<void> {
  const { screen, paint } = chat.terminal;
  const decoder = new TextDecoder();
  let [unfinished, lines] = ["", 0];
  const show = (line: string) => {
    // A progress bar draws over itself, so only its last state counts.
    const text = Bun.stripANSI(line).split("\r").findLast(Boolean) ?? "";
    if (++lines <= LINES_SHOWN) screen.lines([paint("plain", text.slice(0, LINE_CHARS))]);
  };
  const folder = mkdtempSync(join(tmpdir(), "loa-command-"));
  const { exit, ended, output, ms } = await runCommand(command, {
    cwd: chat.project.root,
    logFile: join(folder, "output.log"),
    timeoutSeconds: Infinity,
    signal,
    confine,
    onOutput(bytes) {
      const whole = (unfinished + decoder.decode(bytes, { stream: true })).split("\n");
      unfinished = whole.pop()?.slice(-LINE_CHARS) ?? "";
      whole.forEach(show);
    },
  }).finally(() => rmSync(folder, { recursive: true }));
  if (ended === "unstartable") throw new UserError(output);
  if (unfinished) show(unfinished);
  if (lines > LINES_SHOWN) {
    const last = output
      .trimEnd()
      .split("\n")
      .slice(-Math.min(20, lines - LINES_SHOWN));
    screen.lines([
      paint("dim", `… of ${lines} lines, these are the last:`),
      ...last.map((line) => paint("plain", line.slice(0, LINE_CHARS))),
    ]);
  }
  screen.line(paint(exit === 0 ? "dim" : "red", `${exit === null ? ended : `exit ${exit}`}, ${duration(ms)}`));
  chat.tellOf({ command, exit, output });
}

/** A chat from its first line to its last: where each line that the person enters goes, and how the chat ends. */
import { homedir } from "node:os";
import { version } from "../../../package.json";
import { adviseForChat } from "../../base/advice.ts";
import type { Project } from "../../engine/project.ts";
import type { NewTask } from "../../engine/tasks.ts";
import type { TaskStarted } from "../../task/events.ts";
import { EXIT, type Invocation, STOP_SIGNALS } from "../command.ts";
import type { Prompt } from "../terminal/input.ts";
import { type StopKey, Terminal } from "../terminal/terminal.ts";
import { Chat } from "./chat.ts";
import { CHAT_COMMANDS, commandIn, runChatCommand } from "./commands.ts";
import { completionsFor } from "./completion.ts";
import { resumeSession } from "./sessions.ts";
import { runOwnCommand } from "./shell.ts";

const HISTORY_LINES = 100;
const SECOND_PRESS_MS = 2000;

export async function converse(project: Project, invocation: Invocation, start: Partial<NewTask>): Promise<void> {
  const { promise: left, resolve: leave } = Promise.withResolvers<void>();
  let pressedAt = 0;
  function onStopKey(key: StopKey): void {
    // If the work is slow to stop, the journal is as safe as after a crash.
    if (chat.isLeaving) process.exit(EXIT.notDone);
    if (key === "ctrl+d" || (key === "ctrl+c" && Date.now() - pressedAt < SECOND_PRESS_MS)) leave();
    else if (chat.isBusy) void chat.stop();
    else if (key === "escape") terminal.input.dropOffer();
    else {
      pressedAt = Date.now();
      chat.note("Press Ctrl-C again to leave.");
    }
  }
  using terminal = new Terminal({ keepsInput: true, status: () => chat.status, onStopKey });
  const chat: Chat = new Chat(project, terminal, invocation, leave);
  const { screen, input, paint } = terminal;
  for (const signal of STOP_SIGNALS) process.on(signal, () => leave());
  adviseForChat(CHAT_COMMANDS.keys());

  const folder = project.root.replace(new RegExp(`^${RegExp.escape(homedir())}/`), "~/");
  screen.line(`${paint("bold", "Loa")} ${paint("dim", `${version} in ${folder}`)}`);
  chat.note("/ for commands, @ for files, ! for the shell. Esc stops.");
  input.completeWith(completionsFor(chat));
  input.onLine = (line, answering) => terminal.attempt(() => dispatch(chat, line, answering));
  for (const { request } of project.journal.ofType<TaskStarted>("task_started").slice(-HISTORY_LINES))
    input.addToHistory(request);
  input.addToHistory(start.request ?? "");

  if (start.follows) resumeSession(chat, start.follows);
  chat.mode = start.mode ?? chat.mode;
  chat.checks = start.checks ?? [];
  chat.readOnly ||= start.readOnly ?? false;
  void terminal.attempt(() => (start.request ? chat.send(start.request) : chat.connect()));

  await left;
  chat.isLeaving = true;
  while (chat.isBusy) await chat.stop();
  screen.gap();
  if (chat.last) chat.note(`To go on with this session: loa chat --follow ${chat.last.task.id}`);
}

/** Commands never reach the model, and can be given while a question waits. */
function dispatch(chat: Chat, line: string, answering?: Prompt): unknown {
  if (answering?.takesCommand && line.startsWith("! ")) return answering.answer(line);
  const command = commandIn(line);
  if (command) return runChatCommand(chat, command);
  if (line.startsWith("!")) return runOwnCommand(chat, line);
  return answering ? answering.answer(line) : chat.send(line);
}

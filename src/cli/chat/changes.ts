/** The commands about what the session has changed. */
import { describeUndo } from "../../../views/words/undo.ts";
import { UserError } from "../../base/user-error.ts";
import { fileDiffs } from "../../engine/changes/file-diffs.ts";
import { MIXED } from "../../engine/changes/own-changes.ts";
import { redoSession } from "../../engine/changes/undo-session.ts";
import { lastChanged, sessionChanges } from "../../engine/session.ts";
import { commitSession } from "../../git/commit-tasks.ts";
import { headline } from "../../task/describe.ts";
import { covers } from "../../task/plan.ts";
import { describeSize, diffRows } from "../terminal/diffs.ts";
import { print } from "../terminal/output.ts";
import type { Chat } from "./chat.ts";
import { runCliCommand, wordsOf } from "./delegate.ts";

const CONTEXT_LINES = 3;

export function showDiff(chat: Chat, argument: string): void {
  const { project } = chat;
  const { screen, paint } = chat.terminal;
  const wanted = wordsOf(argument).map((word) => word.replace(/^@/, ""));
  const changes = sessionChanges(project, chat.needLast().task.id).filter(
    ({ path }) => wanted.length === 0 || wanted.some((pattern) => covers(pattern, path)),
  );
  if (changes.length === 0) chat.note(`This session has changed no file${argument && ` in ${argument}`}.`);
  for (const change of changes) {
    for (const file of fileDiffs(project, [change])) {
      screen.gap();
      screen.line(`${paint("bold", file.path)} ${paint("dim", change.isMixed ? MIXED : describeSize(file))}`);
      screen.lines(diffRows(file, CONTEXT_LINES, screen.width, paint).toArray());
    }
  }
}

/** Each undo goes one turn further back. Flags such as `--keep` are those of `loa undo`. */
export async function undoTurn(chat: Chat, argument: string): Promise<void> {
  const words = wordsOf(argument);
  const task = lastChanged(chat.project, chat.needLast().task.id)?.task;
  if (!task) throw new UserError("This session has no change left to undo.");
  if (words[0] === "all") await runCliCommand(chat, "undo", ["--session", task.id, ...words.slice(1)]);
  else {
    chat.note(`Task ${task.id} was: ${headline(task.request)}`);
    await runCliCommand(chat, "undo", [task.id, ...words]);
  }
}

export async function redoTurn(chat: Chat): Promise<void> {
  const preview = await redoSession(chat.project, chat.needLast().task.id);
  print(describeUndo(preview, `redo of task ${preview.tasks.join(" and ")}`));
}

/** Git's hooks get the terminal. */
export async function commit(chat: Chat, text: string): Promise<void> {
  const { screen, paint } = chat.terminal;
  const { id } = chat.needLast().task;
  const message = text.replace(/^-m\s+/, "").replace(/^(["'])(.*)\1$/s, "$2") || undefined;
  const { commits, warnings } = await chat.terminal.lend(() => commitSession(chat.project, id, message));
  for (const line of commits) screen.line(`${paint("green", "Committed")} ${paint("plain", line)}`);
  if (commits.length === 0) chat.note("Nothing to commit: the session has no change that the branch lacks.");
  for (const warning of warnings) screen.line(paint("yellow", warning));
}

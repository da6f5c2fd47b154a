/** The commands about what the session has changed. */
import { UserError } from "../../base/user-error.ts";
import { redoSession } from "../../engine/changes/undo-session.ts";
import { describeChange, shownDiff } from "../../engine/record/shown-diff.ts";
import { lastChanged, sessionChanges } from "../../engine/session.ts";
import { openTask, sessionIds } from "../../engine/tasks.ts";
import { commitSession } from "../../git/commit-tasks.ts";
import { redactor } from "../../secrets/mask.ts";
import { headline, someOf } from "../../task/describe.ts";
import { covers } from "../../task/plan.ts";
import { describeRedo } from "../commands/undo.ts";
import { shellWord } from "../open.ts";
import { diffRows } from "../terminal/diffs.ts";
import { firstLines } from "../terminal/layout.ts";
import { print } from "../terminal/output.ts";
import type { Chat } from "./chat.ts";
import { argumentsIn, runCliCommand } from "./delegate.ts";

const CONTEXT_LINES = 3;
/** Of a file that is not asked for by name. A lock file would push the conversation out of the scrollback. */
const ROWS_A_FILE = 400;
const FILES_NAMED = 5;

export function showDiff(chat: Chat, argument: string): void {
  const { project } = chat;
  const { screen, paint } = chat.terminal;
  const { id } = chat.needLast().task;
  const wanted = argumentsIn(argument).map((word) => word.replace(/^@/, ""));
  const changes = sessionChanges(project, id).filter(
    ({ path }) => wanted.length === 0 || wanted.some((pattern) => covers(pattern, path)),
  );
  if (changes.length === 0) chat.note(`This session has changed no file${argument && ` in ${argument}`}.`);
  const mask = redactor(project.root, project.settings);
  for (const change of changes) {
    const { path } = change;
    const most = wanted.includes(path) ? Infinity : ROWS_A_FILE;
    const rows = diffRows(shownDiff(project, change, mask), CONTEXT_LINES, screen.width, paint).take(most + 2);
    screen.gap();
    screen.line(`${paint("bold", path)} ${paint("dim", describeChange(project, change))}`);
    screen.lines(firstLines([...rows], most, () => paint("dim", `    … /diff ${shellWord(path)} shows it all`)));
  }
  const commits = commitsOf(chat, sessionIds(project, id));
  if (commits && changes.length > 0) chat.note(`This includes what you have committed: ${commits}.`);
}

/** Each undo goes one turn further back, unless it names a task. Flags such as `--keep` are those of `loa undo`. */
export function undoTurn(chat: Chat, argument: string): Promise<void> {
  const { project } = chat;
  const [first = "", ...rest] = argumentsIn(argument);
  const isNamed = /^\d+$/.test(first);
  const task = (isNamed ? openTask(project, first) : lastChanged(project, chat.needLast().task.id))?.task;
  if (!task) throw new UserError("This session has no change left to undo.");
  const flags = first === "all" ? ["--session", ...rest] : isNamed ? rest : argumentsIn(argument);
  const isSession = flags.includes("--session");
  return chat.busy("undoing", async () => {
    if (!isSession) chat.note(`Task ${task.id} was: ${headline(task.request)}`);
    await runCliCommand(chat, "undo", [task.id, ...flags]);
    const commits = commitsOf(chat, isSession ? sessionIds(project, task.id) : [task.id]);
    if (commits) chat.note(`An undo changes only the files. Git keeps what you have committed: ${commits}.`);
    showWhatStands(chat);
  });
}

export function redoTurn(chat: Chat): Promise<void> {
  return chat.busy("redoing", async () => {
    print(describeRedo(await redoSession(chat.project, chat.needLast().task.id)));
    showWhatStands(chat);
  });
}

function showWhatStands(chat: Chat): void {
  const { project, last } = chat;
  if (!last) return;
  const changes = sessionChanges(project, last.task.id);
  const files = changes.map((change, index) =>
    index < FILES_NAMED ? `${change.path} ${describeChange(project, change)}`.trim() : change.path,
  );
  chat.note(`The session's change is now: ${someOf(files, FILES_NAMED) || "none"}.`);
}

const commitsOf = ({ commits }: Chat, tasks: string[]): string =>
  [...new Set(tasks.flatMap((task) => commits.get(task) ?? []))].join("; ");

/** Git's hooks get the terminal. */
export function commit(chat: Chat, text: string): Promise<void> {
  const { screen, paint } = chat.terminal;
  const { id } = chat.needLast().task;
  if (/^-(?!m\s)\S/.test(text)) throw new UserError("/commit takes a message, and no flag. Nothing is committed.");
  const message = text.replace(/^-m\s+/, "").replace(/^(["'])((?:(?!\1).)*)\1$/s, "$2") || undefined;
  return chat.busy("committing", async () => {
    const { commits, paths, tasks, warnings } = await chat.terminal.lend(() =>
      commitSession(chat.project, id, message),
    );
    for (const line of commits) {
      screen.line(`${paint("green", "Committed")} ${paint("plain", line)}`);
      chat.note(`  It holds only Loa's changes, to ${someOf(paths, 10)}.`);
      if (!message) chat.note("  `!!git commit --amend --only` opens its message in your editor.");
      for (const task of tasks) chat.commits.set(task.id, line);
    }
    if (commits.length === 0) chat.note("Nothing to commit: the session has no change that the branch lacks.");
    for (const warning of warnings) screen.line(paint("yellow", warning));
  });
}

/** The chat's commands, which begin with `/`. */
import { didYouMean } from "../../base/nearest.ts";
import { UserError } from "../../base/user-error.ts";
import { commandOfProject } from "../../checks/test-runs/runners.ts";
import { Endpoint } from "../../model/endpoint.ts";
import { unknownModel } from "../../model/listing.ts";
import { MODES } from "../../task/events.ts";
import { proposedPlan } from "../../task/proposal.ts";
import { showSteps } from "../terminal/plans.ts";
import { showQuestion } from "../terminal/questions.ts";
import { commit, redoTurn, showDiff, undoTurn } from "./changes.ts";
import type { Chat } from "./chat.ts";
import { showContext } from "./context.ts";
import { argumentsIn, runCliCommand } from "./delegate.ts";
import { memory } from "./memory.ts";
import { resume, sessionChoices } from "./sessions.ts";
import { runShown } from "./shell.ts";

export interface Choice {
  value: string;
  description?: string;
}

interface ChatCommand {
  /** What may follow its name. */
  takes?: string;
  summary: string;
  /** It can be given while Loa is at work. */
  isAnytime?: true;
  /** What a menu offers as its argument. */
  choices?(chat: Chat): Choice[] | Promise<Choice[]>;
  run(chat: Chat, argument: string): unknown;
}

const MODE_CHOICES: Choice[] = [
  { value: "auto", description: "Starts at once, and plans if need be" },
  { value: "fast", description: "One step, with no plan" },
  { value: "planned", description: "Proposes a plan for you to approve" },
  { value: "read-only", description: "Changes no file" },
];

const KEYS = [
  ["Enter", "Send; while Loa works, this steers it"],
  ["Ctrl-J", "A new line; so are Alt-Enter and \\ Enter"],
  ["Esc", "Stop the turn, and keep the session"],
  ["Up, Down", "Earlier messages"],
  ["Ctrl-G", "Write the message in $EDITOR"],
  ["Ctrl-C, Ctrl-D", "Clear the message; leave"],
  ["@, Tab", "Complete a path"],
  ["!CMD", "Run a command; the model sees its output"],
  ["!!CMD", "Give it the terminal, unseen by the model"],
];

export const CHAT_COMMANDS: Map<string, ChatCommand> = new Map(
  Object.entries<ChatCommand>({
    help: { summary: "List the commands and keys", isAnytime: true, run: showHelp },
    diff: { takes: "[PATH]", summary: "Show the session's changes", isAnytime: true, run: showDiff },
    undo: { takes: "[all]", summary: "Take back the last change, or all", run: undoTurn },
    redo: { summary: "Take back the last undo", run: redoTurn },
    check: { takes: "[CMD|off]", summary: "Run the checks, or set one for requests", isAnytime: true, run: check },
    commit: { takes: "[TEXT]", summary: "Commit the session's work", run: commit },
    plan: { takes: "[edit]", summary: "Show each step's status, or edit the plan", isAnytime: true, run: plan },
    mode: {
      summary: "Choose auto, fast, planned or read-only",
      isAnytime: true,
      choices: () => MODE_CHOICES,
      run: setMode,
    },
    model: { summary: "Choose another model", choices: modelChoices, run: setModel },
    memory: { takes: "[add …]", summary: "Show or change what Loa remembers", isAnytime: true, run: memory },
    context: { summary: "Show what fills the model's window", isAnytime: true, run: showContext },
    new: { summary: "Begin a new session", run: beginAnew },
    resume: {
      takes: "[TASK]",
      summary: "Go on after a stop, or in another session",
      choices: sessionChoices,
      run: resume,
    },
    quit: { summary: "Leave", isAnytime: true, run: (chat) => chat.leave() },
  }),
);

/** A line that begins with a path, such as `/etc/hosts`, is a message. */
export function commandIn(line: string): { name: string; argument: string } | undefined {
  const [, name, argument = ""] = line.match(/^\/([^\s/.]*)(?:\s+(.*))?$/s) ?? [];
  return name === undefined ? undefined : { name: name === "exit" ? "quit" : name, argument };
}

export async function runChatCommand(chat: Chat, { name, argument }: { name: string; argument: string }) {
  const command = CHAT_COMMANDS.get(name);
  // A command that can do nothing without a choice offers them.
  if (command?.choices && !command.takes && !argument) return chat.terminal.input.suggest(`/${name} `);
  chat.terminal.echo(`/${name} ${argument}`.trim());
  if (!command)
    throw new UserError(
      `There is no command /${name}.${didYouMean(name, [...CHAT_COMMANDS.keys()])} /help lists them.`,
    );
  if (argument && !command.takes && !command.choices) throw new UserError(`Nothing follows /${name}. Give it alone.`);
  if (!command.isAnytime) refuseIfBusy(chat, name);
  await command.run(chat, argument);
}

function refuseIfBusy(chat: Chat, name: string): void {
  if (chat.isBusy) throw new UserError(`Loa is at work. Wait, or stop it with Esc, and then give /${name} again.`);
}

function showHelp({ terminal: { screen, paint } }: Chat): void {
  const commands = Array.from(CHAT_COMMANDS, ([name, { takes = "", summary }]) => [`/${name} ${takes}`, summary]);
  for (const rows of [commands, KEYS]) {
    screen.gap();
    for (const [left = "", right] of rows) screen.line(`${paint("cyan", left.padEnd(16))} ${right}`);
  }
}

function beginAnew(chat: Chat): void {
  const old = chat.last?.task.id;
  chat.switchTo();
  chat.note(`A new session begins.${old ? ` /resume ${old} goes back to the last one.` : ""}`);
}

function setMode(chat: Chat, given: string): void {
  const choice = MODE_CHOICES.find(({ value }) => value === given);
  if (!choice) throw new UserError(`The mode is one of ${MODES.join(", ")} and read-only, not "${given}".`);
  chat.readOnly = given === "read-only";
  chat.mode = MODES.find((mode) => mode === given) ?? "auto";
  chat.note(`${choice.description}, from your next request on.`);
}

async function modelChoices({ project }: Chat): Promise<Choice[]> {
  return (await new Endpoint(project.settings).list()).models.map(({ name }) => ({ value: name }));
}

async function setModel(chat: Chat, name: string): Promise<void> {
  await chat.busy("reaching the model", async (signal) => {
    // A gateway may list no model, and serve it all the same.
    const listing = await new Endpoint(chat.project.settings).list({ signal }).catch(() => undefined);
    if (listing?.models.length && !listing.models.some((model) => model.name === name))
      throw unknownModel(listing, name);
    await chat.useModel(name, signal);
    chat.note(`This chat now uses ${name}.`);
  });
}

async function check(chat: Chat, given: string): Promise<void> {
  if (given) {
    chat.checks = given === "off" ? [] : [...new Set([...chat.checks, given])];
    const listed = chat.checks.map((command) => `\n  $ ${command}`).join("");
    return chat.note(
      listed
        ? `From your next request until /check off, a change is done only once this passes:${listed}`
        : "Your next request has no check.",
    );
  }
  refuseIfBusy(chat, "check");
  const { root, settings } = chat.project;
  const known = [...new Set([...chat.checks, ...settings.checks])];
  const commands = known.length > 0 ? known : [commandOfProject(root) ?? []].flat();
  if (commands.length === 0) throw new UserError("Loa knows no check of this project. Set one with: /check COMMAND");
  await chat.busy("checking", async (signal) => {
    for (const command of commands) {
      if (signal.aborted) return;
      chat.terminal.screen.line(chat.terminal.paint("bold", `$ ${command}`));
      // The model may have written the tests, so they are confined as when Loa runs them.
      await runShown(chat, command, signal, settings.sandbox ? "project" : undefined);
    }
  });
}

/** With an argument, it is `loa plan`, whose edits a running task picks up. */
async function plan(chat: Chat, argument: string): Promise<void> {
  const { screen, paint } = chat.terminal;
  const { task } = chat.needLast();
  const edit = () => runCliCommand(chat, "plan", ["--task", task.id, ...argumentsIn(argument)]);
  if (argument) return argument === "edit" ? chat.terminal.lend(edit) : edit();
  const proposed = proposedPlan(task);
  if (proposed) screen.line(showQuestion(task, proposed, paint));
  else if (task.planned) screen.line(showSteps(task, paint).join("\n"));
  else chat.note("The last request needed no plan. After /mode planned, Loa proposes one first.");
}

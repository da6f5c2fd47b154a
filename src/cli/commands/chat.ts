import { UserError } from "../../base/user-error.ts";
import { Project } from "../../engine/project.ts";
import { findTask } from "../../engine/tasks.ts";
import { MODES } from "../../task/events.ts";
import { converse } from "../chat/converse.ts";
import { defineCommand } from "../command.ts";
import { ensureServer } from "../connect.ts";
import { isTerminal } from "../terminal/output.ts";

export const chatCommand = defineCommand({
  usage: "chat [PROMPT]",
  args: { most: 1 },
  flags: {
    continue: { description: "Go on with the latest session" },
    follow: { value: "TASK", description: "Go on with this task's session" },
    mode: { value: "MODE", choices: MODES, description: "auto (the default), fast or planned" },
    check: { value: "CMD", multiple: true, description: "A command that passes once a request is done" },
    "read-only": { description: "Change no file of the project" },
  },
  help: `Each request is a task that knows those before it. In the chat, /help lists its commands and keys.

Examples:
  loa chat
  loa chat --continue
  loa chat "Why is the total off by a cent?" --read-only`,
  async run(invocation) {
    const { root, settings, args, flags } = invocation;
    if (!([0, 1, 2] as const).every(isTerminal))
      throw new UserError('`loa chat` needs a terminal. Over SSH, add -t; in a script, use: loa run "what to do"');
    await ensureServer(settings, true);
    using project = Project.open(root, settings);
    const follows = flags.continue || flags.follow !== undefined ? findTask(project, flags.follow) : undefined;
    const { mode, check: checks, "read-only": readOnly } = flags;
    await converse(project, invocation, { request: args[0], follows, mode, checks, readOnly });
  },
});

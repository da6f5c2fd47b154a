import { steer } from "../../engine/actions.ts";
import { defineCommand } from "../command.ts";
import { projectToChange, TASK_FLAG, taskAtHand, whatFollows } from "../open.ts";
import { print } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "steer TEXT",
  maxArgs: Infinity,
  flags: TASK_FLAG,
  help: 'The model reads it before its next turn.\n\nExample:\n  loa steer "Leave api/ alone"',
  run(invocation) {
    using project = projectToChange(invocation);
    const log = taskAtHand(project, invocation.flags.task);
    steer(log, invocation.args.join(" "));
    return print(`Noted. ${whatFollows(project, log)}`);
  },
});

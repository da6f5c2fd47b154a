import { halt } from "../../engine/actions.ts";
import { defineCommand } from "../command.ts";
import { projectToChange, taskAtHand } from "../open.ts";
import { print } from "../terminal/output.ts";

const halting = (how: "pause" | "stop", when: string) => ({
  command: defineCommand({
    usage: `${how} [TASK]`,
    maxArgs: 1,
    flags: {},
    ignoresSettings: true,
    help: `Examples:\n  loa ${how}\n  loa ${how} 7 -C ~/shop`,
    run(invocation) {
      using project = projectToChange(invocation);
      const log = taskAtHand(project, invocation.args[0]);
      halt(project, log, how);
      return print(`Task ${log.task.id} ${when}. \`loa resume\` goes on from there.`);
    },
  }),
});

export const pause = halting("pause", "pauses once the reply or command in hand has ended");
export const stop = halting("stop", "stops now");

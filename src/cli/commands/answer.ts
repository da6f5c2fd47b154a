import { UserError } from "../../base/user-error.ts";
import { answer } from "../../engine/actions.ts";
import { unanswered } from "../../task/state.ts";
import { defineCommand } from "../command.ts";
import { projectToChange, TASK_FLAG, taskAtHand, whatFollows } from "../open.ts";
import { painter, print, write } from "../terminal/output.ts";
import { argumentsFor, readAnswer, showQuestion } from "../terminal/questions.ts";

export const command = defineCommand({
  usage: "answer [yes | always | no | TEXT]",
  maxArgs: Infinity,
  flags: TASK_FLAG,
  verbs: ["yes", "always", "no"],
  help: `With no answer, it shows what waits. TEXT answers a question, or refuses a command or a plan and says why.

Examples:
  loa answer yes
  loa answer always
  loa answer no
  loa answer "Use the staging database" --task 7`,
  run(invocation) {
    using project = projectToChange(invocation);
    const log = taskAtHand(project, invocation.flags.task);
    const [asked] = unanswered(log.task);
    if (!asked) throw new UserError(`Task ${log.task.id} waits for nothing. \`loa steer\` tells it something.`);
    write(1, `${showQuestion(asked.question, painter(1))}\n`);
    const given = readAnswer(asked.question, invocation.args.join(" "));
    if (given === "edit") throw new UserError("To edit the plan, run `loa plan edit`.");
    if (!given) return print(`Answer with: loa answer ${argumentsFor(asked.question)}`);
    if (!answer(project, log, asked.id, given)) throw new UserError("It was answered from elsewhere first.");
    return print(`${given.allow ? "Answered" : "Refused"}. ${whatFollows(project, log)}`);
  },
});

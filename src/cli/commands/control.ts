/** The commands that act on a task from another terminal, while it runs or waits. */

import { readFileSync } from "node:fs";
import { UserError } from "../../base/user-error.ts";
import { answer, halt, steer, whyTooLate } from "../../engine/actions.ts";
import { liveStatus } from "../../engine/tasks.ts";
import { headline } from "../../task/describe.ts";
import { unanswered } from "../../task/state.ts";
import { defineCommand } from "../command.ts";
import { projectToChange, TASK_FLAG, taskAtHand, whatFollows } from "../open.ts";
import { painter, print, write } from "../terminal/output.ts";
import { argumentsFor, readAnswer, showQuestion } from "../terminal/questions.ts";

export const steerCommand = defineCommand({
  usage: "steer TEXT",
  args: { most: Infinity },
  flags: TASK_FLAG,
  help: 'The model reads it before its next turn.\n\nExample:\n  loa steer "Leave api/ alone"',
  run(invocation) {
    using project = projectToChange(invocation);
    const log = taskAtHand(project, invocation.flags.task);
    steer(log, invocation.args.join(" "));
    return print(`Noted. ${whatFollows(project, log)}`);
  },
});

export const answerCommand = defineCommand({
  usage: "answer [yes | always | no | TEXT]",
  args: { most: Infinity, verbs: ["yes", "always", "no"] },
  flags: TASK_FLAG,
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
    write(1, `${showQuestion(log.task, asked, painter(1))}\n`);
    const given = readAnswer(asked.question, invocation.args.join(" "));
    if (given === "edit") throw new UserError("To edit the plan, run `loa plan edit`.");
    if (!given) return print(`Answer with: loa answer ${argumentsFor(asked.question)}`);
    if (!answer(project, log, asked.id, given)) throw new UserError(whyTooLate(log.task, asked.id));
    return print(`${given.allow ? "Answered" : "Refused"}. ${whatFollows(project, log)}`);
  },
});

const haltingCommand = (how: "pause" | "stop", when: string) =>
  defineCommand({
    usage: `${how} [TASK]`,
    args: { most: 1, isTask: true },
    ignoresSettings: true,
    help: `Examples:\n  loa ${how}\n  loa ${how} 7 -C ~/shop`,
    run(invocation) {
      using project = projectToChange(invocation);
      const log = taskAtHand(project, invocation.args[0]);
      halt(project, log, how);
      return print(`Task ${log.task.id} ${when}. \`loa resume\` goes on from there.`);
    },
  });

export const pauseCommand = haltingCommand("pause", "pauses once the reply or command in hand has ended");
export const stopCommand = haltingCommand("stop", "stops now");

export const jobsCommand = defineCommand({
  usage: "jobs [JOB]",
  args: { most: 1 },
  flags: { stop: { description: "Stop the job" }, ...TASK_FLAG },
  help: "With a job's name, prints its log. Jobs end with the run that started them.\n\nExamples:\n  loa jobs\n  loa jobs job1 --stop",
  run(invocation) {
    const { args, flags } = invocation;
    using project = projectToChange(invocation);
    const log = taskAtHand(project, flags.task);
    const { id, jobs } = log.task;
    const isLive = liveStatus(project, log.task) === "running";
    const [name] = args;
    if (name === undefined && !flags.stop) {
      const rows = [...jobs].map(
        ([name, job]) =>
          `${name}  ${isLive && job.status !== "ended" ? "running" : "ended  "}  ${headline(job.command)}`,
      );
      return print(rows.join("\n") || `Task ${id} has no background jobs.`);
    }
    const job = jobs.get(name ?? "");
    if (!name || !job) throw new UserError(`Name a job of task ${id}. \`loa jobs\` lists them.`);
    if (!flags.stop) return print(readFileSync(project.outputFile(id, job.output), "utf8").trimEnd());
    if (!isLive || job.status === "ended") return print(`${name} has ended already.`);
    log.record({ type: "job_stop_asked", job: name });
    return print(`${name} stops now.`);
  },
});

import { readFileSync } from "node:fs";
import { UserError } from "../../base/user-error.ts";
import { liveStatus } from "../../engine/tasks.ts";
import { headline } from "../../task/describe.ts";
import { defineCommand } from "../command.ts";
import { projectToChange, TASK_FLAG, taskAtHand } from "../open.ts";
import { print } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "jobs [JOB]",
  maxArgs: 1,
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

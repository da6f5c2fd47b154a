import * as z from "zod/mini";
import { describeResult, endingOf, passed } from "../task/commands.ts";
import { headline } from "../task/describe.ts";
import { defineTool } from "./tool.ts";

const ENDS_IN_BACKGROUND = /(?<![&\\])&\s*(disown|echo \$!)?\s*$/;
const NO_JOBS =
  "In the sandbox, background work ends with its command. Start a server and use it in one command: server & sleep 2; client";

export const executeShell = defineTool({
  name: "execute_shell",
  description: "Run a bash command in the project's root. timeout is in seconds. End with & to start a server.",
  input: z.object({ command: z.string(), timeout: z.optional(z.number()) }),
  effect: "command",
  async run({ command, timeout }, { runCommand, jobs, confined }) {
    if (/^\s*jobs( -\w+)?\s*$/.test(command)) {
      const rows = jobs.list().map((job) => `${job.id} ${job.running ? "running" : "ended"}: ${headline(job.command)}`);
      return { ok: true, text: rows.join("\n") || "There are no jobs.", brief: "listed the jobs" };
    }
    const stop = command.match(/^\s*kill %(job\d+)\s*$/)?.[1];
    if (stop) {
      jobs.stop(stop);
      return { ok: true, text: `stopped ${stop}`, brief: `stopped ${stop}` };
    }
    const result = await runCommand(command, timeout);
    const notes = [
      result.job && `It runs on as ${result.job}. Log: read_output ${result.job}. To stop it: kill %${result.job}`,
      confined && ENDS_IN_BACKGROUND.test(command) && NO_JOBS,
      result.command !== command && `To leave out secret files, it ran as: ${result.command}`,
    ].filter(Boolean);
    const brief = `ran ${command.split("\n", 1)[0]?.slice(0, 100)}: ${endingOf(result)} (output ${result.output})`;
    return { ok: passed(result), text: [describeResult(result), ...notes].join("\n"), brief };
  },
});

import { writeFileSync } from "node:fs";
import { messageOf, UserError } from "../../config/user-error.ts";
import { exportLines } from "../../engine/export.ts";
import { findTask } from "../../engine/tasks.ts";
import { defineCommand, oneOf } from "../command.ts";
import { projectToShow } from "../open.ts";
import { write } from "../terminal/output.ts";

export const command = defineCommand({
  usage: "export [TASK]",
  maxArgs: 1,
  flags: {
    format: { value: "FORMAT", description: "jsonl (the default), the whole record; or html, the report as one file" },
    output: { short: "o", value: "FILE", description: "Write to this file; a name ending in .html chooses html" },
  },
  help: "Known secrets are masked in both formats.",
  async run(invocation) {
    const { args, flags } = invocation;
    const format =
      oneOf("format", flags.format, ["jsonl", "html"]) ?? (/\.html?$/i.test(flags.output ?? "") ? "html" : "jsonl");
    using project = projectToShow(invocation);
    const task = findTask(project, args[0]);
    const parts =
      format === "html"
        ? [(await import("../../server/export-html.ts")).exportHtml(project, task)]
        : exportLines(project, task);
    if (flags.output === undefined) {
      for (const part of parts) write(1, part);
      return undefined;
    }
    try {
      return void writeFileSync(flags.output, [...parts].join(""), { mode: 0o600 });
    } catch (error) {
      throw new UserError(`Cannot write ${flags.output}: ${messageOf(error)}. Name another file.`);
    }
  },
});

import { writeFileSync } from "node:fs";
import { extname } from "node:path";
import { messageOf, UserError } from "../../base/user-error.ts";
import type { Project } from "../../engine/project.ts";
import { exportLines } from "../../engine/record/export.ts";
import { findTask, openTask } from "../../engine/tasks.ts";
import { defineCommand } from "../command.ts";
import { projectToShow } from "../open.ts";
import { write } from "../terminal/output.ts";

const FORMATS = ["jsonl", "html", "markdown", "junit"] as const;
type Format = (typeof FORMATS)[number];
const BY_ENDING: Record<string, Format> = { ".html": "html", ".htm": "html", ".md": "markdown", ".xml": "junit" };

export const exportCommand = defineCommand({
  usage: "export [TASK]",
  args: { most: 1, isTask: true },
  flags: {
    format: {
      value: "FORMAT",
      choices: FORMATS,
      description: "jsonl (the default), the whole record; or the report as html, markdown or junit",
    },
    output: {
      short: "o",
      value: "FILE",
      description: "Write to this file; an ending of .html, .md or .xml chooses the format",
    },
  },
  help: `Known secrets are masked in every format.

Examples:
  loa export -o report.html
  loa export --format markdown | gh pr create --title "Round totals" --body-file -
  loa export 7 --format junit -o junit.xml`,
  async run(invocation) {
    const { args, flags } = invocation;
    const format = flags.format ?? BY_ENDING[extname(flags.output ?? "").toLowerCase()] ?? "jsonl";
    using project = projectToShow(invocation);
    const task = findTask(project, args[0]);
    const parts = await partsOf(project, task, format);
    if (flags.output === undefined) {
      for (const part of parts) write(1, part);
      return;
    }
    try {
      writeFileSync(flags.output, [...parts].join(""), { mode: 0o600 });
    } catch (error) {
      throw new UserError(`Cannot write ${flags.output}: ${messageOf(error)}. Name another file.`);
    }
  },
});

async function partsOf(project: Project, id: string, format: Format): Promise<Iterable<string>> {
  if (format === "jsonl") return exportLines(project, id);
  if (format === "html") return [(await import("../../server/export-html.ts")).exportHtml(project, id)];
  const { task } = openTask(project, id);
  if (format === "junit") return [(await import("../../engine/record/junit.ts")).junitReport(project, task), "\n"];
  return [(await import("../../engine/record/markdown.ts")).markdownReport(project, task), "\n"];
}

/** Tells a report from other work by a fact: it is a Markdown file that the project did not have before the task. */
import { pathsIn } from "../base/paths-in-text.ts";
import { netChanges } from "../task/changes.ts";
import { isDocument } from "../task/citations.ts";
import { existsIn } from "../tools/files/open.ts";
import type { Run } from "./run.ts";

export const isNewReport = ({ project, task }: Run, path: string): boolean =>
  isDocument(path) &&
  (!existsIn(project.root, path) || netChanges(task.changeSets).some((one) => one.path === path && !one.before));

/** A check such as `test -s REPORT.md` cannot tell whether the report is any good. If the person chose it, it counts. */
export const isModelsCheckOfReport = (run: Run, check: string): boolean =>
  !run.task.planIsPersons &&
  !run.task.checks.includes(check) &&
  pathsIn(check).some(({ path }) => isNewReport(run, path));

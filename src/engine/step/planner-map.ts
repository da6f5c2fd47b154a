/** What a planner, or the writer of a report, is told of the project's structure, so that it need not find that out. */
import { pathsIn } from "../../base/paths-in-text.ts";
import { mapForModel } from "../../memory/map/text.ts";
import type { StepState } from "../../task/state.ts";
import { isNewReport } from "../reports.ts";
import type { Run } from "../run.ts";

const PATIENCE_MS = 3000;
/** So few files are all named by the list of paths in every prompt. */
const FEW_FILES = 8;

/** The map as a section of the prompt, and the folders whose frames go with it. Other steps get neither. */
export async function plannerMap(run: Run, step: StepState, maxChars: number) {
  const isWanted = step.kind === "planning" || onlyReports(run, step);
  const map = isWanted ? await run.project.memory.codeMap(undefined, PATIENCE_MS) : undefined;
  if (!map || map.modules.reduce((sum, { files }) => sum + files, 0) <= FEW_FILES) return { text: "", paths: [] };
  return { text: run.mask(`# Modules\n${mapForModel(map, maxChars)}`), paths: map.modules.map(({ path }) => path) };
}

/** Whether the step's files are all new reports: those of its scope or, with no scope, those that its goal names. */
function onlyReports(run: Run, { kind, spec, file }: StepState): boolean {
  // The goal of a step that mends the finished work holds the audit's findings, and the files that those name.
  if (file !== undefined || (kind === "whole" && spec.goal !== run.task.request)) return false;
  const scope = spec.scope?.some((glob) => /[*?{!]|\/$/.test(glob)) ? undefined : spec.scope;
  const paths = scope?.length ? scope : pathsIn(spec.goal).flatMap(({ path }) => (/\w\.\w\w/.test(path) ? path : []));
  return paths.length > 0 && paths.every((path) => isNewReport(run, path));
}

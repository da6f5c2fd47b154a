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

/** Whether the step's goal names a new report, and no other file to work on or to report on. */
function onlyReports(run: Run, { spec, file }: StepState): boolean {
  const named = pathsIn(spec.goal).filter(({ path }) => /\w\.\w\w/.test(path));
  return file === undefined && named.length > 0 && named.every(({ path }) => isNewReport(run, path));
}

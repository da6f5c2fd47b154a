/** What a planner is told of the project's structure, so that it need not spend turns on finding it out. */
import { mapAsText } from "../../memory/map/text.ts";
import type { StepState } from "../../task/state.ts";
import type { Run } from "../run.ts";

const PATIENCE_MS = 3000;
/** So few files are all named by the list of paths in every prompt. */
const FEW_FILES = 8;

/** The map as a section of the prompt, and the folders whose frames go with it. Other steps get neither. */
export async function plannerMap({ project, mask }: Run, { kind }: StepState, maxChars: number) {
  const map = kind === "planning" ? await project.memory.codeMap(undefined, PATIENCE_MS) : undefined;
  if (!map || map.modules.reduce((sum, { files }) => sum + files, 0) <= FEW_FILES) return { text: "", paths: [] };
  return { text: mask(`# Modules\n${mapAsText(map, [], maxChars)}`), paths: map.modules.map(({ path }) => path) };
}

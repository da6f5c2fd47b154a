import { UserError } from "../config/user-error.ts";
import { clip } from "../context/budget.ts";
import { shareOf } from "../context/head.ts";
import { projectPath, readProjectText } from "../tools/files.ts";
import { decode } from "../workspace/text.ts";
import { modelFor } from "./infer.ts";
import type { Run } from "./run.ts";

const MAP_CHARS = 600;

/** The project layer of every prompt in this run: its instructions and its map. */
export async function projectLayer(run: Run): Promise<{ instructions: string; map: string }> {
  const { budget } = await modelFor(run, "executing");
  const whole = run.mask([run.settings.project_instructions, agentsFile(run)].filter(Boolean).join("\n\n"));
  const instructions = clip(whole, shareOf(budget, 0.2));
  if (instructions !== whole) {
    const text =
      "The project's instructions take over a fifth of the window, so their middle is left out. Shorten AGENTS.md.";
    run.log.record({ type: "warned", text });
  }
  return { instructions, map: await run.project.memory.projectMap(Math.min(MAP_CHARS, shareOf(budget, 0.03))) };
}

function agentsFile({ project: { root }, log }: Run): string | undefined {
  try {
    const bytes = readProjectText(root, projectPath(root, "AGENTS.md", "read"));
    return bytes ? decode(bytes).replaceAll("\r\n", "\n").trim() : undefined;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    log.record({ type: "warned", text: `AGENTS.md is not used: ${error.message}` });
    return undefined;
  }
}

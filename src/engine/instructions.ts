/** What the user and the project have written for agents: AGENTS.md at each level, and skills. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../base/user-error.ts";
import { readSmallFile, userSettingsPath } from "../config/files.ts";
import { clip, shareOf } from "../context/budget.ts";
import { isThirdParty } from "../files/ignore-rules.ts";
import { foldersAbove, pathIn } from "../files/paths.ts";
import { decode } from "../files/text.ts";
import { someOf } from "../task/describe.ts";
import type { FolderRules, TaskEvent } from "../task/events.ts";
import { projectPath, readProjectText } from "../tools/files/open.ts";
import { mcpLayer } from "./mcp.ts";
import type { Run } from "./run.ts";

/** Of these, the first that a folder has is read. */
export const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"] as const;

/** The project layer of every prompt in this run: its instructions, skills, MCP servers and map. */
export async function projectLayer(run: Run): Promise<Omit<TaskEvent & { type: "run_started" }, "type">> {
  const { budget } = await run.inference.modelFor("executing");
  const ownFile = join(dirname(userSettingsPath()), "AGENTS.md");
  const own = readOrWarn(run, ownFile, () => readSmallFile(ownFile));
  const whole = run.mask([own, run.settings.project_instructions, rulesOf(run, "")?.text].filter(Boolean).join("\n\n"));
  const instructions = clip(whole, shareOf(budget, "instructions"));
  if (instructions !== whole) {
    run.warnOnce(
      "The project's instructions take over a fifth of the window, so their middle is left out. Shorten AGENTS.md.",
    );
  }
  return {
    instructions,
    skills: skillsLayer(run, shareOf(budget, "skills")),
    mcp: mcpLayer(run),
    map: await run.project.memory.projectMap(shareOf(budget, "projectMap")),
  };
}

/** A line for each skill. The more there are, the shorter the descriptions, down to the names alone. */
function skillsLayer(run: Run, maxBytes: number): string | undefined {
  const { skills, faults } = run.findSkills();
  for (const fault of faults.slice(0, 10)) run.warnOnce(run.mask(fault));
  const listed = [...skills].filter(([, { unlisted }]) => !unlisted);
  if (listed.length === 0) return undefined;
  const lines = (chars: number) =>
    listed.map(([name, { description }]) => `- ${name}: ${run.mask(description).slice(0, chars)}`).join("\n");
  const fitting = [400, 160, 80].map(lines).find((text) => Buffer.byteLength(text) <= maxBytes);
  const names = listed.map(([name]) => name);
  return (fitting ?? clip(someOf(names, 200), maxBytes)).toWellFormed();
}

/** The instructions of the folders above `paths`, outermost first: those not `known` yet, as many as fit. */
export function folderRules(run: Run, paths: string[], known: string[], maxBytes: number): FolderRules[] {
  const found: FolderRules[] = [];
  let room = maxBytes;
  for (const folder of new Set(paths.flatMap(foldersAbove))) {
    // What a dependency tells its own contributors is nothing to this project.
    const rules = isThirdParty(folder) ? undefined : rulesOf(run, folder);
    if (!rules || known.includes(rules.path)) continue;
    const whole = run.mask(rules.text);
    const text = clip(whole, maxBytes);
    if (Buffer.byteLength(text) > room) continue;
    room -= Buffer.byteLength(text);
    if (text !== whole)
      run.warnOnce(`${rules.path} is too long for the window, so its middle is left out. Shorten it.`);
    found.push({ path: rules.path, text });
  }
  return found;
}

function rulesOf(run: Run, folder: string): FolderRules | undefined {
  const { root } = run.project;
  // A step's scope may name a file where a folder could stand.
  if (!existsSync(`${root}/${folder}/.`)) return undefined;
  for (const path of INSTRUCTION_FILES.map((name) => pathIn(folder, name))) {
    const text = readOrWarn(run, path, () => {
      const bytes = readProjectText(root, projectPath(root, path, "read"));
      return bytes ? decode(bytes) : undefined;
    });
    if (text) return { path, text };
  }
  return undefined;
}

function readOrWarn(run: Run, path: string, read: () => string | undefined): string | undefined {
  try {
    return read()?.replaceAll("\r\n", "\n").trim();
  } catch (error) {
    run.warnOnce(`${path} is not used: ${messageOf(error)}`);
    return undefined;
  }
}

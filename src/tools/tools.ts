import type { Task } from "../task/state.ts";
import { specOf } from "./arguments.ts";
import { askUser } from "./ask-user.ts";
import { executeShell } from "./execute-shell.ts";
import { finish } from "./finish.ts";
import { mcp } from "./mcp.ts";
import { patchFile } from "./patch-file.ts";
import { readFile } from "./read-file.ts";
import { readOutput } from "./read-output.ts";
import { remember } from "./remember.ts";
import { rewriteCode } from "./rewrite-code.ts";
import { search } from "./search.ts";
import type { Tool } from "./tool.ts";
import { updatePlan } from "./update-plan.ts";
import { writeFile } from "./write-file.ts";

/** Every step is offered the same tools in the same order, so that all share one cached prefix. */
const TOOLS: Tool[] = [
  readFile,
  search,
  patchFile,
  writeFile,
  rewriteCode,
  executeShell,
  readOutput,
  remember,
  updatePlan,
  askUser,
  finish,
];

/** `mcp` is offered only where a server is configured. */
export const toolsOf = (task: Pick<Task, "mcp">): Tool[] => (task.mcp ? [...TOOLS, mcp] : TOOLS);

export const toolSpecsOf = (task: Pick<Task, "mcp">) => toolsOf(task).map(specOf);

/** MCP calls as effects. Each is on the record as a command, so it is checkpointed, undone and settled like one. */

import { UserError } from "../base/user-error.ts";
import { clip } from "../context/budget.ts";
import type { McpOutcome, McpTool } from "../mcp/connection.ts";
import { saveLog } from "../shell/command.ts";
import { someOf } from "../task/describe.ts";
import type { CommandResult, CommandStart } from "../task/events.ts";
import { findTool, schemaOf } from "../tools/mcp.ts";
import type { ToolContext } from "../tools/tool.ts";
import { permitMcpCall } from "./approvals.ts";
import { enabledServers, endCommand } from "./effects.ts";
import type { Run } from "./run.ts";
import { type CallSite, questionKey, refuseIfOvertaken } from "./step/call-site.ts";

const LIST_BYTES = 600;

type Input = Record<string, unknown>;

/** The servers as the prompt names them, or undefined if there are none to offer. None is started for it. */
export function mcpLayer(run: Run): string | undefined {
  const servers = enabledServers(run);
  if (servers.length === 0) return undefined;
  if (run.settings.sandbox) {
    run.warnOnce("MCP servers would act outside the sandbox, so this run has none.");
    return undefined;
  }
  const lines = servers.map(([name, { description }]) => (description ? `${name}: ${description}` : name)).join("\n");
  const names = servers.map(([name]) => name);
  return run.mask(Buffer.byteLength(lines) <= LIST_BYTES ? lines : someOf(names, 40));
}

export const mcpFor = (run: Run, site: CallSite, maxChars: number): ToolContext["mcp"] => ({
  describe: (server) => run.effects.servers.connect(server),
  call: async (server, tool, input) => site.call.command ?? callTool(run, site, server, tool, input, maxChars),
});

async function callTool(run: Run, site: CallSite, server: string, name: string, input: Input, maxChars: number) {
  const { step, call } = site;
  const tool = findTool(server, (await run.effects.servers.connect(server)).tools, name);
  const readOnly = run.task.readOnly || step.kind === "planning";
  if (readOnly && !tool.annotations?.readOnlyHint) {
    throw new UserError(`Nothing may change now, and ${server} does not mark ${name} as read-only.`);
  }
  const missing = tool.inputSchema.required?.filter((field) => !(field in input)) ?? [];
  if (missing.length > 0) throw new UserError(`Not called: ${missing.join(", ")} must be given.\n${schemaOf(tool)}`);

  const command = `mcp ${server} ${name} ${JSON.stringify(input)}`;
  await permitMcpCall(run, step.spec.id, questionKey(site), { server, tool: name, command, words: textsIn(input) });
  if (!readOnly) await run.checks.startBaselines(step, { mayAsk: true });
  const start = { step: step.spec.id, call: call.id, command, purpose: "call", mcp: server } as const;
  return run.effects.exclusively(() => perform(run, site, start, tool, input, maxChars));
}

async function perform(
  run: Run,
  site: CallSite,
  start: CommandStart & { mcp: string },
  tool: McpTool,
  input: Input,
  maxChars: number,
): Promise<CommandResult> {
  const { project, log, task, settings, signal, mask } = run;
  // The server may have ended while the call waited for its approval.
  const connection = await run.effects.servers.connect(start.mcp);
  refuseIfOvertaken(run, site);
  const outset = await run.effects.beforeCommand(start);
  log.intend({ type: "command_started", ...start });
  const began = performance.now();
  const outcome = await connection.call(tool, input, { timeout: settings.command_timeout_seconds * 1000, signal });
  const ms = Math.round(performance.now() - began);

  const isLost = !signal.aborted && (outcome.ended === "timeout" || outcome.ended === "broken");
  const fault = `The MCP server ${start.mcp} failed (${outcome.text}). Its next use starts it afresh.`;
  const text = signal.aborted && !connection.isOpen ? "" : isLost ? fault : Bun.stripANSI(outcome.text);
  const output = saveLog(text, { cwd: project.root, logFile: project.outputFile(task.id, task.commands), mask });
  const digest = clip(output, maxChars);
  const ending = endingOf(outcome, signal.aborted);
  const result = { ...start, ...ending, ms, output: task.commands, digest, partial: digest !== output };

  await endCommand(project, log, result, outset);
  if (isLost) log.record({ type: "warned", text: fault });
  return result;
}

function endingOf({ ended }: McpOutcome, isStopped: boolean): Pick<CommandResult, "exit" | "ended"> {
  if (ended === "answered" || ended === "refused") return { exit: ended === "answered" ? 0 : 1, ended: "exited" };
  return { exit: null, ended: isStopped ? "stopped" : ended === "timeout" ? "timeout" : "interrupted" };
}

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : [];

/** MCP calls as effects. Each is on the record as a command, so it is checkpointed, undone and settled like one. */

import { UserError } from "../base/user-error.ts";
import { clip } from "../context/budget.ts";
import { saveLog } from "../shell/command.ts";
import { someOf } from "../task/describe.ts";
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
  const { project, log, task, settings, signal, mask } = run;
  const { step, call } = site;
  const tool = findTool(server, (await run.effects.servers.connect(server)).tools, name);
  const readOnly = task.readOnly || step.kind === "planning";
  if (readOnly && !tool.annotations?.readOnlyHint) {
    throw new UserError(`Nothing may change now, and ${server} does not mark ${name} as read-only.`);
  }
  const missing = tool.inputSchema.required?.filter((field) => !(field in input)) ?? [];
  if (missing.length > 0) throw new UserError(`Not called: ${missing.join(", ")} must be given.\n${schemaOf(tool)}`);

  const command = `mcp ${server} ${name} ${JSON.stringify(input)}`;
  await permitMcpCall(run, step.spec.id, questionKey(site), { server, tool: name, command, input });
  if (!readOnly) await run.checks.startBaselines(step, { mayAsk: true });
  const start = { step: step.spec.id, call: call.id, command, purpose: "call", mcp: server } as const;
  return run.effects.exclusively(async () => {
    // The server may have ended while the call waited for its approval.
    const connection = await run.effects.servers.connect(server);
    refuseIfOvertaken(run, site);
    const outset = await run.effects.beforeCommand(start);
    log.intend({ type: "command_started", ...start });
    const began = performance.now();
    const timeout = settings.command_timeout_seconds * 1000;
    const { text: answer, ...outcome } = await connection.call(tool, input, { timeout, signal });
    const ms = Math.round(performance.now() - began);

    const ended = signal.aborted && outcome.ended !== "exited" ? "stopped" : outcome.ended;
    const isLost = ended === "timeout" || ended === "interrupted";
    const fault = `The MCP server ${server} failed (${answer}). Its next use starts it afresh.`;
    const text = signal.aborted && !connection.isOpen ? "" : isLost ? fault : Bun.stripANSI(answer);
    const output = saveLog(text, { cwd: project.root, logFile: project.outputFile(task.id, task.commands), mask });
    const digest = clip(output, maxChars);
    const result = {
      ...start,
      ...outcome,
      ended,
      ms,
      output: task.commands,
      digest,
      partial: digest !== output,
    } as const;
    await endCommand(project, log, result, outset);
    if (isLost) log.record({ type: "warned", text: fault });
    return result;
  });
}

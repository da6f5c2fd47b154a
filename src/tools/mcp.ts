import * as z from "zod/mini";
import { didYouMean } from "../base/nearest.ts";
import { UserError } from "../base/user-error.ts";
import type { McpTool } from "../mcp/connection.ts";
import { endingOf, passed } from "../task/commands.ts";
import type { CommandResult } from "../task/events.ts";
import { briefly, defineTool, type ToolResult } from "./tool.ts";

/** One tool stands for those of every server, so the prompt neither grows with them nor changes when one is used. */
export const mcp = defineTool({
  name: "mcp",
  description:
    "Use an MCP server. With server alone, list its tools. Add tool for that tool's schema. Add arguments too, {} if it takes none, to call it.",
  input: z.object({
    server: z.string(),
    tool: z.optional(z.string()),
    arguments: z.optional(z.record(z.string(), z.unknown())),
  }),
  effect: "command",
  async run({ server, tool: name, arguments: input }, { mcp, maxChars }) {
    if (name && input) return describeCall(`${server} ${name}`, await mcp.call(server, name, input));
    const { tools, instructions } = await mcp.describe(server);
    if (!name) {
      const about = instructions?.slice(0, Math.min(600, maxChars / 8));
      const text = [about, listTools(tools, maxChars * 0.85)].filter(Boolean).join("\n\n");
      return { ok: true, text, brief: `listed the tools of ${server}` };
    }
    const tool = findTool(server, tools, name);
    const text = `Not called: add arguments for that.\n${tool.description ?? ""}\n${schemaOf(tool)}`;
    return { ok: true, text, ...briefly("read", `the schema of ${server} ${name}`) };
  },
});

export function findTool(server: string, tools: McpTool[], name: string): McpTool {
  const tool = tools.find((tool) => tool.name === name);
  if (tool) return tool;
  const names = tools.map((tool) => tool.name);
  throw new UserError(`${server} has no tool "${name}".${didYouMean(name, names) || " List its tools."}`);
}

export const schemaOf = ({ inputSchema: { $schema, ...schema } }: McpTool): string => JSON.stringify(schema);

/** In the fullest form that fits. */
function listTools(tools: McpTool[], maxChars: number): string {
  const summary = ({ description = "" }: McpTool) =>
    description
      .trim()
      .split(/(?<=\.)\s|\n/, 1)[0]
      ?.slice(0, 160);
  const forms = [(tool: McpTool) => `${signatureOf(tool)} ${summary(tool)}`, signatureOf];
  const fitting = forms.map((form) => tools.map(form).join("\n")).find(({ length }) => length <= maxChars);
  return (fitting ?? tools.map(({ name }) => name).join(", ")) || "It has no tools.";
}

/** `read_text_file(path: string, tail?: number)` */
function signatureOf({ name, inputSchema: { properties = {}, required = [] } }: McpTool): string {
  const fields = Object.entries(properties).map(([field, schema]) => {
    const { type = "any", enum: choices } = Object(schema);
    const shape = Array.isArray(choices) && choices.length <= 8 ? choices.join("|") : type;
    return `${field}${required.includes(field) ? "" : "?"}: ${shape}`;
  });
  return `${name}(${fields.join(", ")})`;
}

function describeCall(label: string, result: CommandResult): ToolResult {
  const ok = passed(result);
  const status = result.exit === null ? endingOf(result) : ok ? "done" : "failed";
  const notes = [!ok && status, result.partial && `whole output: read_output ${result.output}`].filter(Boolean);
  const text = `${result.digest}${notes.length > 0 ? `\n[${notes.join("; ")}]` : ""}`.trim() || "Done.";
  return { ok, text, brief: `called ${label}: ${status} (output ${result.output})` };
}

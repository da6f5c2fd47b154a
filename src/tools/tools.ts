/** The tools on offer, their schemas as a server gets them, and the reading of a call's arguments. */

import * as z from "zod/mini";
import { UserError } from "../base/user-error.ts";
import { parseJson } from "../config/kinds.ts";
import type { Call, ToolSpec } from "../model/types.ts";
import type { Task } from "../task/state.ts";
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

export const toolSpecsOf = (task: Pick<Task, "mcp">): ToolSpec[] =>
  toolsOf(task).map(({ name, description, input }) => ({
    type: "function",
    function: { name, description, parameters: { ...schemaOf(input) } },
  }));

/** Whether a call is of a tool that edits files. */
export const isEdit = (call: { name: string }): boolean =>
  TOOLS.some(({ name, effect }) => name === call.name && effect === "edit");

/** The flat part of JSON Schema that every server passes on to its model. */
interface Schema {
  type: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

function schemaOf(input: Tool["input"]): Schema {
  // `$schema` and the keywords for the keys of a record would only cost tokens.
  const unwanted = ["$schema", "propertyNames", "additionalProperties"];
  const json = JSON.stringify(z.toJSONSchema(input), (key, value) => (unwanted.includes(key) ? undefined : value));
  return JSON.parse(json);
}

/** The tool that a call names, and its arguments. Forgives a value's spelling ("130" for 130), never a wrong name. */
export function parseCall(task: Pick<Task, "mcp">, call: Call): { tool: Tool; input: Record<string, unknown> } {
  const tools = toolsOf(task);
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) throw new UserError(`There is no such tool. The tools are: ${tools.map(({ name }) => name).join(", ")}.`);
  if (call.fault) throw new UserError(call.fault);
  const parsed = tool.input.safeParse(coerce(JSON.parse(call.arguments), schemaOf(tool.input), tool.name));
  if (parsed.success) return { tool, input: parsed.data };
  const faults = parsed.error.issues.map((issue) => {
    return `${issue.path.join(".")} must be given${issue.code === "invalid_type" ? ` as ${issue.expected}` : ""}`;
  });
  throw new UserError(`${faults.join("; ")}. ${tool.name} takes: ${Object.keys(tool.input.shape).join(", ")}.`);
}

function coerce(value: unknown, schema: Schema, owner: string): unknown {
  if (value === null || value === undefined) return undefined;
  if (schema.type === "string") return typeof value === "object" ? value : String(value);
  const given = typeof value === "string" ? fromText(value) : value;
  const { items, properties } = schema;
  if (items && given !== undefined) return [given].flat().map((item) => coerce(item, items, owner));
  // A string where an object belongs is that object's main field.
  const main = schema.required?.[0] ?? (properties?.goal && "goal");
  if (main && typeof given === "string") return { [main]: given };
  if (!properties || typeof given !== "object" || given === null || Array.isArray(given)) return given;
  return Object.fromEntries(
    Object.entries(given).map(([name, field]) => {
      const known = Object.hasOwn(properties, name) && properties[name];
      if (known) return [name, coerce(field, known, owner)];
      throw new UserError(`${owner} has no argument "${name}". It takes: ${Object.keys(properties).join(", ")}.`);
    }),
  );
}

function fromText(text: string): unknown {
  if (text.trim() === "") return undefined;
  const value = parseJson(text.replace(/^(True|False)$/, (word) => word.toLowerCase()));
  return value === undefined ? text : value;
}

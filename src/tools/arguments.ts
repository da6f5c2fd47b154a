import type * as z from "zod/mini";
import { UserError } from "../config/user-error.ts";
import type { ToolSpec } from "../model/types.ts";
import type { Tool } from "./tool.ts";

/** The flat part of JSON Schema that every server passes on to its model. */
interface Schema {
  type: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

function schemaOf(type: z.core.$ZodType): Schema {
  const def = (type as z.core.$ZodTypes)._zod.def;
  if (def.type === "optional") return schemaOf(def.innerType);
  if (def.type === "array") return { type: "array", items: schemaOf(def.element) };
  if (def.type === "record") return { type: "object" };
  if (def.type !== "object") return { type: def.type };
  const fields = Object.entries(def.shape);
  const required = fields.filter(([, field]) => field._zod.def.type !== "optional").map(([name]) => name);
  const properties = Object.fromEntries(fields.map(([name, field]) => [name, schemaOf(field)]));
  return { type: "object", properties, ...(required.length > 0 && { required }) };
}

export const specOf = ({ name, description, input }: Tool): ToolSpec => ({
  type: "function",
  function: { name, description, parameters: { ...schemaOf(input) } },
});

/** A call's arguments as the tool wants them. Forgives a value's spelling ("130" for 130), never a wrong name. */
export function parseArguments(tool: Tool, json: string): Record<string, unknown> {
  const parsed = tool.input.safeParse(coerce(JSON.parse(json), schemaOf(tool.input), tool.name));
  if (parsed.success) return parsed.data;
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
  try {
    return text.trim() === "" ? undefined : JSON.parse(text.replace(/^(True|False)$/, (word) => word.toLowerCase()));
  } catch {
    return text;
  }
}

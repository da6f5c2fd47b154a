/** Holds a reply to a JSON object, and reads that object. */
import { orNothing } from "../base/user-error.ts";
import { isRecord } from "../config/kinds.ts";

/** A `response_format` for an object with these properties and no others. */
export function objectFormat(name: string, properties: object, required: string[]) {
  const schema = { type: "object", properties, required, additionalProperties: false };
  return { type: "json_schema", json_schema: { name, schema } };
}

/** The JSON object in a reply. A server that cannot hold a reply to a schema lets text stand around it. */
export function objectIn(text: string): Record<string, unknown> | undefined {
  const value = orNothing(() => Bun.JSON5.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)));
  return isRecord(value) ? value : undefined;
}

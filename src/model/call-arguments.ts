/** Decides whether a call's arguments can be used. Faulty JSON is repaired only if no content changes or is missing. */

import { orNothing } from "../base/user-error.ts";
import { isRecord, parseJson } from "../config/kinds.ts";
import { asList, at, endOfValue } from "./json.ts";
import type { Call, ToolSpec } from "./types.ts";

export const CUT_OFF =
  "This call was cut off before its end, so it did not run. Send less at once: a smaller edit, or a long file in parts.";
export const UNREADABLE_CALL =
  "This call's arguments are not one complete JSON object, so it did not run. Send it again with every quote escaped and every brace closed; if it was long, send less at once.";

export const parametersOf = (tool: ToolSpec | undefined) => at(tool?.function.parameters, "properties");

export async function readArguments(received: string, tool?: ToolSpec): Promise<Pick<Call, "arguments" | "fault">> {
  const parsed = parseJson(received);
  if (isRecord(parsed)) return { arguments: received };
  if (typeof parsed === "string") {
    // A plain string is the argument of a tool that needs only one.
    const [only, second] = asList(at(tool?.function.parameters, "required"));
    const isArgument = typeof only === "string" && !second && /^\s*[^\s{"]/.test(parsed);
    return isArgument ? { arguments: JSON.stringify({ [only]: parsed }) } : readArguments(parsed, tool);
  }
  if (/^\s*(null|\[\])?\s*$/.test(received)) return { arguments: "{}" };
  const repaired = await repair(received, tool);
  return repaired ? { arguments: repaired } : { arguments: "{}", fault: UNREADABLE_CALL };
}

async function repair(received: string, tool: ToolSpec | undefined): Promise<string | undefined> {
  const start = received.indexOf("{");
  const end = start < 0 ? undefined : endOfValue(received, start);
  // jsonrepair would gladly close an open string, and half a file would be written.
  if (!end || !/^[\s}`]*$/.test(received.slice(end))) return undefined;
  // It would also drop the backslash of a regex's \d.
  const source = received
    .slice(start, end)
    .replace(/\\(["'\\/bfnrt]|u[\da-fA-F]{4})?/g, (whole, known) => (known ? whole : "\\\\"));
  const { jsonrepair } = await import("jsonrepair");
  const repaired = orNothing(() => jsonrepair(source)) ?? "";
  // Around stray quotes it guesses, and may drop part of a value or make new keys out of it.
  const value = parseJson(repaired);
  const known = parametersOf(tool);
  if (!isRecord(value) || substance(repaired) !== substance(source)) return undefined;
  return !isRecord(known) || Object.keys(value).every((key) => key in known) ? repaired : undefined;
}

/** The text without the quotes, commas, escapes and spacing that a repair may change. */
const substance = (json: string) =>
  json
    .replace(/\\[\\nrt]?|[\s"',]/g, "")
    .toLowerCase()
    .replaceAll("none", "null");

import { isRecord } from "../config/kinds.ts";

/** Reads into JSON of unknown shape, as in `at(props, "default_generation_settings", "n_ctx")`. */
export const at = (value: unknown, ...path: string[]): unknown =>
  path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asText = (value: unknown): string => (typeof value === "string" ? value : "");
export const asCount = (value: unknown): number | undefined =>
  typeof value === "number" && Number.isInteger(value) && value >= 0 ? value : undefined;

/** The index just past the object, list or string that opens at `start`, or undefined if it never closes. */
export function endOfValue(text: string, start: number): number | undefined {
  let depth = 0;
  let quote = "";
  for (let index = start; index < text.length; index++) {
    const char = text.charAt(index);
    if (quote) {
      if (char === "\\") index++;
      else if (char === quote) quote = "";
    } else if (char === '"' || char === "'") quote = char;
    else if (char === "{" || char === "[") depth++;
    else if (char === "}" || char === "]") depth--;
    if (depth === 0 && !quote) return index + 1;
  }
  return undefined;
}

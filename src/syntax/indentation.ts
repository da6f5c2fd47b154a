/** Checks Python's rules for indentation. */
import type { Fault } from "./errors.ts";

/** A comment, a string, a joined line, a run of ordinary characters, or any single one. */
const TOKEN = /#[^\n]*|("""|''')(?:\\.|[^\\])*?\1|(["'])(?:\\\r\n|\\.|[^\\\n])*?\2|\\\r?\n|[\w.]+|[^\s]|\n/gs;

export function indentationError(text: string): Fault | undefined {
  const open = [""];
  let lineStart: number | undefined = 0;
  let brackets = 0;
  let last = "";
  const fault = (at: number, message: string) => ({ start: at, end: at, message });
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "\n" && brackets === 0) lineStart = index + 1;
    if (token === "\n" || token.startsWith("#")) continue;
    // A stray quote or bracket hides where lines end; the grammar reports those.
    if (token === '"' || token === "'" || brackets < 0) return undefined;
    if (lineStart !== undefined) {
      const indent = text.slice(lineStart, index).replace(/[^ \t]/g, "");
      const current = open.at(-1) ?? "";
      const deeper = indent.length > current.length;
      if (last === ":" && !deeper) return fault(index, "expected an indented block");
      if (last !== ":" && deeper) return fault(index, "unexpected indent");
      if (deeper && !indent.startsWith(current)) return fault(index, "tabs and spaces are mixed");
      if (deeper) open.push(indent);
      else if (open.includes(indent)) open.length = open.indexOf(indent) + 1;
      else return fault(index, "indentation matches no outer block");
      lineStart = undefined;
    }
    if ("([{".includes(token)) brackets++;
    else if (")]}".includes(token)) brackets--;
    last = token;
  }
  return last === ":" && brackets === 0 ? fault(text.length, "expected an indented block") : undefined;
}

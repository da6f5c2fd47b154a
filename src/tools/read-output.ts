import * as z from "zod/mini";
import { UserError } from "../base/user-error.ts";
import { decode, splitLines } from "../files/text.ts";
import type { Lines } from "../syntax/folds.ts";
import { listParts, mergeRanges, widened } from "./files/listing.ts";
import { readTextBytes } from "./files/open.ts";
import { briefly, defineTool } from "./tool.ts";

const CONTEXT_LINES = 3;

export const readOutput = defineTool({
  name: "read_output",
  description: "Read a command's whole output, from line offset or around the text find.",
  input: z.object({ id: z.string(), offset: z.optional(z.number()), find: z.optional(z.string()) }),
  effect: "read",
  run({ id, offset = 1, find }, { outputFile, jobs, maxChars }) {
    const name = `output ${id}`;
    const saved = /^\d+$/.test(id) ? readTextBytes(outputFile(Number(id)), name) : null;
    if (!saved && !id.startsWith("job"))
      throw new UserError(`There is no ${name}. Use the id from a command's result.`);
    const lines = splitLines(saved ? decode(saved) : jobs.read(id));
    const start = Math.min(Math.max(1, Math.floor(offset)), lines.length || 1);
    const ranges = find ? around(lines, find, start) : [{ start, end: lines.length }];
    if (ranges.length === 0) return { ok: true, text: `No line has "${find}".`, brief: `searched ${name}` };
    const { text } = listParts(lines, ranges.slice(0, 20), maxChars);
    return { ok: true, text: text || "It is empty.", ...briefly("read", name) };
  },
});

function around(lines: string[], text: string, from: number): Lines[] {
  const found = lines.flatMap((line, index) => (index + 1 >= from && line.includes(text) ? index + 1 : []));
  return mergeRanges(found.map((at) => widened({ start: at, end: at }, CONTEXT_LINES, lines.length)));
}

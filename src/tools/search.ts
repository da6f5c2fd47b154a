import * as z from "zod/mini";
import { renderResult } from "../memory/search/results.ts";
import { defineTool } from "./tool.ts";

export const search = defineTool({
  name: "search",
  description:
    "Search the project. A name or exact text gives every matching line; a description gives the likeliest code. path: folder, file or glob.",
  input: z.object({ query: z.string(), path: z.optional(z.string()), regex: z.optional(z.boolean()) }),
  effect: "read",
  async run({ query, path, regex }, { memory, maxChars }) {
    const result = await memory.search(query, { path, regex });
    const files = result.total?.files ?? result.files.length;
    const brief = `search ${JSON.stringify(query.slice(0, 80))}: ${files} ${files === 1 ? "file" : "files"}`;
    return { ok: true, brief, ...renderResult(result, maxChars) };
  },
});
